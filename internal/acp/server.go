// Package acp is the view for editors that speak the Agent Client Protocol. It translates between that
// protocol and the daemon's calls and events, and holds no rule of its own: it must not know how a
// turn is run or a call is judged. docs/acp.md is its manual.
package acp

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"vibed/internal/api"
	"vibed/internal/config"
	"vibed/internal/printable"
	"vibed/internal/version"
)

// A server is one editor's connection. It implements [sdk.Agent].
type server struct {
	Options
	conn    *sdk.AgentSideConnection
	life    context.Context
	workers sync.WaitGroup

	// opening is held while a session is opened or closed, so that no project ends under a new one.
	opening sync.Mutex

	mu       sync.Mutex
	editor   editor
	projects map[string]*project
	sessions map[sdk.SessionId]*session
}

// Options are how the program was started.
type Options struct {
	// Workspace, if set, holds for every session, whatever its folder.
	Workspace string
	Launch    config.Launch
}

// An editor is what the client said of itself.
type editor struct {
	name string // empty before initialize
	sdk.ClientCapabilities
}

// Serve returns when in or ctx ends. Running turns go on without the editor.
func Serve(ctx context.Context, in io.Reader, out io.Writer, o Options) {
	life, end := context.WithCancel(ctx)
	s := &server{Options: o, life: life, projects: map[string]*project{}, sessions: map[sdk.SessionId]*session{}}
	replies := &lockedWriter{to: out}
	screened, feed := io.Pipe()
	s.conn = sdk.NewAgentSideConnection(s, replies, screened)
	s.conn.SetLogger(slog.New(slog.DiscardHandler)) // it would quote whole messages, with their keys
	go func() { feed.CloseWithError(screen(in, feed, replies)) }()
	select {
	case <-s.conn.Done():
	case <-life.Done():
	}
	s.mu.Lock()
	end()
	s.mu.Unlock()
	s.workers.Wait()
}

// background runs work unless the editor has left. Work must return once the server's life ends.
func (s *server) background(work func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() == nil {
		s.workers.Go(work)
	}
}

func (s *server) gone() bool {
	select {
	case <-s.conn.Done():
		return true
	default:
		return s.life.Err() != nil
	}
}

// Initialize answers with version 1 whatever was asked for; a client that lacks it hangs up.
func (s *server) Initialize(_ context.Context, r sdk.InitializeRequest) (sdk.InitializeResponse, error) {
	name := ""
	if r.ClientInfo != nil {
		name = printable.Prose(printable.Cut(r.ClientInfo.Name, 64))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.editor = editor{cmp.Or(name, "acp"), r.ClientCapabilities}
	return sdk.InitializeResponse{
		ProtocolVersion: sdk.ProtocolVersionNumber,
		AgentInfo:       &sdk.Implementation{Name: "vibed", Version: version.Number},
		AuthMethods:     []sdk.AuthMethod{},
		AgentCapabilities: sdk.AgentCapabilities{
			LoadSession:        true,
			PromptCapabilities: sdk.PromptCapabilities{EmbeddedContext: true, Image: true},
			McpCapabilities:    sdk.McpCapabilities{Http: true, Sse: true},
			SessionCapabilities: sdk.SessionCapabilities{
				List: &sdk.SessionListCapabilities{}, Resume: &sdk.SessionResumeCapabilities{}, Close: &sdk.SessionCloseCapabilities{},
			},
		},
	}, nil
}

func (s *server) Authenticate(context.Context, sdk.AuthenticateRequest) (sdk.AuthenticateResponse, error) {
	return sdk.AuthenticateResponse{}, refusal(api.Invalid.Errorf("vibed has no login; it takes a provider's key from its variables or settings"))
}

func (s *server) Logout(context.Context, sdk.LogoutRequest) (sdk.LogoutResponse, error) {
	return sdk.LogoutResponse{}, sdk.NewMethodNotFound(sdk.AgentMethodLogout)
}

func (s *server) DeleteSession(context.Context, sdk.DeleteSessionRequest) (sdk.DeleteSessionResponse, error) {
	return sdk.DeleteSessionResponse{}, sdk.NewMethodNotFound(sdk.AgentMethodSessionDelete)
}
