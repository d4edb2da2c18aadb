// Package script is the view behind `vibed run`: one turn, its answer on standard output, its
// progress on standard error and its outcome as an exit status. It knows the daemon only by its calls and events.
package script

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"vibed/internal/api"
	"vibed/internal/client"
	"vibed/internal/event"
	"vibed/internal/pause"
	"vibed/internal/rpc"
)

// A Run is one turn to be run.
type Run struct {
	Daemon   client.Options
	Text     string
	Name     string // for its generation
	Context  *event.Context
	Images   []api.Image
	Session  string // the id of the one to go on in, or its start
	Continue bool   // in the current session
	Wait     bool   // for other views to answer approvals
	JSON     bool

	Stdout, Stderr io.Writer
}

// windDown bounds the wait for an interrupted turn's end.
const windDown = 10 * time.Second

// gather lets the events around a tool call come in one piece. Fetched one by one, they take the
// processors from the call itself.
const gather = 10 * time.Millisecond

// Do returns the event that ended the turn. When ctx ends it interrupts the turn, and still waits for that.
func (r Run) Do(ctx context.Context) (event.Event, error) {
	c, receipt, err := r.send(ctx)
	if err != nil {
		return event.Event{}, err
	}
	defer func() { c.Close() }()
	p := printer{Run: r, calls: map[string]string{}}
	var state api.State
	if receipt.Queued {
		p.progress("Turn %d is waiting for the one that is running.", receipt.Turn)
		state, _ = c.State(ctx) // it only adds to the hint
		for _, open := range state.Approvals {
			p.heldUpBy(open, receipt.Turn)
		}
	}
	listening, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	first := c
	defer context.AfterFunc(ctx, func() {
		time.AfterFunc(windDown, giveUp)
		_, _ = first.Interrupt(listening, api.Target{Turn: receipt.Turn})
	})()

	for cursor := receipt.Cursor; ; {
		events, err := c.Events(listening, cursor)
		if errors.Is(err, rpc.ErrClosed) && c == first {
			// The next daemon ends the turn in the log, and says why.
			if next, err := client.Connect(listening, r.Daemon); err == nil {
				c = next
				continue
			}
		}
		if api.Broken.In(err) {
			return event.Event{}, fmt.Errorf("turn %d was cut off: %w", receipt.Turn, err)
		} else if err != nil {
			return event.Event{}, fmt.Errorf("lost the daemon during turn %d (%w); see %s", receipt.Turn, err, r.Daemon.LogFile())
		}
		for _, e := range events {
			if cursor = e.Seq; e.Turn != receipt.Turn {
				if e.Type == event.ApprovalOpened && e.Seq > state.Cursor {
					p.heldUpBy(e.Event, receipt.Turn)
				}
				continue
			}
			if err := p.print(e); err != nil {
				return event.Event{}, fmt.Errorf("write the answer: %w", err)
			}
			if e.Type == event.TurnEnded {
				return e.Event, nil
			}
		}
		if slices.ContainsFunc(events, func(e client.Event) bool { return e.Call != "" }) {
			_ = pause.For(listening, gather) // the next call says why it ended
		}
	}
}

func (r Run) sendTo(ctx context.Context, c *client.Client) (api.Receipt, error) {
	m := api.Message{Text: r.Text, Name: r.Name, Context: r.Context, Images: r.Images, New: !r.Continue, Queue: true, Unattended: !r.Wait}
	if r.Session != "" {
		found, err := c.FindSession(ctx, r.Session)
		if err != nil {
			return api.Receipt{}, err
		}
		m.Session, m.New = found.Session, false
	}
	return c.Send(ctx, m)
}

// send tries again if the daemon was just ending, in which case it has stored nothing.
func (r Run) send(ctx context.Context) (*client.Client, api.Receipt, error) {
	for try := 1; ; try++ {
		c, err := client.Connect(ctx, r.Daemon)
		if err != nil {
			return nil, api.Receipt{}, err
		}
		receipt, err := r.sendTo(ctx, c)
		if err == nil {
			return c, receipt, nil
		}
		c.Close()
		if !api.Stopping.In(err) || try == 3 {
			return nil, receipt, err
		}
	}
}
