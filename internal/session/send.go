package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"vibed/internal/api"
	"vibed/internal/config"
	"vibed/internal/event"
	"vibed/internal/printable"
)

// Send starts a turn, or steers the running one. If the settings allow no turn, nothing is stored.
func (h *Hub) Send(ctx context.Context, view View, m api.Message) (api.Receipt, error) {
	if err := checkMessage(m); err != nil {
		return api.Receipt{}, err
	}
	showing, err := h.showing(m.Showing)
	if err != nil {
		return api.Receipt{}, err
	}
	view = view.As(m.Author)
	said := event.Event{
		Type: event.Message, Role: event.User, Text: m.Text, Context: m.Context, Showing: showing,
		Author: view.Name, Unverified: view.unverified, Guest: view.Guest,
	}
	if said.Text, err = h.expand(view, m.Text); err != nil {
		return api.Receipt{}, err
	}
	if said.Images, err = h.attach(m.Images); err != nil {
		return api.Receipt{}, err
	}
	h.mu.Lock()
	s, err := h.addressee(m)
	if err != nil {
		h.mu.Unlock()
		return api.Receipt{}, err
	}
	if h.steers(m, s) {
		defer h.mu.Unlock()
		return h.steer(said)
	}
	chosen := s.chosen
	h.mu.Unlock()

	chosen.Picked.Model = cmp.Or(m.Model, chosen.Picked.Model)
	setup, err := h.setUp(ctx, view.Launch, chosen)
	if err != nil {
		return api.Receipt{}, api.BadSettings.Errorf("%v", err)
	}

	h.mu.Lock()
	defer h.mu.Unlock()
	if m.Unattended && setup.place.caveat != "" && !s.accepted[setup.place.name] {
		return api.Receipt{}, api.BadSettings.Errorf("%v", setup.place.refusal())
	}
	if m.New {
		h.sessions[s.id] = s
	}
	if m.Session, m.New = s.id, false; h.steers(m, s) {
		return h.steer(said)
	}
	if s, err = h.addressee(m); err != nil {
		return api.Receipt{}, err
	}
	return h.enqueue(&turn{hub: h, session: s, view: view, unattended: m.Unattended, setup: setup}, m, said)
}

func checkMessage(m api.Message) error {
	switch {
	case len(m.Text) > api.MaxMessage:
		return api.TooLarge.Errorf("the message has %d bytes, and the limit is 1 MiB", len(m.Text))
	case strings.TrimSpace(m.Text) == "" && len(m.Images) == 0:
		return api.Invalid.Errorf("the message is empty")
	}
	if _, err := checkName(m.Name); err != nil {
		return err
	}
	if err := (config.Choices{Model: m.Model}).Check(); err != nil {
		return api.BadSettings.Errorf("%v", err)
	}
	return nil
}

func (h *Hub) addressee(m api.Message) (*session, error) {
	switch {
	case h.closed:
		return nil, api.Stopping.Errorf("the daemon is stopping")
	case m.New:
		s := newSession(newID())
		s.fresh = true
		return s, nil
	}
	return h.session(m.Session)
}

func (h *Hub) steers(m api.Message, s *session) bool {
	return !m.Queue && len(h.queue) > 0 && h.queue[0].session.id == s.id && !h.queue[0].ending && !h.queue[0].compacts
}

func (h *Hub) steer(said event.Event) (api.Receipt, error) {
	t := h.queue[0]
	receipt := api.Receipt{Turn: t.number, Session: t.session.id, Steered: true, Cursor: h.Log.Last()}
	t.unread = true
	return receipt, h.append(t.stamp(said)...)
}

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
