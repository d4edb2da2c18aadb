package server

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	library "github.com/mark3labs/mcp-go/server"

	"vibed/internal/api"
	"vibed/internal/client"
	"vibed/internal/config"
	"vibed/internal/rpc"
)

// Options say how `vibed mcp` was started.
type Options struct {
	Workspace string // if the user named one
	Launch    config.Launch
	Tools     []api.Tool // vibed's own
}

// Serve speaks to one client until in or ctx ends. The library allows a process only one such client.
func Serve(ctx context.Context, in io.Reader, out io.Writer, o Options) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	lines, home := &lineWriter{to: out}, &home{Options: o, life: ctx}
	s := newServer(transport{locate: home.locate, guess: home.guess, dial: client.Connect, notify: lines.notify, answers: true}, o.Tools,
		library.WithToolHandlerMiddleware(home.askForRoots))
	lines.forms, home.server = &s.forms, s
	s.AddNotificationHandler("notifications/roots/list_changed", func(context.Context, mcp.JSONRPCNotification) { home.forget() })
	stdio := library.NewStdioServer(s.MCPServer)
	library.WithWorkerPoolSize(100)(stdio) // five calls that wait must not hold up an interrupt
	err := stdio.Listen(ctx, &lineReader{from: bufio.NewReader(in), limit: rpc.MaxFrame, tooLong: lines.refuse}, lines)
	if found := home.found.Load(); found != nil {
		s.left.withdraw(ctx, *found, func(string) bool { return true })
	}
	if errors.Is(err, context.Canceled) {
		return context.Cause(ctx)
	}
	return err
}

// A lineWriter takes one whole message with each write.
type lineWriter struct {
	forms *forms

	mu sync.Mutex
	to io.Writer
}

func (w *lineWriter) Write(message []byte) (int, error) {
	w.forms.note(message)
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.to.Write(message)
}

func (w *lineWriter) send(message object) {
	message["jsonrpc"] = mcp.JSONRPC_VERSION
	if line, err := json.Marshal(message); err == nil {
		_, _ = w.Write(append(line, '\n')) // a client that has gone closes the input too
	}
}

// notify goes around the library's queue, from which progress can arrive after its call's result.
func (w *lineWriter) notify(_ context.Context, method string, params map[string]any) {
	w.send(object{"method": method, "params": params})
}

func (w *lineWriter) refuse() {
	w.send(object{"id": nil, "error": object{"code": mcp.INVALID_REQUEST, "message": "the message is larger than the limit of 32 MiB"}})
}

// A lineReader drops the lines that are over its limit, since the library has none.
type lineReader struct {
	from    *bufio.Reader
	limit   int
	tooLong func()
	ready   []byte
	err     error
}

func (r *lineReader) Read(into []byte) (int, error) {
	for len(r.ready) == 0 {
		if r.err != nil {
			return 0, r.err
		}
		r.ready, r.err = r.next()
	}
	n := copy(into, r.ready)
	r.ready = r.ready[n:]
	return n, nil
}

// next refuses a line as it passes the limit, since it may never end.
func (r *lineReader) next() (line []byte, err error) {
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull) && len(line) <= r.limit; {
		var piece []byte
		piece, err = r.from.ReadSlice('\n')
		line = append(line, piece...)
	}
	if len(line) <= r.limit {
		return line, err
	}
	for r.tooLong(); errors.Is(err, bufio.ErrBufferFull); {
		_, err = r.from.ReadSlice('\n')
	}
	return nil, err
}
