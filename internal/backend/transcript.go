package backend

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/coder/acp-go-sdk"

	"vibed/internal/event"
	"vibed/internal/model"
	"vibed/internal/printable"
)

// A transcript records an agent's updates as the steps that a model would have taken: words, then calls,
// then a result for each. So the history stays valid for any provider. Words that come while a call is open
// wait for the next step.
type transcript struct {
	record   func(...event.Event)
	site     site
	turn     int
	maxSteps int
	fail     func(error)
	idle     chan struct{} // signalled when the last open call ends

	mu       sync.Mutex // held while recording, which keeps the events in order
	session  acp.SessionId
	live     bool // a prompt is being answered; what comes otherwise is a replay
	steps    int
	calling  bool // the step's words are over
	words    stream
	thoughts stream
	timer    *time.Timer // runs while further words have to wait
	calls    map[acp.ToolCallId]*call
	open     []*call
	numbered int
}

// A stream is text that is passed on in pieces.
type stream struct {
	strings.Builder
	sent int
}

const (
	deltaInterval = 8 * time.Millisecond
	maxWords      = 32 << 20
	maxCalls      = 10_000
)

// begin is called once the session has started a step.
func (t *transcript) begin(session acp.SessionId) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.session, t.live, t.calling, t.calls = session, true, false, map[acp.ToolCallId]*call{}
	t.countStep()
}

func (t *transcript) countStep() {
	if t.steps++; t.steps > t.maxSteps {
		t.fail(fmt.Errorf("was stopped, since %w", event.StepLimitError(t.maxSteps)))
	}
}

// end gives each open call a result, and keeps the last words.
func (t *transcript) end(usage model.Usage) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, c := range slices.Clone(t.open) {
		t.finish(c, event.Event{Type: event.ToolFinished, Call: c.id, Tool: c.tool(), Error: true, Output: "The call did not finish."})
	}
	if t.calling && (t.words.Len()+t.thoughts.Len() > 0 || usage != model.Usage{}) {
		t.record(event.Event{Type: event.StepStarted})
		t.calling = false
	}
	if !t.calling {
		t.endWords(usage)
	}
	t.live = false
}

func (t *transcript) busy() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.open) > 0
}

func (t *transcript) update(n acp.SessionNotification) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch u := n.Update; {
	case !t.live || n.SessionId != t.session:
	case u.AgentMessageChunk != nil:
		t.hear(&t.words, u.AgentMessageChunk.Content)
	case u.AgentThoughtChunk != nil:
		t.hear(&t.thoughts, u.AgentThoughtChunk.Content)
	case u.ToolCall != nil:
		c, s := t.call(u.ToolCall.ToolCallId), u.ToolCall
		c.ToolCall = acp.ToolCall{
			Title: s.Title, Name: s.Name, Kind: s.Kind, Status: s.Status, Content: s.Content, Locations: s.Locations, RawInput: s.RawInput, RawOutput: s.RawOutput,
		}
		t.advance(c)
	case u.ToolCallUpdate != nil:
		c, s := t.call(u.ToolCallUpdate.ToolCallId), u.ToolCallUpdate
		c.merge(acp.ToolCallUpdate{
			Title: s.Title, Name: s.Name, Kind: s.Kind, Status: s.Status, Content: s.Content, Locations: s.Locations, RawInput: s.RawInput, RawOutput: s.RawOutput,
		})
		t.advance(c)
	case u.Plan != nil:
		t.record(planned(u.Plan.Entries))
	}
}

func (t *transcript) hear(s *stream, content acp.ContentBlock) {
	if content.Text == nil || content.Text.Text == "" {
		return
	}
	if s.Len()+len(content.Text.Text) > maxWords {
		t.fail(errors.New("said more than 32 MiB in one reply"))
		return
	}
	s.WriteString(content.Text.Text)
	if t.nextStep(); t.timer == nil {
		t.flush()
	}
}

// nextStep starts one if the last is over.
func (t *transcript) nextStep() {
	if t.calling && len(t.open) == 0 {
		t.calling = false
		t.record(event.Event{Type: event.StepStarted})
		t.countStep()
	}
}

