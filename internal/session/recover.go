package session

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"vibed/internal/api"
	"vibed/internal/event"
	"vibed/internal/generation"
	"vibed/internal/sandbox"
)

// recover ends what the last daemon left open. Each step can be cut off and taken again.
func (h *Hub) recover() error {
	unended, err := h.Log.Unended()
	if err != nil {
		return err
	}
	if err := h.recoverGenerations(unended); err != nil {
		return err
	}
	if len(unended) > 0 {
		h.removeBefore()
	}
	for _, queued := range unended {
		if err := h.closeTurn(queued); err != nil {
			return err
		}
	}
	return nil
}

// recoverGenerations stores and announces those that lack either. A store that cannot be used stops edits,
// each with its own error, but not the daemon.
func (h *Hub) recoverGenerations(unended []event.Event) error {
	g := &h.generations
	records, trouble := g.Recover(h.Workspace.Files(""), func() time.Time { return sandbox.AwaitEnd(h.Folders.Sandbox()) })
	last, err := g.Last()
	if trouble == nil {
		trouble = err
	}
	if trouble != nil {
		h.Trouble = errors.Join(h.Trouble, fmt.Errorf("open the generations: %w", trouble))
	}
	if records == nil {
		if records, err = h.unannounced(last, unended); err != nil {
			return err
		}
	}
	for _, r := range records {
		events := slices.Concat(announcement(r), cutOffReversal(r), keptDraft(r, generation.Crashed), h.keepUncovered(r, nil))
		if err := h.Log.Append(events...); err != nil {
			return err
		}
		if r.Kind != api.KindTurn {
			g.lastReversal = max(g.lastReversal, r.Number)
		}
	}
	h.noteLostTurns(last)
	h.lastTurn = max(h.lastTurn, last)
	return nil
}

// unannounced returns the store's last generation if the daemon died before the log heard of it.
func (h *Hub) unannounced(last int, unended []event.Event) ([]*generation.Record, error) {
	open := slices.ContainsFunc(unended, func(e event.Event) bool { return e.Turn == last })
	if !open && last != h.lastTurn+1 {
		return nil, nil
	}
	recorded, err := h.Log.Latest(event.GenerationRecorded)
	r, _ := h.generations.Get(last) // a damaged one is reported when it is needed
	if err != nil || r == nil || recorded.Turn == last || open != (r.Kind == api.KindTurn) {
		return nil, err
	}
	return []*generation.Record{r}, nil
}

func cutOffReversal(r *generation.Record) []event.Event {
	if r.Kind == api.KindTurn || r.Reason != generation.Crashed {
		return nil
	}
	text := fmt.Sprintf("Generation %d (%s) may be incomplete, since %s. Ask for it again to finish it; `vibed undo %[1]d` takes it back.",
		r.Number, r.Title, r.Reason)
	return []event.Event{{Type: event.Notice, Session: r.Session, Text: text}}
}

// closeTurn gives every approval its answer, every call and check its result, and the turn its end.
func (h *Hub) closeTurn(queued event.Event) error {
	events, _, err := h.Log.Session(queued.Session, queued.Seq, event.TurnStarted, event.ToolCalled, event.ToolFinished,
		event.ApprovalOpened, event.ApprovalSettled, event.CheckStarted, event.CheckFinished, event.GenerationRecorded)
	if err != nil {
		return err
	}
	closing := closingEvents(slices.DeleteFunc(events, func(e event.Event) bool { return e.Turn != queued.Turn }))
	for i := range closing {
		closing[i].Session, closing[i].Turn = queued.Session, queued.Turn
	}
	return h.Log.Append(closing...)
}

func closingEvents(turn []event.Event) []event.Event {
	var approvals, checks, calls []event.Event
	ended := event.Event{Type: event.TurnEnded, State: event.Failed, Verdict: event.Unchecked, Reason: generation.Crashed + " before the turn started"}
	for _, e := range turn {
		switch e.Type {
		case event.TurnStarted:
			ended.Reason = generation.Crashed + " during the turn"
		case event.ApprovalOpened:
			approvals = append(approvals, event.Event{
				Type: event.ApprovalSettled, Approval: e.Approval, Tool: e.Tool, Kind: e.Kind, Call: e.Call,
				Decision: event.Cancelled, By: "vibed",
			})
		case event.ApprovalSettled:
			approvals = slices.DeleteFunc(approvals, func(open event.Event) bool { return open.Approval == e.Approval })
		case event.ToolCalled:
			calls = append(calls, event.Event{
				Type: event.ToolFinished, Call: e.Call, Tool: e.Tool, Error: true, Loop: event.Loop{Parent: e.Parent},
				Output: "vibed ended unexpectedly during this call; check whether it took effect",
			})
		case event.ToolFinished:
			calls = slices.DeleteFunc(calls, func(open event.Event) bool { return open.Call == e.Call })
		case event.CheckStarted:
			checks = []event.Event{{Type: event.CheckFinished, Verdict: event.Unchecked, Summary: e.Summary, Scope: e.Scope, Reason: generation.Crashed}}
		case event.CheckFinished:
			checks = nil
		case event.GenerationRecorded:
			ended.Unlanded = e.Unlanded
		}
	}
	return slices.Concat(approvals, checks, calls, []event.Event{ended})
}
