package daemon

import (
	"context"
	"errors"
	"time"

	"vibed/internal/api"
	"vibed/internal/event"
	"vibed/internal/rpc"
	"vibed/internal/workspace"
)

// An editor is the buffers of a view, across the socket.
type editor struct{ conn *rpc.Conn }

// editorTimeout is longer than the view itself waits for its editor, so that its error comes first.
const editorTimeout = 15 * time.Second

func (e editor) Buffer(ctx context.Context, path string) (*workspace.Buffer, error) {
	var sent *workspace.Wire
	err := e.call(ctx, api.CallBuffer, api.Path{Path: path}, &sent)
	return sent.Unpack(), err
}

func (e editor) Unsaved(ctx context.Context) (paths []string, err error) {
	err = e.call(ctx, api.CallUnsaved, nil, &paths)
	return paths, err
}

// Replace takes an editor that left for one whose buffer moved, so that the edit is made again on the disk.
func (e editor) Replace(ctx context.Context, edit workspace.Edit) error {
	err := e.call(ctx, api.CallReplace, edit, nil)
	if api.Stale.In(err) || errors.Is(err, workspace.ErrGone) {
		return workspace.ErrStale
	}
	return err
}

func (e editor) Diagnostics(ctx context.Context, path string) (found []event.Diagnostic) {
	_ = e.call(ctx, api.CallDiagnostics, api.Path{Path: path}, &found) // they only add to an edit's result
	return found
}

func (e editor) call(ctx context.Context, method string, params, result any) error {
	ctx, cancel := context.WithTimeoutCause(ctx, editorTimeout, errors.New("the editor does not answer; it may be suspended"))
	defer cancel()
	err := e.conn.Call(ctx, method, params, result)
	if errors.Is(err, rpc.ErrClosed) {
		return workspace.ErrGone
	}
	return err
}
