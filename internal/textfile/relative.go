package textfile

import "path/filepath"

// Relative returns a path as the user would write it: from root if it is root or lies inside, and else as
// it is. It follows no link.
func Relative(root, path string) (name string, inside bool) {
	if name, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(name) {
		return name, true
	}
	return path, false
}
