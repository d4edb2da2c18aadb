package acp

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"vibed/internal/api"
	"vibed/internal/client"
	"vibed/internal/event"
	"vibed/internal/textfile"
)

// A project is one link to a workspace's daemon, and the editor's sessions that use it.
type project struct {
	server  *server
	editor  editor
	key     string
	root    string
	spelled string // the root as the editor names it, which may be through a link
	link    *client.Link
	buffers buffers
	life    context.Context
	end     context.CancelFunc
	begun   chan struct{}

	// mu is held while updates are sent, so that each session's are in the log's order. Nothing that
	// answers the daemon takes it.
	mu        sync.Mutex
	cursor    int64
	sessions  map[string]*session
	turns     []api.Turn
	approvals []*approval
}

// newProject is called with the server's mutex held.
func newProject(s *server, key, cwd string, o client.Options) *project {
	p := &project{server: s, editor: s.editor, key: key, root: o.Root, spelled: o.Root, begun: make(chan struct{}), sessions: map[string]*session{}}
	for dir := filepath.Clean(cwd); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if textfile.Resolve(dir) == o.Root {
			p.spelled = dir
			break
		}
	}
	p.life, p.end = context.WithCancel(s.life)
	p.buffers.project, p.buffers.documents = p, map[string]*document{}
	if o.Lends = true; p.editor.Fs.ReadTextFile {
		o.Buffers = p.buffers.serve
	}
	p.link = client.NewLink(o)
	return p
}

// shown returns the editor's name for a path, which is absolute or from the root.
func (p *project) shown(path string) string {
	if name, inside := p.name(path); inside {
		return filepath.Join(p.spelled, name)
	}
	return filepath.Clean(path)
}

// name returns a path from the root, if it lies inside.
func (p *project) name(path string) (name string, inside bool) {
	if !filepath.IsAbs(path) {
		return path, true
	}
	return textfile.Relative(p.root, path)
}

// ready starts the daemon if need be, and returns once its events are followed.
func (p *project) ready(ctx context.Context) (*client.Client, error) {
	c, err := p.link.Client(ctx)
	if err != nil {
		return nil, err
	}
	select {
	case <-p.begun:
		return c, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// endIfUnused is called with the server's opening held.
func (p *project) endIfUnused() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.sessions) == 0 {
		p.end()
		p.server.mu.Lock()
		defer p.server.mu.Unlock()
		delete(p.server.projects, p.key)
	}
}

func (p *project) follow() {
	defer p.link.Close()
	once := sync.OnceFunc(func() { close(p.begun) })
	p.link.Follow(p.life, client.Follower{
		Begin: func(state api.State) {
			p.begin(state)
			once()
		},
		Event: func(e client.Event) { p.hear(e.Event) },
		Lost:  p.lose,
		Back:  func(api.Welcome) {},
	})
}

func (p *project) begin(state api.State) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, a := range p.approvals {
		a.withdraw(event.Event{})
	}
	p.cursor, p.turns, p.approvals = state.Cursor, state.Turns, nil
	for _, opened := range state.Approvals {
		p.approvals = append(p.approvals, &approval{Event: opened})
	}
}

func (p *project) hear(e event.Event) {
	p.mu.Lock()
	s := p.sessions[e.Session]
	p.mu.Unlock()
	if s != nil && e.Type == event.Message && e.Role == event.User {
		s.sending.Lock()
		defer s.sending.Unlock()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	switch p.cursor = e.Seq; e.Type {
	case event.TurnQueued:
		p.turns = append(p.turns, api.Turn{Turn: e.Turn, Session: e.Session})
	case event.TurnEnded:
		p.turns = slices.DeleteFunc(p.turns, func(t api.Turn) bool { return t.Turn == e.Turn })
	case event.ApprovalOpened:
		p.approvals = append(p.approvals, &approval{Event: e})
		p.offer()
	case event.ApprovalSettled:
		if i := slices.IndexFunc(p.approvals, func(a *approval) bool { return a.Approval == e.Approval }); i >= 0 {
			p.approvals[i].withdraw(e)
			p.approvals = slices.Delete(p.approvals, i, i+1)
		}
	}
	if s := p.sessions[e.Session]; s != nil {
		s.show(e)
	}
}

// lose ends the prompts that wait on a daemon that is gone, since the next one may be long in coming.
func (p *project) lose(cause error) {
	ended := event.Event{State: event.Failed, Reason: fmt.Sprintf("lost the daemon (%v); the next prompt goes on from here", cause)}
	if api.Stopping.In(cause) || errors.Is(cause, client.ErrNoDaemon) {
		ended = event.Event{State: event.Interrupted, Reason: "the daemon was stopped"}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, a := range p.approvals {
		a.withdraw(event.Event{})
	}
	p.approvals = nil
	for _, s := range p.sessions {
		if w := s.awaited; w != nil && w.client != p.link.Attached() {
			ended.Turn = w.Turn
			s.end(ended)
			s.abandoned = w.Turn
		}
	}
}
