package tools

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"vibed/internal/match"
)

// locate returns the absolute path that the model means by name. Each part of it is the entry of that
// exact name or else the only one that looks the same, since a model cannot see whether an accent is
// composed or a space is a no-break one.
func locate(files Files, name string) string {
	path, _ := locateAmong(files, name)
	return path
}

// locateAmong is [locate], and returns the entries that it could not choose between.
func locateAmong(files Files, name string) (path string, rivals []string) {
	if !filepath.IsAbs(name) {
		name = files.Root() + "/" + name
	}
	if _, err := os.Lstat(entryOnDisk(files, name)); err == nil && !strings.Contains(name, "/..") {
		return filepath.Clean(name), nil
	}
	path = "/"
	for part := range strings.SplitSeq(name, "/") {
		if part == ".." && isLink(entryOnDisk(files, path)) {
			path = resolve(files, path) // the kernel, and so any command, goes up from a link's target
		}
		if _, err := os.Lstat(entryOnDisk(files, filepath.Join(path, part))); errors.Is(err, fs.ErrNotExist) {
			if alike := entriesLike(onDisk(files, path), part, match.Fold); len(alike) == 1 {
				part = alike[0]
			} else if len(alike) > 1 {
				rivals = alike
			}
		}
		path = filepath.Join(path, part)
	}
	return path, rivals
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

// maxAlike bounds the names that a message lists.
const maxAlike = 5

// entriesLike returns some of the entries of folder that have the same key as name.
func entriesLike(folder, name string, key func(string) string) []string {
	entries, _ := os.ReadDir(folder) // a folder that cannot be listed has nothing to offer
	var alike []string
	want := key(name)
	for _, entry := range entries {
		if key(entry.Name()) == want {
			alike = append(alike, entry.Name())
		}
	}
	return alike[:min(len(alike), maxAlike)]
}

// nameStem is the same for names that differ in letter case, separators or extension.
func nameStem(name string) string {
	if extension := filepath.Ext(name); extension != name {
		name = strings.TrimSuffix(name, extension)
	}
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(match.Fold(name)))
}
