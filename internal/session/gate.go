package session

import (
	"context"
	"errors"
	"slices"
	"strings"

	"vibed/agent"
	"vibed/internal/event"
	"vibed/policy"
)

// grants is what a tool may do without asking, at one moment.
type grants struct {
	policy  policy.Policy
	caveat  string // about the sandbox, if nobody has agreed to it yet
	refused bool   // somebody has refused to, in this step
}

// A judgement is the policy's ruling, made a question if the command lacks a full sandbox.
type judgement struct {
	policy.Ruling
	host     bool // the question includes the caveat
	onlyHost bool // and nothing else
}

func (t *turn) grants(tool string) grants {
	t.hub.mu.Lock()
	defer t.hub.mu.Unlock()
	return t.grantsLocked(tool)
}

func (t *turn) grantsLocked(tool string) grants {
	g := grants{policy: t.policy}
	if place := t.setup.place; !t.session.accepted[place.name] {
		g.caveat, g.refused = place.caveat, t.refusedCaveat
	}
	if t.session.allowedTools[tool] && g.policy.Mode != policy.Plan {
		g.policy.Mode = policy.Auto
	}
	return g
}

func (g grants) judge(call agent.Call) judgement {
	v := judgement{Ruling: call.Judge(g.policy)}
	switch {
	case !call.Command || v.Decision == policy.Denied:
	case call.Outside && g.policy.Mode == policy.Plan:
		v.Ruling = policy.Ruling{Decision: policy.Denied, Reason: "In plan mode nothing runs outside the sandbox."}
	case call.Outside:
		v.Ruling = policy.Ruling{Decision: policy.Asked, Reason: "It would run outside the sandbox, on this machine with your rights."}
	case g.caveat == "":
	case v.Decision == policy.Allowed && g.refused:
		v.Decision, v.Reason = policy.Denied, "The user did not agree to commands without a full sandbox."
	case v.Decision == policy.Allowed:
		v.Decision, v.Reason, v.Rule, v.host, v.onlyHost = policy.Asked, g.caveat, "", true, true
	default:
		v.Reason, v.host = v.Reason+" "+g.caveat, true
	}
	return v
}

// Admit implements [agent.Session].
func (t *turn) Admit(calls []agent.Call) []agent.Permit {
	permits := make([]agent.Permit, len(calls))
	var questions []*approval
	hostAsked := false
	for i, call := range calls {
		if call.Identify != nil {
			call.Identify(call.ID)
		}
		v := t.grants(call.Tool).judge(call)
		var question *approval
		if v.Decision == policy.Asked && !t.unattended && (!v.onlyHost || !hostAsked) {
			question, hostAsked = t.question(call, v), hostAsked || v.host
		}
		// An edit that builds on an earlier one of the step has no diff to show until that one is made.
		if question != nil && i > 0 && call.Preview != nil && question.opened.Diff == "" {
			question = nil
		}
		if question != nil {
			questions = append(questions, question)
		}
		// A call that waits for another's answer must not run beside it, or it would ask as well.
		permits[i] = agent.Permit{ReadOnly: v.ReadOnly && v.Decision == policy.Allowed, Wait: func(ctx context.Context) (string, error) {
			return t.admit(ctx, call, v, question)
		}}
	}
	t.open(questions...)
	return permits
}

func (t *turn) question(call agent.Call, v judgement) *approval {
	opened := event.Event{
		Call: call.ID, Tool: call.Tool, Summary: call.Summary, Reason: v.Reason, Rule: v.Rule,
		Answers: []event.Answer{event.Deny, event.Allow},
	}
	if v.host {
		opened.Kind, opened.Sandbox = event.Host, t.setup.place.name
	} else if call.Outside {
		opened.Kind = event.Outside
	}
	if v.Rule != "" {
		opened.Answers = append(opened.Answers, event.AllowRule)
	}
	widest := t.grants(call.Tool).policy
	if widest.Mode = policy.Auto; !v.onlyHost && !call.Outside && call.Tool != checkToolName && call.Judge(widest).Decision == policy.Allowed {
		opened.Answers = append(opened.Answers, event.AllowTool)
	}
	if call.Preview != nil {
		opened.Diff = call.Preview(t.ctx)
	}
	return &approval{opened: opened, judge: func(g grants) judgement { return g.judge(call) }}
}

// admit returns once a call may run. It judges the call again last of all, since the step's earlier
// calls may have changed what a path or a command means.
func (t *turn) admit(ctx context.Context, call agent.Call, asked judgement, question *approval) (note string, err error) {
	for ctx.Err() == nil {
		if question != nil {
			if err := t.await(ctx, question); err != nil {
				return "", err
			}
		}
		now := t.grants(call.Tool).judge(call)
		if call.Command && covers(question, asked, call, now) {
			if note, err = t.readyCommand(ctx, call); err != nil {
				return "", err
			}
			now = t.grants(call.Tool).judge(call)
		}
		switch {
		case now.Decision == policy.Denied:
			return "", agent.Denial{Reason: "Denied: " + now.Reason}
		case covers(question, asked, call, now) && (now.Decision == policy.Allowed || t.showed(question, call)):
			return note, nil
		case t.unattended:
			return "", agent.Denial{Reason: "Denied, since nobody is there to approve it. " + now.Reason, Unattended: true}
		}
		asked, question = now, t.question(call, now)
		t.open(question)
	}
	return "", ctx.Err()
}

// covers reports whether a call may run now, given that its question, if it had one, was allowed. A
// person who allowed a command has read all of it; of a path they know only what the reason said.
func covers(question *approval, asked judgement, call agent.Call, now judgement) bool {
	switch {
	case now.Decision != policy.Asked:
		return now.Decision == policy.Allowed
	case question == nil || asked.onlyHost || now.host:
		return false
	}
	return call.Command || now.Reason == asked.Reason
}

// showed reports whether a call would still add and remove the lines that its question showed.
func (t *turn) showed(question *approval, call agent.Call) bool {
	if call.Preview == nil {
		return true
	}
	changes := func(diff string) []string {
		return slices.DeleteFunc(strings.Split(diff, "\n"), func(line string) bool { return line == "" || (line[0] != '+' && line[0] != '-') })
	}
	now := t.setup.secrets.scrub(call.Preview(t.ctx))
	return now == "" || slices.Equal(changes(now), changes(question.opened.Diff)) // with no diff it will fail, and say why
}

func (t *turn) await(ctx context.Context, a *approval) error {
	select {
	case <-a.done:
	case <-ctx.Done():
		return ctx.Err()
	}
	switch reason := strings.TrimSpace(a.settled.Reason); {
	case a.settled.Decision.Allows():
		return nil
	case a.settled.Decision == event.Cancelled:
		return errors.New("not run: the approval was cancelled")
	case reason != "":
		return agent.Denial{Reason: "The user denied this call and said: " + reason}
	}
	return agent.Denial{Reason: "The user denied this call."}
}
