package session

import (
	"errors"
	"fmt"
	"slices"

	"vibed/internal/api"
	"vibed/internal/event"
)

// A fault is why the hub cannot go on. The turns that it ends have failed, since nobody asked to stop them.
type fault struct{ error }

// Broken delivers the first error after which nothing can be promised, such as the log's refusal of an
// event. The hub should then be closed.
func (h *Hub) Broken() <-chan error { return h.broken }

// Fault returns that error, or nil.
func (h *Hub) Fault() error {
	if f := h.fault.Load(); f != nil {
		return f.error
	}
	return nil
}

func (h *Hub) fail(err error) error {
	if err != nil && h.fault.CompareAndSwap(nil, &fault{err}) {
		h.broken <- err
	}
	return err
}

// Stands returns an error, and breaks the hub, if the workspace or its state has gone from under it.
func (h *Hub) Stands() error {
	if h.Ground == nil {
		return nil
	}
	return h.fail(h.Ground())
}

// guard keeps a tool from making a deleted workspace again, or from working in another that took its place.
func (t *turn) guard(events []event.Event) {
	if slices.ContainsFunc(events, func(e event.Event) bool { return e.Type == event.ToolCalled }) {
		if err := t.hub.Stands(); err != nil {
			t.cancel(err)
		}
	}
}

// cutShort is the state of a turn whose context has ended.
func (h *Hub) cutShort() event.State {
	if h.Fault() != nil {
		return event.Failed
	}
	return event.Interrupted
}

// noteLostTurns has the next turn say so if the store's latest generations include a turn that the log lacks.
func (h *Hub) noteLostTurns(last int) {
	const latest = 100
	for number := last; number > max(h.lastTurn, last-latest); number-- {
		if r, err := h.generations.Get(number); err == nil && r.Summary().Kind == api.KindTurn {
			h.Trouble = errors.Join(h.Trouble, fmt.Errorf("the event log has lost its end, up to turn %d, so the model has "+
				"forgotten that; `vibed log` still lists the changes, and they can be undone", number))
			return
		}
	}
}

// OutsideApproval returns the oldest open approval if its turn was started for an outside model, and whether
// other turns wait behind that one.
func (h *Hub) OutsideApproval() (opened event.Event, holdsUp bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.approvals) == 0 || !h.approvals[0].turn.view.ForModel {
		return opened, false
	}
	return h.approvals[0].opened, len(h.queue) > 1
}
