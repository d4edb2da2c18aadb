package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	library "github.com/mark3labs/mcp-go/server"

	"vibed/internal/api"
	"vibed/internal/client"
	"vibed/internal/event"
)

// A vigil is a call's wait for a turn. From the revision of 2026 on, the client carries it from the
// request that brings a form to the one that brings the answer, so it holds nothing that the client
// could not ask for anyway.
type vigil struct {
	Turn     int
	Started  bool // by this call, with which it is cancelled
	Bare     bool // the tool has no structured result
	Cursor   int64
	Patience time.Duration
	Asked    []string // the approvals that the client has been shown
	Notes    []string
}

// A waiter is a vigil within one request.
type waiter struct {
	*call
	vigil
	state    api.State
	form     *form // the one that is open
	alone    bool  // an approval is open, with nobody to answer it
	progress progress
}

// maxRounds is below the ten after which clients stop carrying a call on.
const maxRounds = 8

// resume goes on with a call whose client has come back with a filled form.
func (c *call) resume(ctx context.Context) (*mcp.CallToolResult, error) {
	var v vigil
	if json.Unmarshal([]byte(c.request.Params.RequestState), &v) != nil || len(v.Asked) == 0 {
		return nil, errors.New("requestState is not one that vibed gave")
	}
	approval := v.Asked[len(v.Asked)-1]
	if filled := library.ElicitationResponse(c.request.Params.InputResponses, approval); filled != nil && canElicit(ctx) {
		v.Notes = append(v.Notes, c.settle(ctx, approval, filled)...)
	}
	return c.await(ctx, v)
}

// await returns when the turn has ended, the patience has, or only a person who is not there can move it on.
func (c *call) await(ctx context.Context, v vigil) (*mcp.CallToolResult, error) {
	w := &waiter{call: c, vigil: v, progress: newProgress(ctx, c)}
	result, err := w.follow(ctx)
	w.form.withdraw()
	if ctx.Err() != nil && v.Started {
		stopping, cancel := lenient(ctx)
		defer cancel()
		_, _ = c.daemon.Interrupt(stopping, api.Target{Turn: v.Turn}) // nobody is left to hear of a failure
	}
	if err != nil && !api.NotFound.In(err) {
		err = fmt.Errorf("follow turn %d: %w; wait tells what became of it", v.Turn, plain(err))
	}
	return result, err
}

func (w *waiter) follow(ctx context.Context) (_ *mcp.CallToolResult, err error) {
	pumping, stop := context.WithCancel(ctx)
	defer stop()
	batches := pump(pumping, w.daemon, w.Cursor)
	patience, pulse := time.NewTimer(w.Patience), time.NewTicker(10*time.Second)
	defer patience.Stop()
	defer pulse.Stop()
	for stale := true; ; {
		if stale {
			if result, err := w.look(ctx); result != nil || err != nil {
				return result, err
			}
		}
		// A form is not taken away from a person who is reading it.
		expired, filled := patience.C, (<-chan *mcp.ElicitationResult)(nil)
		if w.form != nil {
			if filled = w.form.filled; w.server.answers {
				expired = nil
			}
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-expired:
			return w.conclude(ctx)
		case <-pulse.C:
			w.progress.again()
			stale = true // the last other view may have left
		case result := <-filled:
			w.Notes = append(w.Notes, w.settle(ctx, w.form.approval, result)...)
			w.form, stale = nil, true
		case b := <-batches:
			if b.err != nil {
				return nil, b.err
			}
			stale = w.hear(b.events)
		}
	}
}

// hear reports whether the events may have changed the daemon's state.
func (w *waiter) hear(events []client.Event) (stale bool) {
	for _, e := range events {
		if w.Cursor = e.Seq; e.Turn == w.Turn {
			w.progress.hear(e.Event)
		}
		stale = stale || e.Type == event.ApprovalOpened || e.Type == event.ApprovalSettled || e.Type == event.TurnEnded
	}
	return stale
}

// look returns a result if the request has nothing more to wait for. Every open approval concerns it:
// that is either its turn's, or of the turn that is in the way.
func (w *waiter) look(ctx context.Context) (_ *mcp.CallToolResult, err error) {
	if w.state, err = w.daemon.State(ctx); err != nil {
		return nil, err
	}
	open := w.state.Approvals
	if !slices.ContainsFunc(w.state.Turns, func(t api.Turn) bool { return t.Turn == w.Turn }) {
		return w.conclude(ctx)
	}
	if w.form != nil && slices.ContainsFunc(open, func(a event.Event) bool { return a.Approval == w.form.approval }) {
		return nil, nil
	}
	w.form.withdraw()
	if w.form = nil; len(open) == 0 {
		return nil, nil
	}
	if i := slices.IndexFunc(open, func(a event.Event) bool { return !slices.Contains(w.Asked, a.Approval) }); i >= 0 && canElicit(ctx) {
		return w.ask(ctx, open[i])
	}
	views, err := w.daemon.Audience(ctx)
	if w.alone = views == 0; err != nil || !w.alone {
		return nil, err
	}
	return w.conclude(ctx)
}

func (w *waiter) ask(ctx context.Context, opened event.Event) (*mcp.CallToolResult, error) {
	w.Asked = append(w.Asked, opened.Approval)
	params := w.formFor(opened)
	switch {
	case !library.IsModernRequest(ctx):
		if w.server.answers {
			w.daemon.ShowsForm()
		}
		w.form = w.server.elicit(ctx, opened.Approval, params)
		return nil, nil
	case len(w.Asked) > maxRounds:
		return w.conclude(ctx)
	}
	state, err := json.Marshal(w.vigil)
	return library.NewInputRequestBuilder(string(state)).Elicit(opened.Approval, params).ToolResult(), err
}

// A batch is the next events, or the error that ends them.
type batch struct {
	events []client.Event
	err    error
}

func pump(ctx context.Context, daemon *client.Client, cursor int64) <-chan batch {
	batches := make(chan batch)
	go func() {
		for {
			events, err := daemon.Events(ctx, cursor)
			select {
			case batches <- batch{events, err}:
			case <-ctx.Done():
				return
			}
			if err != nil {
				return
			} else if len(events) > 0 {
				cursor = events[len(events)-1].Seq
			}
		}
	}()
	return batches
}
