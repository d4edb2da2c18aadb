// Package session owns a workspace's sessions, turns and approvals. Views give it commands, and read
// what comes of them from the log. It knows no view's protocol.
//
// A message comes in through send.go and waits in queue.go. turn.go takes it from there to its end:
// loop.go and tools.go put together what the model is given, step.go is the loop's way to the log,
// and gate.go judges each call. Every other file adds one feature to [Hub] or to the turn.
package session

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"

	"vibed/agent/tools"
	"vibed/internal/api"
	"vibed/internal/config"
	"vibed/internal/event"
	"vibed/internal/gateway"
	"vibed/internal/local"
	"vibed/internal/printable"
	"vibed/internal/sandbox"
	"vibed/internal/store"
	"vibed/internal/workspace"
	mcpclient "vibed/mcp/client"
)

// A Hub is the sessions of one workspace.
type Hub struct {
	Options
	host    sandbox.Sandbox
	boxes   boxes
	gateway *gateway.Gateway
	jobs    tools.Jobs
	servers mcpclient.Pool
	keys    keyCache
	local   local.Runner
	callers callers
	turns   sync.WaitGroup

	generations generations
	previews    previews

	broken chan error
	fault  atomic.Pointer[fault]

	// mu is held while the events that go with a change of these fields are appended, so that a
	// state always matches a place in the log.
	mu        sync.Mutex
	current   string
	sessions  map[string]*session
	queue     []*turn // the first one runs
	lastTurn  int
	approvals []*approval // the open ones, oldest first
	closed    bool
}

// Options are what a hub is made of.
type Options struct {
	Root      string
	Folders   config.Folders
	Log       *store.Log
	Workspace *workspace.Workspace
	// Tokens are kept out of commands and events, as keys are.
	Tokens []string
	// Trouble is what went wrong as the daemon started. The first turn tells the user.
	Trouble error
	// AwaitEditors returns once the editors that are about to attach have done so.
	AwaitEditors func(context.Context)
	// Ground, if set, returns an error once the workspace or its state has been deleted.
	Ground func() error
	// Busy is called when a turn is accepted, and what it returns when that turn has ended.
	Busy func() (done func())
}

// A View is who gives a command.
type View struct {
	ID     string // its buffers win in the turns that it starts
	Name   string
	Launch config.Launch
	Guest  bool
	// ForModel is set if a model reads what the view gets, which therefore lacks the text of secrets files.
	ForModel bool

	unverified bool
}

// As returns the view under a name that a person gave, kept short and on one line.
func (v View) As(name string) View {
	if name = printable.Prose(printable.Cut(strings.TrimSpace(name), 64)); name != "" {
		v.Name, v.unverified = name, true
	}
	return v
}

// Open returns the hub for a log, after ending the turns that a crash left open in it.
func Open(options Options) (*Hub, error) {
	h := &Hub{Options: options, host: sandbox.HostIn(options.Folders.Sandbox()), broken: make(chan error, 1), sessions: map[string]*session{}}
	h.gateway = gateway.New(h.Folders.Audit())
	queued, err := h.Log.Latest(event.TurnQueued)
	if err != nil {
		return nil, err
	}
	switched, err := h.Log.Latest(event.SessionSwitched)
	if err != nil {
		return nil, err
	}
	h.lastTurn, h.current = queued.Turn, switched.Session
	if err := h.openGenerations(); err != nil {
		return nil, err
	}
	if h.current == "" {
		h.current = newID()
		return h, h.Log.Append(event.Event{Type: event.SessionSwitched, Session: h.current})
	}
	return h, nil
}

func (h *Hub) append(events ...event.Event) error { return h.fail(h.Log.Append(events...)) }

// runs is called with the mutex held.
func (h *Hub) runs(t *turn) bool { return len(h.queue) > 0 && h.queue[0] == t }

// State returns what is going on.
func (h *Hub) State() api.State {
	h.mu.Lock()
	defer h.mu.Unlock()
	state := api.State{Cursor: h.Log.Last(), Session: h.current, Turns: []api.Turn{}, Approvals: []event.Event{}}
	for _, t := range h.queue {
		state.Turns = append(state.Turns, api.Turn{Turn: t.number, Session: t.session.id})
	}
	for _, a := range h.approvals {
		state.Approvals = append(state.Approvals, a.opened)
	}
	return state
}

// Refuse makes the hub take no more messages. With ifIdle it does so only if there is no turn, and
// else returns an error.
func (h *Hub) Refuse(ifIdle bool) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if ifIdle && len(h.queue) > 0 {
		return api.Busy.Errorf("turn %d is running", h.queue[0].number)
	}
	h.closed = true
	return nil
}

// Close interrupts all turns, waits for them and ends the background jobs.
func (h *Hub) Close() {
	h.mu.Lock()
	h.closed = true
	cause := cmp.Or(h.Fault(), errStopped)
	for len(h.queue) > 1 {
		h.interrupt(h.queue[1], cause)
	}
	if len(h.queue) > 0 {
		h.interrupt(h.queue[0], cause)
	}
	h.mu.Unlock()
	h.turns.Wait()
	h.closeGenerations()
	h.previews.close()
	h.jobs.Close()
	h.local.Release(0)
	h.servers.Close()
	h.boxes.close()
	h.gateway.Close()
	closeBox(h.host)
}

var errStopped = errors.New("the daemon was stopped")
