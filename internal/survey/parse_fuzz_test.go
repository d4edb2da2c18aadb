package survey

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// Nothing before a submodule's line hides it.
func FuzzSubmodules(f *testing.F) {
	f.Add("[submodule \"a\"]\r\n\tpath = \"a b\"\r\n\turl = x=y")
	f.Fuzz(func(t *testing.T, before string) {
		tree := t.TempDir()
		if err := os.WriteFile(filepath.Join(tree, ".gitmodules"), []byte(before[:min(len(before), 4096)]+"\n\tPath = \"lib\"\r\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		if found := submodules(tree); !slices.Contains(found, filepath.Join(tree, "lib")) {
			t.Errorf("found %q", found)
		}
	})
}
