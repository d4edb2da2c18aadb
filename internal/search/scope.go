// Package search finds files by name and lines by pattern, and words the result for a model. It
// knows nothing of tools, policy or editors.
package search

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"vibed/internal/textfile"
	"vibed/internal/tree"
)

// A Scope is where a search looks. Its paths are absolute and free of links.
type Scope struct {
	Root        string            // the workspace, from which results are named
	Path        string            // a folder or one file, searched even if git ignores it
	Env         []string          // where git's settings are found
	WithIgnored bool              // also what git ignores below Path
	Unsaved     map[string]string // text that stands in for a file, which need not be on disk
}

// isFolder fails unless Path is a folder or a regular file, on disk or in a buffer.
func (s Scope) isFolder() (bool, error) {
	info, err := os.Stat(s.Path)
	_, buffered := s.Unsaved[s.Path]
	switch missing := errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR); {
	case buffered:
		return false, nil
	case missing && len(s.walk().Planned) > 0:
		return true, nil
	case missing:
		return false, fmt.Errorf("%s does not exist; leave path out to search the whole workspace", s.name(s.Path))
	case err != nil:
		return false, err
	case !info.IsDir() && !info.Mode().IsRegular():
		return false, fmt.Errorf("%s is a pipe, socket or device; name a file or a folder", s.name(s.Path))
	}
	return info.IsDir(), nil
}

func (s Scope) walk() tree.Walk {
	walk := tree.Walk{Root: s.Path, Env: s.Env, WithIgnored: s.WithIgnored}
	for path := range s.Unsaved {
		if below, ok := strings.CutPrefix(path, slashed(s.Path)); ok && !strings.Contains("/"+below, "/.git/") {
			walk.Planned = append(walk.Planned, below)
		}
	}
	return walk
}

// name returns a path as the user would write it.
func (s Scope) name(path string) string {
	name, _ := textfile.Relative(s.Root, path)
	return name
}

// prefix returns what stands before the names of a folder's files.
func (s Scope) prefix(folder string) string {
	if folder == s.Root {
		return ""
	}
	return slashed(s.name(folder))
}

func slashed(folder string) string { return strings.TrimSuffix(folder, "/") + "/" }
