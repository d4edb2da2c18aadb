package session

import (
	"cmp"
	"context"
	"strings"

	"vibed/internal/api"
	"vibed/internal/config"
	"vibed/internal/event"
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
