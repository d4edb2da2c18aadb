//go:build linux

package bench

import (
	"context"
	"io"
	"strings"
	"sync"
	"unicode/utf16"

	"go.lsp.dev/uri"

	"vibed/internal/rpc"
	"vibed/internal/vibetest"
)

type object = map[string]any

type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type span struct {
	Start position `json:"start"`
	End   position `json:"end"`
}

// An editor is an LSP client with our plugin's manners: it gets every event, and saves when asked to.
// Unlike the tests' usual one, it sends only what changed and keeps no messages. No edit may span lines.
type editor struct {
	*desk
	conn *rpc.Conn
	pid  int

	editing sync.Mutex
	buffers map[string]*buffer // by URI
}

type buffer struct {
	name    string
	lines   []string
	version int
}

func (d *desk) openEditor() *editor {
	cmd := d.Command("lsp", "--stdio")
	input, err := cmd.StdinPipe()
	must(d.b, err)
	output, err := cmd.StdoutPipe()
	must(d.b, err)
	ed := &editor{desk: d, pid: d.Spawn(cmd).Process.Pid, buffers: map[string]*buffer{}}
	ed.conn = rpc.New(struct {
		io.Reader
		io.WriteCloser
	}{output, input}, rpc.JSON())
	ed.conn.Serve(ed.handle)
	must(d.b, ed.conn.Call(d.Context(), "initialize", object{
		"processId": nil, "rootUri": uri.File(d.Root), "initializationOptions": object{"events": true, "plugin": true},
		"capabilities": object{
			"workspace":    object{"applyEdit": true, "workspaceEdit": object{"documentChanges": true}},
			"window":       object{"workDoneProgress": true},
			"textDocument": object{"codeAction": object{"codeActionLiteralSupport": object{"codeActionKind": object{"valueSet": []string{}}}}},
		},
	}, nil))
	_ = ed.conn.Notify("initialized", object{})
	return ed
}

func (ed *editor) uri(name string) string { return uri.File(ed.Path(name)).String() }

func (ed *editor) open(name string) {
	text := ed.Read(name)
	ed.editing.Lock()
	ed.buffers[ed.uri(name)] = &buffer{name, strings.SplitAfter(text, "\n"), 1}
	ed.editing.Unlock()
	_ = ed.conn.Notify("textDocument/didOpen", object{"textDocument": object{"uri": ed.uri(name), "languageId": "go", "version": 1, "text": text}})
	ed.sync()
}

// sync returns once the server has handled all that was sent. It refuses the method, which costs it nothing.
func (ed *editor) sync() { _ = ed.conn.Call(context.Background(), "bench/sync", nil, nil) }

func (ed *editor) change(file string, at span, with string) {
	ed.editing.Lock()
	defer ed.editing.Unlock()
	b := ed.buffers[file]
	units := utf16.Encode([]rune(b.lines[at.Start.Line]))
	b.lines[at.Start.Line] = string(utf16.Decode(units[:at.Start.Character])) + with + string(utf16.Decode(units[at.End.Character:]))
	b.version++
	_ = ed.conn.Notify("textDocument/didChange", object{
		"textDocument": object{"uri": file, "version": b.version}, "contentChanges": []object{{"range": at, "text": with}},
	})
}

// offers reports whether a code action at a line has a title that begins so.
func (ed *editor) offers(file string, line int, title string) bool {
	var actions []struct{ Title string }
	at := position{Line: line}
	_ = ed.conn.Call(context.Background(), "textDocument/codeAction", object{
		"textDocument": object{"uri": file}, "range": span{at, at}, "context": object{"diagnostics": []object{}},
	}, &actions)
	for _, action := range actions {
		if strings.HasPrefix(action.Title, title) {
			return true
		}
	}
	return false
}

func (ed *editor) awaitOffer(name string, line int, title string) {
	vibetest.Until(ed.b, "the action "+title, func() bool { return ed.offers(ed.uri(name), line, title) })
}

func (ed *editor) handle(_ context.Context, r rpc.Request) (any, error) {
	var params struct {
		URI  string
		Edit struct {
			DocumentChanges []struct {
				TextDocument struct{ URI string }
				Edits        []struct {
					Range   span
					NewText string
				}
			}
		}
	}
	switch r.Method() {
	case "workspace/applyEdit":
		r.Release()
		err := r.Decode(&params)
		for _, change := range params.Edit.DocumentChanges {
			for _, edit := range change.Edits { // on different lines, so their order does not matter
				ed.change(change.TextDocument.URI, edit.Range, edit.NewText)
			}
		}
		return object{"applied": true}, err
	case "vibe/save":
		r.Release()
		if err := r.Decode(&params); err != nil {
			return nil, err
		}
		return true, ed.save(params.URI)
	}
	return nil, nil
}

func (ed *editor) save(file string) error {
	ed.editing.Lock()
	b := ed.buffers[file]
	text := strings.Join(b.lines, "")
	ed.editing.Unlock()
	ed.Write(b.name, text)
	return ed.conn.Notify("textDocument/didSave", object{"textDocument": object{"uri": file}, "text": text})
}
