package draft

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func FuzzManifest(f *testing.F) {
	f.Add([]byte(strings.Repeat("stamp", 11)), "a.txt", uint64(7))
	f.Fuzz(func(t *testing.T, data []byte, name string, stamp uint64) {
		path := filepath.Join(t.TempDir(), "manifest")
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		var first, second manifest
		first.load(path)
		first.set(name, entry{stamp, ^stamp})
		first.save(path)
		if second.load(path); !maps.Equal(first.entries, second.entries) || second.get(name) != (entry{stamp, ^stamp}) {
			t.Errorf("saved %v, and loaded %v", first.entries, second.entries)
		}
	})
}

// The copy's git must not be led back to the workspace.
func FuzzGitConfig(f *testing.F) {
	f.Add("[core]\r\n\tbare = true\r\n", "[user]\n\tname = worktree")
	f.Fuzz(func(t *testing.T, before, after string) {
		if with, without := before+"\n\tWorkTree=/the/workspace\r\n"+after, before+"\n"+after; string(gitConfig([]byte(with))) != string(gitConfig([]byte(without))) {
			t.Errorf("got %q", gitConfig([]byte(with)))
		}
	})
}
