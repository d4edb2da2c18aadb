package session

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"vibed/internal/api"
	"vibed/internal/config"
	"vibed/internal/event"
	"vibed/internal/printable"
	"vibed/policy"
)

// An approval is a question of the running turn.
type approval struct {
	turn   *turn
	opened event.Event
	// judge, if set, says whether the question is still needed under a wider grant.
	judge func(grants) judgement

	done    chan struct{}
	settled event.Event // set before done is closed
}

// open asks questions together. Those of a turn that is being stopped are cancelled at once.
func (t *turn) open(approvals ...*approval) {
	if len(approvals) == 0 {
		return
	}
	h := t.hub
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.runs(t) { // a background job may ask as its turn ends
		for _, a := range approvals {
			a.settled, a.done = event.Event{Decision: event.Cancelled, By: "vibed"}, make(chan struct{})
			close(a.done)
		}
		return
	}
	events := make([]event.Event, len(approvals))
	for i, a := range approvals {
		t.asked++
		a.opened.Type, a.opened.Approval = event.ApprovalOpened, fmt.Sprintf("%d-%d", t.number, t.asked)
		a.turn, a.opened, a.done = t, t.stamp(a.opened)[0], make(chan struct{})
		events[i] = a.opened
	}
	h.approvals = append(h.approvals, approvals...)
	if err := h.append(events...); err != nil || t.ctx.Err() != nil {
		h.cancelApprovals()
	}
}

// settle is called with the mutex held. It does nothing to an approval that has its answer.
func (h *Hub) settle(a *approval, decision event.Answer, by, reason string) {
	i := slices.Index(h.approvals, a)
	if i < 0 {
		return
	}
	h.approvals = slices.Delete(h.approvals, i, i+1)
	a.settled = a.turn.stamp(event.Event{
		Type: event.ApprovalSettled, Approval: a.opened.Approval, Tool: a.opened.Tool, Kind: a.opened.Kind,
		Call: a.opened.Call, Sandbox: a.opened.Sandbox, Decision: decision, By: by, Reason: reason,
	})[0]
	if h.append(a.settled) != nil {
		a.settled.Decision = event.Cancelled // an answer that is not on record allows nothing
	}
	a.turn.session.grant(a.settled)
	close(a.done)
}

func (h *Hub) cancelApprovals() {
	for len(h.approvals) > 0 {
		h.settle(h.approvals[0], event.Cancelled, "vibed", "")
	}
}

// Answer settles an approval, unless another answer came first, and returns the answer that holds.
func (h *Hub) Answer(view View, answer api.Answer) (api.Outcome, error) {
	if !answer.Decision.Allows() && answer.Decision != event.Deny {
		return api.Outcome{}, api.Invalid.Errorf("the decision %q is not one of allow, deny, allow_rule, allow_tool",
			printable.Cut(string(answer.Decision), 40))
	}
	if len(answer.Reason) > api.MaxMessage {
		return api.Outcome{}, api.TooLarge.Errorf("the reason is longer than the limit of 1 MiB")
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	i := slices.IndexFunc(h.approvals, func(a *approval) bool { return a.opened.Approval == answer.Approval })
	if i < 0 {
		return h.pastAnswer(answer.Approval)
	}
	a, by := h.approvals[i], view.As(answer.Author).Name
	if a.opened.Kind == event.Save && answer.Decision.Allows() {
		return api.Outcome{}, api.Invalid.Errorf("%s in your editor to go on; vibed never saves for you", a.opened.Summary)
	}
	if answer.Decision.Allows() && !slices.Contains(a.opened.Answers, answer.Decision) {
		answer.Decision = event.Allow // nothing is granted beyond what the question showed
	}
	if answer.Decision == event.Deny && a.opened.Kind == event.Host {
		a.turn.refusedCaveat = true
	}
	if answer.Decision == event.AllowRule {
		if err := h.remember(a); err != nil {
			return api.Outcome{}, fmt.Errorf("remember the rule: %w", err)
		}
	}
	h.settle(a, answer.Decision, by, answer.Reason)
	if answer.Decision.Allows() && (answer.Decision != event.Allow || a.opened.Kind == event.Host) {
		h.settleCovered(answer.Decision, by)
	}
	return api.Outcome{Decision: a.settled.Decision, By: by}, nil
}

func (h *Hub) remember(a *approval) error {
	if a.opened.Kind == event.Network {
		return config.RememberHost(h.Folders, a.opened.Rule)
	}
	if err := config.Remember(h.Folders, a.opened.Rule); err != nil {
		return err
	}
	rules := &a.turn.policy.Rules
	rules.Allow = append(slices.Clip(rules.Allow), a.opened.Rule)
	return nil
}

// settleCovered answers the questions that a wider grant has made needless.
func (h *Hub) settleCovered(decision event.Answer, by string) {
	for _, a := range slices.Clone(h.approvals) {
		if a.judge != nil && a.judge(a.turn.grantsLocked(a.opened.Tool)).Decision == policy.Allowed {
			// Only a grant that was given for this tool may be recorded under it.
			if decision == event.AllowTool && !a.turn.session.allowedTools[a.opened.Tool] {
				h.settle(a, event.Allow, by, "")
			} else {
				h.settle(a, decision, by, "")
			}
		}
	}
}

func (h *Hub) pastAnswer(id string) (api.Outcome, error) {
	number, _, _ := strings.Cut(id, "-")
	turn, _ := strconv.Atoi(number)
	settled, err := h.Log.Settled(turn, id)
	if err == nil && settled.Seq == 0 {
		err = api.NotFound.Errorf("there is no approval %q", printable.Cut(id, 40))
	}
	return api.Outcome{Decision: settled.Decision, By: settled.By, Late: true}, err
}
