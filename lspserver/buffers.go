package lspserver

import (
	"context"
	"errors"

	"go.lsp.dev/jsonrpc2"

	"vibed/internal/api"
	"vibed/internal/rpc"
	"vibed/internal/workspace"
)

var errLost = errors.New("a change from the editor could not be read, so its text is unknown; save or reopen the file")

// serveBuffers answers a daemon's calls.
func (s *server) serveBuffers(ctx context.Context, r rpc.Request) (any, error) {
	r.Release()
	switch r.Method() {
	case api.CallBuffer:
		var file api.Path
		if err := r.Decode(&file); err != nil {
			return nil, err
		}
		return s.buffer(file.Path)
	case api.CallDiagnostics:
		var file api.Path
		err := r.Decode(&file)
		return s.diagnose(ctx, file.Path), err
	case api.CallUnsaved:
		return s.unsaved()
	case api.CallReplace:
		var edit workspace.Edit
		if err := r.Decode(&edit); err != nil {
			return nil, err
		}
		return nil, s.replace(ctx, edit)
	}
	return nil, jsonrpc2.ErrMethodNotFound
}

func (s *server) buffer(path string) (*workspace.Wire, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	d := s.at(path)
	if d == nil {
		return nil, nil
	}
	d.followDisk()
	switch {
	case d.lost:
		return nil, errLost
	case !s.editor.edits && !d.Unsaved():
		return nil, nil // the disk is the only way to change it
	}
	return d.Pack(), nil
}

// unsaved fails while an edit is overdue, since no command may run without it.
func (s *server) unsaved() ([]string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	paths := []string{}
	for _, d := range s.documents {
		if d.overdue() {
			return nil, errOverdue
		}
		if d.Unsaved() {
			paths = append(paths, d.path)
		}
	}
	return paths, nil
}

// touch tells the daemons that a command that waits for a save should look again.
func (s *server) touch() {
	for _, p := range s.allProjects() {
		if c := p.link.Attached(); c != nil {
			s.background(c.Touch)
		}
	}
}
