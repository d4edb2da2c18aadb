package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"vibed/internal/api"
	"vibed/internal/event"
	"vibed/internal/printable"
)

func (h *Hub) enqueue(t *turn, m api.Message, said event.Event) (api.Receipt, error) {
	if len(h.queue) > api.MaxQueued {
		return api.Receipt{}, api.Busy.Errorf("%d turns are waiting, which is the limit", api.MaxQueued)
	}
	if err := h.Stands(); err != nil {
		return api.Receipt{}, api.Stopping.Errorf("%v", err)
	}
	s := t.session
	t.number, t.waited = h.lastTurn+1, len(h.queue) > 0
	receipt := api.Receipt{Turn: t.number, Session: s.id, Queued: t.waited, Cursor: h.Log.Last()}
	var events []event.Event
	if s.fresh && !h.working(h.current) {
		h.current = s.id
		events = append(events, event.Event{Type: event.SessionSwitched, Session: s.id, By: said.Author})
	}
	chosen := s.chosen.After(t.view.Launch)
	if chosen.Picked.Model = cmp.Or(m.Model, chosen.Picked.Model); chosen != s.chosen {
		events = append(events, s.choose(chosen, said.Author))
	}
	s.fresh, t.model = false, m.Model
	queued := event.Event{
		Type: event.TurnQueued, Author: said.Author, Unverified: said.Unverified, Guest: said.Guest,
		Summary: title(m, t.setup.secrets),
	}
	if t.outside != nil {
		queued.Tool = t.outside.Tool
	}
	events = append(events, t.stamp(queued, said)...)
	t.title, t.prompt = queued.Summary, t.setup.secrets.scrub(m.Text)
	if name, _ := checkName(m.Name); name != "" {
		events = append(events, t.stamp(naming(name, said.Author))...)
	}
	if err := h.append(events...); err != nil {
		return api.Receipt{}, err
	}
	t.ctx, t.cancel = context.WithCancelCause(context.Background())
	t.done = h.Busy()
	h.lastTurn, h.queue = t.number, append(h.queue, t)
	if !t.waited {
		h.turns.Go(t.run)
	}
	return receipt, nil
}

func title(m api.Message, hidden secrets) string {
	text := printable.Prose(printable.Cut(hidden.scrub(strings.TrimSpace(m.Text)), 80))
	if text == "" && len(m.Images) > 0 {
		text = "An image"
	}
	if m.Context != nil {
		text += fmt.Sprintf(" (%s:%d)", m.Context.Path, m.Context.Line)
	}
	return text
}

// Interrupt stops a turn, or the first one of a session, and returns its number, which is 0 if
// there was none to stop.
func (h *Hub) Interrupt(view View, target api.Target) (int, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if target.Turn < 0 || target.Turn > h.lastTurn {
		return 0, api.NotFound.Errorf("there is no turn %d", target.Turn)
	}
	if _, err := h.session(target.Session); err != nil {
		return 0, err
	}
	i := slices.IndexFunc(h.queue, func(t *turn) bool {
		if target.Turn != 0 {
			return t.number == target.Turn
		}
		return t.session.id == cmp.Or(target.Session, h.current) && !t.ending
	})
	if i < 0 {
		return 0, nil
	}
	t := h.queue[i]
	h.interrupt(t, errors.New("stopped by "+view.Name))
	return t.number, nil
}

// interrupt is called with the mutex held.
func (h *Hub) interrupt(t *turn, cause error) {
	t.ending = true
	t.cancel(cause)
	if t == h.queue[0] {
		h.cancelApprovals()
		return
	}
	h.finish(t, h.cutShort(), cause.Error())
}

// finish ends a turn and starts the next. It is called with the mutex held.
func (h *Hub) finish(t *turn, state event.State, reason string) {
	ran := t == h.queue[0]
	if ran {
		h.cancelApprovals()
	}
	if t.unread && state != event.Completed {
		reason += " (the last message was not read; the model gets it with the next one)"
	}
	_ = h.append(t.stamp(event.Event{
		Type: event.TurnEnded, State: state, Kind: t.endKind, Verdict: cmp.Or(t.outcome.Verdict, event.Unchecked), Scope: t.outcome.Scope, Usage: t.total(),
		Reason: cmp.Or(reason, t.outcome.Reason), Generation: event.Generation{Unlanded: t.stayedBehind},
	})...)
	h.queue = slices.DeleteFunc(h.queue, func(other *turn) bool { return other == t })
	h.evict()
	if ran && len(h.queue) > 0 {
		h.turns.Go(h.queue[0].run)
	}
	t.cancel(nil)
	t.done()
}
