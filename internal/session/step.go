package session

import (
	"vibed/internal/event"
	"vibed/internal/model"
	"vibed/internal/output"
)

// Step implements [agent.Session].
func (t *turn) Step() ([]model.Message, error) {
	h := t.hub
	t.hooksBetweenSteps()
	if t.flowed = false; t.broken != nil {
		return nil, t.broken
	}
	if err := t.checkBudget(); err != nil {
		return nil, err
	}
	h.mu.Lock()
	t.unread, t.refusedCaveat, t.saveRefusal, t.said, t.thought = false, false, nil, mask{}, mask{}
	err := h.append(t.stamp(event.Event{Type: event.StepStarted})...)
	h.mu.Unlock()
	if err != nil {
		return nil, err
	}
	return t.catchUp()
}

// catchUp folds the session's new events into its history. The first time, it starts at the last compaction.
func (t *turn) catchUp() (_ []model.Message, err error) {
	h, s := t.hub, t.session
	var waiting []event.Event
	cursor, read := s.cursor, h.Log.Session
	if cursor == 0 {
		read = h.threadEvents
		if waiting, cursor, err = h.Log.Resume(s.id); err != nil {
			return nil, err
		}
	}
	events, cursor, err := read(s.id, cursor, s.history.Types()...)
	if err != nil {
		return nil, err
	}
	for _, e := range append(waiting, events...) {
		if e.Parent == "" {
			h.loadImages(e)
		}
		s.history.Add(e)
	}
	s.cursor = cursor
	return s.history.Messages(), nil
}

// clip hides the keys first, since the whole text goes to a file.
func (t *turn) clip(text string, limit int) string {
	return output.ClipTo(t.setup.secrets.scrub(text), t.hub.Folders.Output(), limit)
}

// Record implements [agent.Session]. What cannot be recorded must not go on.
func (t *turn) Record(events ...event.Event) {
	t.guard(events)
	for i, e := range events {
		t.digest(&events[i])
		if e.Type == event.TextDelta {
			t.said.secrets = t.setup.secrets
			events[i].Text = t.said.next(e.Text)
		}
	}
	for i, e := range t.stamp(events...) {
		if e.Type == event.Message {
			t.note = e.Text
		}
		if e.Type == event.Compacted {
			events[i].Text += t.todoReminder()
		}
		if e.Type == event.ToolFinished {
			events[i].Output = output.Clip(e.Output, t.hub.Folders.Output())
		}
	}
	if err := t.hub.append(events...); err != nil {
		t.cancel(err)
	}
}

// digest does what an event of the loop needs before it is stored.
func (t *turn) digest(e *event.Event) {
	for _, images := range imagesOf(*e) {
		if err := t.hub.storeImages(images); err != nil {
			e.Images, e.Output = nil, e.Output+"\n[An image is left out, since it could not be stored: "+err.Error()+"]"
		}
	}
	// It is signed, so it cannot be changed, only left out.
	if extra := string(e.Extra); t.setup.secrets.scrub(extra) != extra {
		e.Extra = nil
	}
	switch e.Type {
	case event.ReasoningDelta:
		t.thought.secrets = t.setup.secrets
		e.Text = t.thought.next(e.Text)
	case event.StepRetried:
		if e.Parent == "" {
			t.said, t.thought = mask{}, mask{}
		}
	case event.StepFinished:
		if t.spend(*e); e.Parent != "" {
			e.Filled = 0 // views would take it for the turn's window
		}
	case event.Compacted:
		if t.spend(*e); e.Parent == "" {
			t.session.seen.Forget()
			t.session.given.forget()
		}
	}
}

// stamp makes events this turn's, with no key in them.
func (t *turn) stamp(events ...event.Event) []event.Event {
	for i := range events {
		events[i].Session, events[i].Turn = t.session.id, t.number
		t.setup.secrets.scrubEvent(&events[i])
		t.markSecret(&events[i])
	}
	return events
}

// End implements [agent.Session].
func (t *turn) End() bool {
	t.hub.mu.Lock()
	defer t.hub.mu.Unlock()
	t.ending = t.ending || !t.unread
	return !t.unread
}
