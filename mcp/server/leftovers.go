package server

import (
	"context"
	"slices"
	"sync"
	"time"

	"vibed/internal/api"
	"vibed/internal/client"
	"vibed/internal/event"
)

// leftovers are the turns of a client's own calls, which may outlast the requests that started them.
type leftovers struct {
	mu    sync.Mutex
	turns []leftover // the latest last
}

type leftover struct {
	session, workspace string
	turn               int
}

// maxLeftovers is far more than a queue holds.
const maxLeftovers = 10 * api.MaxQueued

func (l *leftovers) add(turn leftover) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.turns = append(l.turns[max(len(l.turns)+1-maxLeftovers, 0):], turn)
}

// withdraw stops those that still wait for an answer or in the queue, once the client has left. Else they
// would hold up every later turn for a result that nobody reads. A command that is running may finish.
func (l *leftovers) withdraw(ctx context.Context, o client.Options, ended func(session string) bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.turns) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	o.Name = "the end of its MCP client"
	daemon, err := client.Attach(ctx, o)
	if err != nil {
		return // they ended with their daemon
	}
	defer daemon.Close()
	state, _ := daemon.State(ctx) // nobody is left to hear of a failure
	for i, t := range slices.Backward(state.Turns) {
		asks := slices.ContainsFunc(state.Approvals, func(a event.Event) bool { return a.Turn == t.Turn })
		left := func(own leftover) bool {
			return own.turn == t.Turn && own.workspace == daemon.Welcome.Workspace && ended(own.session)
		}
		if (i > 0 || asks) && slices.ContainsFunc(l.turns, left) {
			_, _ = daemon.Interrupt(ctx, api.Target{Turn: t.Turn})
		}
	}
}
