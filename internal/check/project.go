package check

import (
	"os"
	"path"
	"path/filepath"
	"slices"

	"vibed/internal/textfile"
)

// A project is a workspace's files, by slash-separated paths from its root.
type project struct {
	root string
	env  []string
}

func (p project) has(parts ...string) bool {
	_, err := os.Stat(filepath.Join(p.root, filepath.Join(parts...)))
	return err == nil
}

// text is empty for a file that is missing or cannot be read.
func (p project) text(parts ...string) string {
	file, _ := textfile.Read(filepath.Join(p.root, filepath.Join(parts...)))
	return file.Text
}

// holds reports whether a folder has a file that matches a pattern.
func (p project) holds(dir, pattern string) bool {
	entries, _ := os.ReadDir(filepath.Join(p.root, dir))
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		matches, _ := path.Match(pattern, entry.Name())
		return matches
	})
}

// above returns the first of names that lies in dir or a folder above it, from the root.
func (p project) above(dir string, names ...string) string {
	for ; ; dir = path.Dir(dir) {
		for _, name := range names {
			if p.has(dir, name) {
				return path.Join(dir, name)
			}
		}
		if dir == "." {
			return ""
		}
	}
}
