package agent

import (
	"encoding/json"
	"slices"
	"strings"

	"vibed/internal/event"
	"vibed/internal/model"
)

// A History is a session's events as the model is shown them. It is made from the log alone, so it
// is the same after a restart, and between compactions it only grows, so that providers' caches hit.
// The zero value is an empty history.
type History struct {
	messages []model.Message
	unread   map[int][]model.Message // users' messages by turn, until a step reads them
	running  int                     // the turn that has started and not ended
	reply    int                     // one more than the index of this step's reply, or 0
	thought  model.Message           // this step's reasoning and extra
	tokens   int                     // that the provider counted in the latest request
	counted  int                     // messages of that request
	asked    int                     // messages of this step's request
	told     string                  // in the user's name, until a message carries it
	own      string                  // what vibed says in its own, until the next step
	stopped  bool                    // the last turn was interrupted
}

// ownWords starts what vibed says in the user's role, so that a compaction does not keep it as theirs.
const ownWords = "[vibed] "

// Types lists the events that [History.Add] needs.
func (*History) Types() []event.Type {
	return []event.Type{
		event.TurnStarted, event.TurnEnded, event.Message, event.StepStarted, event.StepFinished,
		event.ToolCalled, event.ToolFinished, event.ModelTold, event.CheckRepair, event.Compacted,
	}
}

// Messages returns the history so far.
func (h *History) Messages() []model.Message { return slices.Clone(h.messages) }

// Reported returns the tokens that the provider last counted in a request, or 0, and how many of the
// messages that request held.
func (h *History) Reported() (tokens, messages int) { return h.tokens, h.counted }

// Add takes the session's next event. One with a parent is somebody else's, and is left out.
func (h *History) Add(e event.Event) {
	if e.Parent != "" {
		return
	}
	switch e.Type {
	case event.TurnStarted:
		h.running = e.Turn
	case event.StepStarted:
		h.read(e.Turn)
		h.tell(&h.told)
		h.reply, h.thought, h.asked = 0, model.Message{}, len(h.messages)
	case event.Compacted:
		h.messages, h.running, h.stopped = compacted(e), e.Turn, false
		h.reply, h.tokens, h.counted, h.asked = 0, 0, 0, len(h.messages)
	case event.Message, event.CheckRepair:
		h.addMessage(e)
	case event.ModelTold:
		if strings.HasPrefix(e.Text, ownWords) {
			h.own += e.Text + "\n\n"
		} else {
			h.told += e.Text + "\n\n"
		}
	case event.StepFinished:
		h.finishStep(e)
	case event.ToolCalled:
		h.addCall(e)
	case event.ToolFinished:
		for i := h.reply; i < len(h.messages); i++ {
			if h.messages[i].CallID == e.Call {
				m := &h.messages[i]
				m.Text, m.Failed, m.Images = e.Output, e.Error, shown(e.Images)
			}
		}
	case event.TurnEnded:
		// What was said to a turn that broke off is kept. A turn that never started was withdrawn.
		if h.running == e.Turn {
			h.read(e.Turn)
			h.running, h.stopped = 0, e.State == event.Interrupted
		}
		delete(h.unread, e.Turn)
	}
}

func (h *History) addMessage(e event.Event) {
	if e.Role == event.Assistant {
		h.thisReply().Text = e.Text
		return
	}
	if h.unread == nil {
		h.unread = map[int][]model.Message{}
	}
	text := withContext(withShowing(e.Text, e.Showing), e.Context)
	for _, image := range e.Images {
		if image.Data == nil {
			text += "\n[An image was here, and its file is gone.]"
		}
	}
	message := model.Message{Role: model.User, Text: text, Images: shown(e.Images), Failed: e.Type == event.CheckRepair}
	h.unread[e.Turn] = append(h.unread[e.Turn], message)
}

func shown(images []event.Image) (loaded []model.Image) {
	for _, image := range images {
		if image.Data != nil {
			loaded = append(loaded, model.Image{MediaType: image.Type, Data: image.Data})
		}
	}
	return loaded
}

func (h *History) finishStep(e event.Event) {
	h.thought = model.Message{Reasoning: e.Reasoning, Extra: e.Extra}
	if h.reply > 0 {
		h.thisReply().Reasoning, h.thisReply().Extra = e.Reasoning, e.Extra
	}
	if e.Usage.Input > 0 {
		h.tokens, h.counted = e.Usage.Input, h.asked
	}
}

// tell gives what no message of the user has carried a message of its own.
func (h *History) tell(text *string) {
	if *text != "" {
		h.messages = append(h.messages, model.Message{Role: model.User, Text: strings.TrimSpace(*text)})
		*text = ""
	}
}

// addCall holds a place for the result, so that results keep the order of their calls and none is
// missing, whenever they finish.
func (h *History) addCall(e event.Event) {
	arguments := string(e.Arguments)
	_ = json.Unmarshal(e.Arguments, &arguments) // succeeds only for what was stored as a string
	reply := h.thisReply()
	reply.Calls = append(reply.Calls, model.Call{ID: e.Call, Name: e.Tool, Arguments: arguments, Extra: e.Extra})
	h.messages = append(h.messages, model.Message{Role: model.Result, CallID: e.Call, Text: "The call did not finish."})
}

func (h *History) thisReply() *model.Message {
	if h.reply == 0 {
		h.messages = append(h.messages, model.Message{Role: model.Assistant, Reasoning: h.thought.Reasoning, Extra: h.thought.Extra})
		h.reply = len(h.messages)
	}
	return &h.messages[h.reply-1]
}

func (h *History) read(turn int) {
	h.tell(&h.own) // apart, so that neither passes for the other's words
	for _, message := range h.unread[turn] {
		message.Text, h.told = h.told+message.Text, ""
		if h.stopped {
			message.Text, h.stopped = "(I stopped your last turn.)\n\n"+message.Text, false
		}
		h.messages = append(h.messages, message)
	}
	delete(h.unread, turn)
}
