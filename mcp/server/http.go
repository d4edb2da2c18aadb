package server

import (
	"context"
	"net/http"
	"time"

	library "github.com/mark3labs/mcp-go/server"

	"vibed/internal/api"
	"vibed/internal/client"
	"vibed/internal/rpc"
)

// HandlerOptions say for whom a [Handler] serves.
type HandlerOptions struct {
	// Daemon returns the way to the daemon, with the variables that a request is to run under.
	Daemon func() client.Options
	Tools  []api.Tool // vibed's own
	// Answers lets the clients' forms settle approvals. Without it a form only says that one is open.
	Answers bool
}

// A Handler speaks streamable HTTP. It checks neither Origin, Host nor token: that is for the server around it.
type Handler struct {
	server *server
	http   *library.StreamableHTTPServer
}

// sessionLife is how long a client that left without a word is remembered.
const sessionLife = 24 * time.Hour

// NewHandler returns a handler, which must be closed.
func NewHandler(o HandlerOptions) *Handler {
	h := &Handler{}
	h.server = newServer(transport{
		locate: func(context.Context) (client.Options, error) { return o.Daemon(), nil },
		guess:  func() (client.Options, error) { return o.Daemon(), nil },
		dial:   client.Attach, answers: o.Answers,
		notify: func(ctx context.Context, method string, params map[string]any) {
			_ = h.server.SendNotificationToClient(ctx, method, params)
		},
	}, o.Tools)
	h.http = library.NewStreamableHTTPServer(h.server.MCPServer, library.WithStateful(true), library.WithSessionIdleTTL(sessionLife),
		library.WithMaxRequestBodyBytes(rpc.MaxFrame), library.WithDisableLocalhostProtection(true))
	return h
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if id := r.Header.Get(library.HeaderKeySessionID); r.Method == http.MethodDelete && id != "" {
		daemon, _ := h.server.guess() // it cannot fail here
		h.server.left.withdraw(r.Context(), daemon, func(session string) bool { return session == id })
	}
	h.http.ServeHTTP(response{w, &h.server.forms}, r)
}

// Close ends the sessions and their streams.
func (h *Handler) Close() {
	_ = h.http.Shutdown(context.Background()) // it fails only for a server of its own
	h.server.watches.end(func(subscription) bool { return true })
}

// A response shows its messages to forms.
type response struct {
	http.ResponseWriter
	forms *forms
}

func (r response) Write(message []byte) (int, error) {
	r.forms.note(message)
	return r.ResponseWriter.Write(message)
}

func (r response) Flush() { _ = http.NewResponseController(r.ResponseWriter).Flush() }
