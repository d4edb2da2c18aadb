package agent

import (
	"context"
	"errors"
	"slices"
	"strings"

	"vibed/internal/event"
	"vibed/internal/model"
)

// An answer is a reply, and what is wrong with it if anything is.
type answer struct {
	model.Reply
	slip *slip
}

// maxBrokenOff is how many bytes the session keeps of a reply that broke off, as one does at its limit.
const maxBrokenOff = 256 << 10

// ask gets one reply and records its text. The text of a reply that broke off is kept too, since the
// user has read it. An overflow leaves the step open, for another try.
func (t Turn) ask(ctx context.Context, r *room, request model.Request) (answer, error) {
	reply, endless, err := t.listen(ctx, request, t.Session)
	var slip *slip
	switch {
	case errors.Is(err, model.ErrOverflow):
		if reply.Text != "" || reply.Reasoning != "" {
			t.Session.Record(event.Event{Type: event.StepRetried, Reason: err.Error()})
		}
		return answer{}, err
	case err != nil:
		reply.Text, reply.Reasoning = shorten(reply.Text, maxBrokenOff), shorten(reply.Reasoning, maxBrokenOff)
	case endless:
		// A model that is shown its repetition takes it up again.
		reply.Text, reply.Reasoning, reply.Extra, slip = shorten(reply.Text, 500), "", nil, endlessSlip()
	case recoverCalls(&reply, request):
		slip = brokenSlip()
	case blank(reply.Text) && len(reply.Calls) == 0:
		slip = blankSlip()
	}
	var events []event.Event
	if !blank(reply.Text) {
		events = append(events, event.Event{Type: event.Message, Role: event.Assistant, Text: reply.Text, Author: "vibed"})
	}
	events = append(events, r.finished(reply))
	if reply.Cut {
		events = append(events, event.Event{Type: event.Notice, Text: "The reply was cut off at the model's output limit."})
	}
	t.Session.Record(events...)
	return answer{reply, slip}, err
}

func (r *room) finished(reply model.Reply) event.Event {
	filled := reply.Usage.Input + reply.Usage.Output
	if reply.Usage.Input == 0 {
		filled = r.filled + int(float64(weigh([]model.Message{reply.Message}).text)/r.density)
	}
	return event.Event{
		Type: event.StepFinished, Reasoning: reply.Reasoning, Extra: reply.Extra, Usage: reply.Usage,
		Loop: event.Loop{Filled: filled, Window: r.known},
	}
}

// listen records a reply as it arrives, and breaks it off if it repeats itself without end.
func (t Turn) listen(ctx context.Context, request model.Request, to recorder) (reply model.Reply, endless bool, err error) {
	replying, stop := context.WithCancel(ctx)
	defer stop()
	heard := &deltas{to: to, stop: stop}
	reply, err = t.Model.Reply(replying, request, heard)
	heard.close()
	if err != nil && replying.Err() != nil && ctx.Err() == nil {
		return reply, true, nil
	}
	return reply, reply.Cut && len(reply.Calls) == 0 && (repeats(reply.Text, cutBytes) || repeats(reply.Reasoning, cutBytes)), err
}

type recorder interface{ Record(events ...event.Event) }

// unheard is the recorder of a reply that is not for the user, who only learns why it is slow.
type unheard struct{ recorder }

func (u unheard) Record(events ...event.Event) {
	events = slices.DeleteFunc(events, func(e event.Event) bool { return e.Type == event.TextDelta || e.Type == event.ReasoningDelta })
	if len(events) > 0 {
		u.recorder.Record(events...)
	}
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }
