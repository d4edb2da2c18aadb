package tools

import (
	"context"
	"path/filepath"

	"vibed/internal/textfile"
)

// Files is the workspace as the user sees it: the disk under the editors' unsaved buffers.
// Paths are absolute. Text is UTF-8 without a byte-order mark, with the line endings that it has.
type Files interface {
	Root() string
	// Read fails with an error that wraps fs.ErrNotExist if there is no such file or buffer.
	Read(ctx context.Context, path string) (string, error)
	// Update replaces a file's text with what change returns, in its buffer if it is open and else
	// on disk, where it creates missing folders. It calls change again if the text moved meanwhile,
	// and returns change's error as it is.
	Update(ctx context.Context, path string, change func(old string, exists bool) (string, error)) error
	// Unsaved returns the text of every file that differs from the disk, by resolved path.
	Unsaved(ctx context.Context) (map[string]string, error)
}

// copied is [Files] that show a copy, such as a draft, under the workspace's paths.
type copied interface {
	// Resolve follows links, and returns a path of the workspace.
	Resolve(path string) string
	// OnDisk follows links, and returns where the file really is.
	OnDisk(path string) string
}

func copyOf(files Files) (copied, bool) {
	if wrapper, ok := files.(interface{ Unwrap() Files }); ok {
		files = wrapper.Unwrap()
	}
	c, ok := files.(copied)
	return c, ok
}

func resolve(files Files, path string) string {
	if c, ok := copyOf(files); ok {
		return c.Resolve(path)
	}
	return textfile.Resolve(path)
}

// onDisk returns the path under which the system finds what files shows.
func onDisk(files Files, path string) string {
	if c, ok := copyOf(files); ok {
		return c.OnDisk(path)
	}
	return path
}

// entryOnDisk is [onDisk] for a path that may itself be a link.
func entryOnDisk(files Files, path string) string {
	if c, ok := copyOf(files); ok {
		folder, name := filepath.Split(path)
		return filepath.Join(c.OnDisk(folder), name)
	}
	return path
}
