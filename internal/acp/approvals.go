package acp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"vibed/internal/api"
	"vibed/internal/event"
	"vibed/internal/pause"
	"vibed/internal/printable"
)

// An approval is one that is open. The project's mutex guards all but the event.
type approval struct {
	event.Event
	session *session // where it was asked, or nil
	card    sdk.ToolCallId
	ownCard bool // not that of a tool call
	cancel  context.CancelFunc
}

// offer asks the approvals that have a place and were not asked yet. One of a session that the editor
// has not opened goes to a thread whose prompt waits behind it. It is called with the mutex held.
func (p *project) offer() {
	for _, a := range p.approvals {
		s := p.sessions[a.Session]
		for _, other := range p.sessions {
			if s == nil && other.awaited != nil {
				s = other
			}
		}
		if a.session == nil && s != nil && (s.introduced || s.awaited != nil) {
			s.ask(a)
		}
	}
}

func (s *session) ask(a *approval) {
	title := printable.Line(a.Summary)
	if a.Session != string(s.id) {
		title = fmt.Sprintf("Turn %d, of another session: %s", a.Turn, title)
	}
	c := s.cards[a.Call]
	// A host or a save is asked for on a call's behalf, and is not that call.
	if a.ownCard = c == nil || a.Call == "" || a.Session != string(s.id) || a.Kind == event.Network || a.Kind == event.Save; a.ownCard {
		c = s.newCard(a.Event, title)
	}
	ctx, cancel := context.WithCancel(s.life)
	a.session, a.card, a.cancel = s, c.id, cancel
	if a.Kind == event.Question && s.takesForms() {
		s.server.background(func() { s.elicit(ctx, a, c.id) })
		return
	}
	call := s.subject(a, cmp.Or(a.Path, c.path))
	call.ToolCallId, call.Title = c.id, sdk.PatchSet(title)
	s.server.background(func() { s.permit(ctx, a, call) })
}

// subject is what a person is to judge.
func (s *session) subject(a *approval, path string) sdk.ToolCallUpdate {
	call := sdk.ToolCallUpdate{Kind: sdk.PatchSet(kindOf(a.Tool))}
	content, locations := s.diff(path, a.Diff)
	switch {
	case len(content) > 0:
		call.Locations = sdk.PatchSet(locations)
	case a.Kind == event.Plan:
		content = append(content, sdk.ToolContent(sdk.TextBlock(printable.Text(a.Text))))
	case a.Kind == event.Question:
		content = append(content, prose(a.Summary))
	default:
		content = code(a.Summary) // a title may be cut, or taken for Markdown
	}
	if a.Reason != "" {
		content = append(content, prose(a.Reason))
	}
	call.Content = sdk.PatchSet(content)
	return call
}

func (a *approval) choices() []choice {
	if a.Kind == event.Question || a.Kind == event.Plan {
		return a.wordChoices()
	}
	plain := func(answer event.Answer, name string, kind sdk.PermissionOptionKind) choice {
		return newChoice(string(answer), name, kind, answer, "")
	}
	return slices.DeleteFunc([]choice{
		plain(event.Allow, "Allow", sdk.PermissionOptionKindAllowOnce),
		plain(event.AllowRule, "Always allow "+a.Rule, sdk.PermissionOptionKindAllowAlways),
		plain(event.AllowTool, "Allow "+a.Tool+" for this session", sdk.PermissionOptionKindAllowAlways),
		plain(event.Deny, "Deny", sdk.PermissionOptionKindRejectOnce),
	}, func(c choice) bool { return !slices.Contains(a.Answers, c.decision) })
}

// permit takes the person's choice to the daemon. Anything but one of the options is no answer.
func (s *session) permit(ctx context.Context, a *approval, call sdk.ToolCallUpdate) {
	request, choices := sdk.RequestPermissionRequest{SessionId: s.id, ToolCall: call}, a.choices()
	for _, c := range choices {
		request.Options = append(request.Options, c.PermissionOption)
	}
	response, err := s.server.conn.RequestPermission(ctx, request)
	for _, c := range choices {
		if chosen := response.Outcome.Selected; err == nil && chosen != nil && chosen.OptionId == c.OptionId {
			s.answer(ctx, a, c.decision, c.reason)
			return
		}
	}
	s.unanswered(ctx, a, notAnswered)
}

func (s *session) answer(ctx context.Context, a *approval, decision event.Answer, reason string) {
	c := s.link.Attached()
	if c == nil {
		return // the approval ended with its daemon
	}
	if _, err := c.Answer(s.life, api.Answer{Approval: a.Approval, Decision: decision, Reason: reason}); err != nil {
		s.unanswered(ctx, a, fmt.Sprintf("The answer was not taken (%v)", err))
	}
}

const (
	notAnswered = "It was not answered here"
	// cancelLag is for an editor that closes its requests just before it cancels the prompt.
	cancelLag = 250 * time.Millisecond
)

// unanswered says why the turn stands still, unless it is being stopped.
func (s *session) unanswered(ctx context.Context, a *approval, why string) {
	_ = pause.For(ctx, cancelLag) // its end is looked at below
	s.mu.Lock()
	defer s.mu.Unlock()
	if ctx.Err() == nil && (s.awaited == nil || s.awaited.prompt.Err() == nil) {
		s.notice(sdk.NoticeSeverityWarning, fmt.Sprintf("Still waiting for approval: %s. %s; answer it in another view, or stop the turn.", printable.Line(a.Summary), why))
	}
}

// withdraw takes the question back. The card's new status does that in editors that ignore a request's cancellation.
func (a *approval) withdraw(settled event.Event) {
	s := a.session
	if s == nil {
		return
	}
	a.cancel()
	a.session = nil
	update := []sdk.ToolCallUpdateOpt{statusOf(settled.Decision.Allows())}
	if settled.Decision.Allows() && !a.ownCard {
		update[0] = sdk.WithUpdateStatus(sdk.ToolCallStatusInProgress)
	}
	s.send(sdk.UpdateToolCall(a.card, update...))
	if settled.By != "" && settled.By != s.editor.name && settled.Decision != event.Cancelled {
		verb := "Denied"
		if settled.Decision.Allows() {
			verb = "Allowed"
		}
		s.notice(sdk.NoticeSeverityInfo, fmt.Sprintf("%s by %s: %s", verb, settled.By, printable.Line(a.Summary)))
	}
}
