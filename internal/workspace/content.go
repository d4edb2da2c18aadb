package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"vibed/internal/textfile"
)

// A Content is whatever is at a path, text or not. The zero Content is nothing.
type Content struct {
	Mode    Mode
	Data    []byte // a file's bytes, or where a link points
	Unsaved bool   // Data is what saving an editor's buffer would write
}

// A Mode is a kind and permissions, as stat gives them. It is 0 for nothing.
type Mode uint32

// The kinds. A link has no permissions.
const (
	File   Mode = syscall.S_IFREG
	Link   Mode = syscall.S_IFLNK
	Folder Mode = syscall.S_IFDIR

	// NewFile stands for the mode of a file that has not been written yet.
	NewFile = File | 0o644
)

// Kind returns the mode without its permissions.
func (m Mode) Kind() Mode { return m & syscall.S_IFMT }

// Perm returns the permissions.
func (m Mode) Perm() fs.FileMode { return fs.FileMode(m).Perm() }

func (c Content) equal(other Content) bool {
	return c.Mode == other.Mode && bytes.Equal(c.Data, other.Data)
}

// Look returns what the user sees at a path from the root. It follows no link, not even on the way.
func (f *Files) Look(ctx context.Context, name string) (Content, error) {
	seen, _, err := f.lookAt(ctx, name)
	return seen, err
}

// IsOpen reports whether an editor may hold a path from the root.
func (f *Files) IsOpen(ctx context.Context, name string) bool {
	_, buffer, err := f.buffer(ctx, filepath.Join(f.Root(), name))
	return buffer != nil || err != nil
}

// OnDisk is [Files.Look] without the buffers.
func (f *Files) OnDisk(name string) (Content, error) {
	if f.obstacle(name) != "" {
		return Content{}, nil
	}
	return readContent(filepath.Join(f.Root(), name))
}

// lookAt gives a state with a buffer only if that buffer stands for the path.
func (f *Files) lookAt(ctx context.Context, name string) (Content, state, error) {
	if f.obstacle(name) != "" {
		return Content{}, state{}, nil
	}
	path := filepath.Join(f.Root(), name)
	disk, err := readContent(path)
	if err != nil || (disk.Mode != 0 && disk.Mode.Kind() != File) || len(f.workspace.attached()) == 0 {
		return disk, state{}, err
	}
	s, err := f.look(ctx, path)
	switch {
	case errors.Is(err, textfile.ErrBinary):
		return disk, state{}, nil
	case err != nil:
		return Content{}, state{}, err
	}
	return s.seen(disk), s, nil
}

// obstacle returns the file or link that stands where a path needs a folder, or "".
func (f *Files) obstacle(name string) string {
	for i := range len(name) {
		if name[i] != '/' {
			continue
		}
		if info, err := os.Lstat(filepath.Join(f.Root(), name[:i])); err != nil {
			break
		} else if !info.IsDir() {
			return name[:i]
		}
	}
	return ""
}

func readContent(path string) (Content, error) {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Content{}, nil
	case err != nil:
		return Content{}, err
	case info.IsDir():
		return Content{Mode: Folder | Mode(info.Mode().Perm())}, nil
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(path)
		return Content{Mode: Link, Data: []byte(target)}, err
	case !info.Mode().IsRegular():
		return Content{}, fmt.Errorf("it %w", textfile.ErrSpecial)
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return Content{}, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, textfile.MaxSize+1))
	if len(data) > textfile.MaxSize {
		return Content{}, fmt.Errorf("it %w", textfile.ErrTooLarge)
	}
	return Content{Mode: File | Mode(info.Mode().Perm()), Data: data}, err
}
