package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"vibed/internal/textfile"
)

// Files is the workspace as one turn sees it.
type Files struct {
	workspace *Workspace
	view      string
	observer  Observer

	mu     sync.Mutex
	edited map[string]trail // the buffers that this turn changed, until it has seen them saved
}

// tries bounds how often an edit is made again because the user keeps typing.
const tries = 8

// Files returns the files for a turn that the given view started, whose buffers win over other editors'.
func (w *Workspace) Files(view string) *Files {
	return &Files{workspace: w, view: view, edited: map[string]trail{}}
}

// Root returns the workspace's folder.
func (f *Files) Root() string { return f.workspace.root }

// Name returns a path as the user would write it: from the root, if it lies inside.
func (f *Files) Name(path string) string {
	name, _ := textfile.Relative(f.Root(), path)
	return name
}

// Read returns a file's text.
func (f *Files) Read(ctx context.Context, path string) (string, error) {
	s, err := f.look(ctx, path)
	if err != nil {
		return "", err
	}
	if !s.exists() {
		return "", s.missing
	}
	return s.text, nil
}

// Update replaces a file's text with what change returns: in its buffer if it is open, else on disk.
// It calls change again if the user typed meanwhile.
func (f *Files) Update(ctx context.Context, path string, change func(old string, exists bool) (string, error)) error {
	for range tries {
		s, err := f.look(ctx, path)
		if err != nil {
			return err
		}
		text, err := change(s.text, s.exists())
		if err != nil || (s.exists() && text == s.text) {
			return err
		}
		if err := f.observed(ctx, s, text); !errors.Is(err, ErrStale) {
			return err
		}
	}
	return fmt.Errorf("the editor did not take the edit to %s, since the user keeps typing there or the buffer is "+
		"read-only; nothing was changed", f.Name(path))
}

func (f *Files) write(ctx context.Context, s state, text string) error {
	if s.buffer != nil {
		return f.replace(ctx, s, text)
	}
	data, err := s.disk.Encode(text)
	if err != nil {
		return err
	}
	return textfile.Write(s.path, data, f.workspace.journal)
}

func (f *Files) replace(ctx context.Context, s state, text string) error {
	edit := Edit{Path: s.path, Revision: s.buffer.Revision, Text: endedLike(text, s.buffer.Text)}
	if s.missing == nil && !Same(s.disk.Text, s.buffer.Base) {
		edit.Base = &s.disk.Text
	}
	if err := s.editor.Replace(ctx, edit); err != nil {
		return fmt.Errorf("edit %s in the editor: %w", f.Name(s.path), err)
	}
	f.remember(s, text)
	return nil
}

// A state is one file at one moment.
type state struct {
	path    string
	text    string
	disk    textfile.File
	missing error // why the disk has no such file
	editor  Editor
	buffer  *Buffer
}

// exists is false for a clean buffer whose file was deleted, since there the disk wins.
func (s state) exists() bool { return s.missing == nil || s.unsaved() }

func (s state) unsaved() bool {
	return s.buffer != nil && s.buffer.Unsaved() && (s.missing != nil || !Same(s.text, s.disk.Text))
}

func (f *Files) look(ctx context.Context, path string) (s state, err error) {
	s.path = textfile.Resolve(path)
	if s.editor, s.buffer, err = f.buffer(ctx, s.path); err != nil {
		return s, fmt.Errorf("ask the editor for %s: %w", f.Name(s.path), err)
	}
	s.disk, err = textfile.Read(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		s.missing = err
		if s.unsaved() {
			s.text = s.buffer.Text
		}
	case err != nil:
		return s, err
	case s.buffer == nil:
		s.text = s.disk.Text
	default:
		s.disk.Text = s.buffer.reread(s.disk.Text)
		s.text = s.buffer.over(s.disk.Text)
	}
	return s, nil
}

// buffer prefers the editor that started the turn, and after it one with unsaved text.
func (f *Files) buffer(ctx context.Context, path string) (editor Editor, best *Buffer, err error) {
	for _, a := range f.workspace.attached() {
		buffer, err := a.Buffer(ctx, path)
		switch {
		case errors.Is(err, ErrGone):
		case err != nil:
			return nil, nil, err
		case buffer == nil:
		case a.view == f.view:
			return a.Editor, buffer, nil
		case best == nil || (buffer.Unsaved() && !best.Unsaved()):
			editor, best = a.Editor, buffer
		}
	}
	return editor, best, nil
}
