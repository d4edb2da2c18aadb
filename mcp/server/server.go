// Package server is the view for MCP clients, on standard input and output and over HTTP. It translates
// tools, resources and prompts into the daemon's calls, and holds no rule about turns, files or the policy.
package server

import (
	"context"
	"crypto/rand"

	"github.com/mark3labs/mcp-go/mcp"
	library "github.com/mark3labs/mcp-go/server"

	"vibed/internal/api"
	"vibed/internal/client"
	"vibed/internal/printable"
	"vibed/internal/version"
)

// A server answers the clients of one transport. Each request has a connection to the daemon of its own,
// so that it ends with the request and a new daemon needs no catching up.
type server struct {
	*library.MCPServer
	transport
	nonce    string // tells its callers from those of any other server
	forms    forms
	left     leftovers
	watches  watches
	commands commandPrompts
}

// A transport is what differs between standard input and HTTP.
type transport struct {
	// locate returns the way to the daemon of the request's workspace, and dial takes it.
	locate func(context.Context) (client.Options, error)
	dial   func(context.Context, client.Options) (*client.Client, error)
	// guess is locate without asking the client or settling on a workspace.
	guess func() (client.Options, error)
	// notify tells the client of the request in ctx. One that does not keep up misses it.
	notify func(ctx context.Context, method string, params map[string]any)
	// answers is set if what a person fills into the client's forms may settle approvals.
	answers bool
}

const instructions = "vibed is a coding agent that works in the user's editor. Give it a task with send, or work yourself with " +
	"its file tools and bash, which see the editor's unsaved text and follow the user's policy. Each change is a numbered " +
	"generation, which diff shows and undo takes back. Only a person can answer an approval."

func newServer(t transport, own []api.Tool, options ...library.ServerOption) *server {
	s := &server{transport: t, nonce: rand.Text()}
	s.MCPServer = library.NewMCPServer("vibed", version.Number, append(options,
		library.WithInstructions(instructions), library.WithRecovery(), library.WithResourceRecovery(),
		library.WithToolCapabilities(false), library.WithPromptCapabilities(false), library.WithResourceCapabilities(true, false),
		library.WithCompletions(), library.WithResourceCompletionProvider(s), library.WithHooks(s.followCommands(s.subscriptions())),
	)...)
	s.addSessionTools()
	s.addGenerationTools()
	s.addOwnTools(own)
	s.addResources()
	s.addPrompts()
	return s
}

// way is locate for a view that bears the client's name.
func (s *server) way(ctx context.Context) (client.Options, error) {
	o, err := s.locate(ctx)
	o.Name, o.ForModel = "MCP client", true
	if name, _ := peer(ctx); name != "" {
		o.Name = printable.Prose(printable.Cut(name, 48)) + " (MCP)"
	}
	return o, err
}

func (s *server) connect(ctx context.Context) (*client.Client, error) {
	o, err := s.way(ctx)
	if err != nil {
		return nil, err
	}
	return s.dial(ctx, o)
}

// caller names the client's conversation. A revision without sessions leaves only the client's name to go by.
func (s *server) caller(ctx context.Context) string {
	name, _ := peer(ctx)
	return s.nonce + "\n" + library.ClientSessionFromContext(ctx).SessionID() + "\n" + printable.Cut(name, 200)
}

// peer returns what the client has said of itself: with this request, or else at its handshake.
func peer(ctx context.Context) (name string, can mcp.ClientCapabilities) {
	if info := library.RequestProtocolInfoFromContext(ctx); info != nil && info.Modern {
		if info.ClientInfo != nil {
			name = info.ClientInfo.Name
		}
		return name, *info.ClientCapabilities
	}
	if session, ok := library.ClientSessionFromContext(ctx).(library.SessionWithClientInfo); ok {
		return session.GetClientInfo().Name, session.GetClientCapabilities()
	}
	return name, can
}
