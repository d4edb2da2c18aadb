package objects

import (
	"os"
	"path/filepath"
	"strings"
)

// Sweep removes the packs that a crash left unfinished, each of which may be as large as the workspace.
// Nothing may be added meanwhile.
func (s *Store) Sweep() {
	dir := filepath.Join(s.dir, "pack")
	entries, _ := os.ReadDir(dir) // there may be none yet
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "tmp_") {
			os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
