package local

import (
	"path/filepath"
	"strings"
	"testing"
)

func FuzzSource(f *testing.F) {
	for _, seed := range []string{"default", "org/name:Q4_K_M", "../x/y", "~/a.GGUF", "a/b.gguf"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		s, err := parse(name, "/work", []string{"HOME=/home"})
		cached := filepath.IsLocal(s.repo) && strings.Count(filepath.Clean(s.repo), "/") == 1
		if err == nil && cached == filepath.IsAbs(s.file) {
			t.Errorf("%+v is not either a file or a safe folder of the cache", s)
		}
	})
}
