package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"vibed/internal/textfile"
)

// ErrNotEmpty says that a folder was not removed, since it holds something.
var ErrNotEmpty = errors.New("it is a folder that holds other files")

// Put replaces what [Files.Look] returned, and fails with [ErrStale] if that is no longer there. Text
// goes into the file's buffer if it is open, and then inBuffer is true. The observer is not told.
func (f *Files) Put(ctx context.Context, name string, was, with Content) (inBuffer bool, err error) {
	if obstacle := f.obstacle(name); obstacle != "" {
		return false, fmt.Errorf("%s is not a folder", obstacle)
	}
	seen, s, err := f.lookAt(ctx, name)
	if err != nil {
		return false, err
	} else if !seen.equal(was) {
		return false, ErrStale
	}
	path := filepath.Join(f.Root(), name)
	text, err := textfile.Decode(with.Data)
	isText := err == nil && with.Mode.Kind() == File
	// A clean buffer that lags behind the disk would take no edit if it already has the wanted text.
	current := s.buffer != nil && s.missing == nil && Same(s.buffer.Base, s.disk.Text)
	switch {
	case isText && (s.unsaved() || (current && !Same(text.Text, s.text))):
		if err := f.replace(ctx, s, s.buffer.reread(text.Text)); err != nil || s.missing != nil || with.Mode == was.Mode {
			return true, err
		}
		return true, os.Chmod(path, with.Mode.Perm())
	case s.unsaved():
		// The text that is to go is in the buffer, from where saving would bring it back.
		if err := s.editor.Replace(ctx, Edit{Path: s.path, Revision: s.buffer.Revision, Text: s.buffer.Base}); err != nil {
			return false, err
		}
		was = s.onDisk()
	}
	return false, f.putOnDisk(path, was, with)
}

// putOnDisk takes one step wherever the system has one for it, so that a crash leaves what was or what is wanted.
func (f *Files) putOnDisk(path string, was, with Content) error {
	if was.Mode != 0 && (with.Mode == 0 || (was.Mode.Kind() == Folder) != (with.Mode.Kind() == Folder)) {
		if err := os.Remove(path); errors.Is(err, syscall.ENOTEMPTY) || errors.Is(err, syscall.EEXIST) {
			return ErrNotEmpty
		} else if err != nil {
			return err
		}
		was = Content{}
	}
	if with.Mode == 0 {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	var err error
	switch {
	case with.Mode == Link:
		return textfile.PlaceLink(path, string(with.Data), f.workspace.journal)
	case with.Mode.Kind() == Folder:
		err = os.MkdirAll(path, 0o700)
	case was.Mode.Kind() != File:
		return textfile.Place(path, with.Data, with.Mode.Perm(), f.workspace.journal)
	case string(was.Data) != string(with.Data):
		err = f.rewrite(path, was.Mode, with.Data)
	}
	if err != nil || (was.Mode == with.Mode && with.Mode&0o200 != 0) {
		return err
	}
	return os.Chmod(path, with.Mode.Perm())
}

// rewrite leaves a read-only file writable, unless it fails.
func (f *Files) rewrite(path string, mode Mode, data []byte) error {
	if mode&0o200 != 0 {
		return textfile.Write(path, data, f.workspace.journal)
	}
	if err := os.Chmod(path, mode.Perm()|0o200); err != nil {
		return err
	}
	err := textfile.Write(path, data, f.workspace.journal)
	if err != nil {
		_ = os.Chmod(path, mode.Perm()) // err says more
	}
	return err
}
