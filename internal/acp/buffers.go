package acp

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/coder/acp-go-sdk"
	"go.lsp.dev/jsonrpc2"

	"vibed/internal/api"
	"vibed/internal/rpc"
	"vibed/internal/textfile"
	"vibed/internal/workspace"
)

// buffers answers the daemon's calls for buffers. ACP can only read and write a whole file: it does
// not say which files are open or unsaved, and a write may also format and save. So a file counts as a
// buffer only while the editor's text is one that the disk has not had. All else goes to the disk.
type buffers struct {
	project *project
	session atomic.Value // the sdk.SessionId in whose name files are read; empty if none is open

	mu        sync.Mutex // held while the editor is asked, so that no read falls inside a write
	documents map[string]*document
	mentioned []string // by the latest prompt
	added     int      // bytes, since files were last forgotten
	clock     int
}

const (
	byteOrderMark = "\ufeff"
	// editorTimeout is shorter than the daemon's wait for this view, so that this error comes first.
	editorTimeout = 12 * time.Second
	// maxRemembered bounds the bytes kept of files that have nothing unsaved.
	maxRemembered = 8 << 20
)

var errSilent = errors.New("the editor does not answer")

func (b *buffers) through(id sdk.SessionId) { b.session.Store(id) }

// watch makes commands and searches look for unsaved text in these files, although no tool has read them.
func (b *buffers) watch(paths []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.mentioned = paths
}

// saved reports whether the editor had saved a file when it was last seen.
func (b *buffers) saved(name string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	d := b.documents[filepath.Join(b.project.root, name)]
	return d != nil && d.written && !d.Unsaved()
}

func (b *buffers) serve(ctx context.Context, r rpc.Request) (any, error) {
	r.Release()
	var edit workspace.Edit // its path is also that of the other calls
	if err := r.Decode(&edit); err != nil {
		return nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, editorTimeout)
	defer cancel()
	switch r.Method() {
	case api.CallBuffer:
		d, err := b.look(ctx, edit.Path)
		if d == nil || !d.Unsaved() {
			return nil, err
		}
		return d.Pack(), nil
	case api.CallUnsaved:
		return b.unsaved(ctx)
	case api.CallReplace:
		return nil, b.replace(ctx, edit)
	}
	return nil, jsonrpc2.ErrMethodNotFound
}

// look asks the editor for a file. It returns nil if the editor has nothing to say of it.
func (b *buffers) look(ctx context.Context, path string) (*document, error) {
	id, _ := b.session.Load().(sdk.SessionId)
	disk, err := textfile.Read(path)
	missing := errors.Is(err, fs.ErrNotExist)
	if _, inside := b.project.name(path); id == "" || !inside || (err != nil && !missing) || guessed(disk) {
		return nil, nil
	}
	read, err := b.project.server.conn.ReadTextFile(ctx, sdk.ReadTextFileRequest{SessionId: id, Path: b.project.shown(path)})
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, errSilent
	case err != nil || (missing && read.Content == ""):
		// A write to the disk cannot destroy what an editor holds.
		delete(b.documents, path)
		return nil, nil
	}
	d := b.documents[path]
	if d == nil {
		if b.added += len(disk.Text) + len(path); b.added > maxRemembered/4 {
			b.forget()
		}
		d = newDocument(disk.Text)
		b.documents[path] = d
	}
	b.clock++
	text, marked := strings.CutPrefix(read.Content, byteOrderMark)
	d.marked = marked
	if saved := d.see(text, disk.Text, b.clock); saved {
		if c := b.project.link.Attached(); c != nil {
			b.project.server.background(func() { c.Saved(path) })
		}
	}
	return d, nil
}

// forget drops the files that were seen longest ago, unless they are unsaved.
func (b *buffers) forget() {
	size := 0
	b.added = 0
	latestFirst := func(x, y string) int { return b.documents[y].seen - b.documents[x].seen }
	for _, path := range slices.SortedFunc(maps.Keys(b.documents), latestFirst) {
		d := b.documents[path]
		if size += len(d.Base) + len(path); size > maxRemembered && !d.Unsaved() {
			delete(b.documents, path)
		}
	}
}

func (b *buffers) unsaved(ctx context.Context) ([]string, error) {
	candidates := slices.Clone(b.mentioned)
	for path, d := range b.documents {
		if d.Unsaved() {
			candidates = append(candidates, path)
		}
	}
	slices.Sort(candidates)
	paths := []string{}
	for _, path := range slices.Compact(candidates) {
		if d, err := b.look(ctx, path); err != nil {
			return nil, err
		} else if d != nil && d.Unsaved() {
			paths = append(paths, path)
		}
	}
	return paths, nil
}

// replace reads just before it writes, since a write names no revision, and again after it, since the
// editor may have saved or formatted.
func (b *buffers) replace(ctx context.Context, edit workspace.Edit) error {
	d, err := b.look(ctx, edit.Path)
	switch {
	case err != nil:
		return err
	case d == nil || d.Revision != edit.Revision:
		return api.Stale.Errorf("the buffer has changed")
	case !b.project.editor.Fs.WriteTextFile:
		return errors.New("it has unsaved changes, and this editor takes no edits; ask the user to save it")
	}
	id, _ := b.session.Load().(sdk.SessionId)
	write := sdk.WriteTextFileRequest{SessionId: id, Path: b.project.shown(edit.Path), Content: edit.Text}
	if d.marked {
		write.Content = byteOrderMark + edit.Text
	}
	if _, err := b.project.server.conn.WriteTextFile(ctx, write); err != nil && ctx.Err() != nil {
		return fmt.Errorf("%w, and may yet make the edit; read the file again", errSilent)
	} else if refused, ok := errors.AsType[*sdk.RequestError](err); ok {
		return fmt.Errorf("the editor refused it: %s", refused.Message)
	} else if err != nil {
		return err
	}
	before := d.Text
	if d.Edited, d.written = true, true; edit.Base != nil {
		d.Base = *edit.Base
	}
	if d, _ = b.look(ctx, edit.Path); d != nil && d.Unsaved() && d.Text == before && !workspace.Same(before, edit.Text) {
		return errors.New("the editor took the edit, but its text did not change")
	}
	return nil
}