// flush records what is new, at most once in deltaInterval.
func (t *transcript) flush() {
	if t.timer = nil; t.calling || !t.live {
		return
	}
	if events := t.deltas(); events != nil {
		t.record(events...)
		t.timer = time.AfterFunc(deltaInterval, func() {
			t.mu.Lock()
			defer t.mu.Unlock()
			t.flush()
		})
	}
}

func (t *transcript) deltas() (events []event.Event) {
	take := func(kind event.Type, s *stream) {
		if s.sent < s.Len() {
			events, s.sent = append(events, event.Event{Type: kind, Text: s.String()[s.sent:]}), s.Len()
		}
	}
	take(event.ReasoningDelta, &t.thoughts)
	take(event.TextDelta, &t.words)
	return events
}

func (t *transcript) endWords(usage model.Usage) {
	events := t.deltas()
	if text := t.site.outward(t.words.String()); strings.TrimSpace(text) != "" {
		events = append(events, event.Event{Type: event.Message, Role: event.Assistant, Text: text, Author: "vibed"})
	}
	t.record(append(events, event.Event{Type: event.StepFinished, Reasoning: t.thoughts.String(), Usage: usage})...)
	t.words, t.thoughts, t.calling = stream{}, stream{}, true
}

func (t *transcript) call(id acp.ToolCallId) *call {
	if t.calls[id] == nil {
		if t.calls[id] = (&call{site: t.site}); len(t.calls) > maxCalls {
			t.fail(fmt.Errorf("made more than %d calls for one message", maxCalls))
		}
	}
	return t.calls[id]
}

// advance holds a call back while it is only a name, as it is until the model has written its arguments.
func (t *transcript) advance(c *call) {
	over := c.Status == acp.ToolCallStatusCompleted || c.Status == acp.ToolCallStatusFailed
	if over || c.Status == acp.ToolCallStatusInProgress || len(c.input()) > 0 {
		t.announce(c)
	}
	if over {
		t.finish(c, c.finished())
	}
}

func (t *transcript) announce(c *call) {
	if c.id != "" {
		return
	}
	if t.nextStep(); !t.calling {
		t.endWords(model.Usage{})
	}
	t.numbered++
	c.id, t.open = fmt.Sprintf("agent_%d_%d", t.turn, t.numbered), append(t.open, c)
	t.record(c.called())
}

func (t *transcript) finish(c *call, result event.Event) {
	if !slices.Contains(t.open, c) {
		c.ToolCall = acp.ToolCall{}
		return
	}
	t.record(result)
	c.ToolCall, t.open = acp.ToolCall{}, slices.DeleteFunc(t.open, func(other *call) bool { return other == c })
	if len(t.open) == 0 {
		select {
		case t.idle <- struct{}{}:
		default:
		}
	}
}

// asked returns the call that a request for permission is about, and a copy of how it stands. A call that
// has ended is taken for a new one, so that what is judged is what is shown.
func (t *transcript) asked(u acp.ToolCallUpdate) (c *call, now call) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.live {
		return nil, call{}
	}
	if c = t.call(u.ToolCallId); c.id != "" && !slices.Contains(t.open, c) {
		*c = call{site: t.site}
	}
	c.merge(u)
	t.announce(c)
	now = *c
	now.Content = slices.Clone(c.Content)
	return c, now
}

// refused ends a call with why it may not run. What the agent makes of that is not recorded.
func (t *transcript) refused(c *call, result event.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	result.Type, result.Call, result.Tool, result.Error = event.ToolFinished, c.id, c.tool(), true
	t.finish(c, result)
}

func planned(entries []acp.PlanEntry) event.Event {
	e := event.Event{Type: event.TodoChanged}
	for _, entry := range entries[:min(len(entries), 100)] {
		e.Todos = append(e.Todos, event.Todo{Text: printable.Cut(entry.Content, 500), Status: string(entry.Status)})
	}
	return e
}
