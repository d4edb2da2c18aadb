package session

import (
	"context"

	"vibed/agent"
	"vibed/internal/api"
	"vibed/internal/event"
)

// Compact queues a turn that only compacts a session's history.
func (h *Hub) Compact(ctx context.Context, view View, target api.Target) (api.Receipt, error) {
	id, chosen, err := h.chosen(target.Session)
	if err != nil {
		return api.Receipt{}, err
	}
	setup, err := h.setUp(ctx, view.Launch, chosen)
	if err != nil {
		return api.Receipt{}, api.BadSettings.Errorf("%v", err)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	m := api.Message{Text: "Compact the conversation", Session: id}
	s, err := h.addressee(m)
	if err != nil {
		return api.Receipt{}, err
	}
	t := &turn{hub: h, session: s, view: view, setup: setup}
	t.compacts = true
	return h.enqueue(t, m, event.Event{Type: event.Notice, Kind: event.Progress, Text: "A compaction was asked for.", Author: view.Name})
}

// compactNow is the work of a turn from [Hub.Compact].
func (t *turn) compactNow() error {
	if t.setup.client == nil {
		return api.BadSettings.Errorf("another agent keeps its own history, so vibed cannot compact it")
	}
	return agent.Turn{Model: t.setup.client, Session: t, Reported: t.session.history.Reported, Clip: t.clip}.Compact(t.ctx)
}
