package model

import (
	"context"
	"errors"
	"time"
)

// An attempt is one sending of a request: all that a wire format is given.
type attempt struct {
	endpoint endpoint
	model    string
	quirks   quirks
	facts    facts
	request  Request // with its history repaired
	tools    *encodedTools
	listener Listener
	patience time.Duration
	watchdog *time.Timer
	unseen   bool   // the newest images were left out
	binding  uint32 // that its seals need, or 0
}

var errSilence = errors.New("the server is silent")

// allow gives the server so much more time, counted from now, before the attempt's context ends.
func (a *attempt) allow(wait time.Duration) { a.watchdog.Reset(wait) }

func (a *attempt) reasoning(delta string) {
	if l, ok := a.listener.(ReasoningListener); ok && delta != "" {
		l.Reasoning(delta)
	}
}

func (a *attempt) notice(text string) {
	if l, ok := a.listener.(NoticeListener); ok {
		l.Notice(text)
	}
}

// maker names the one model that can read the Message.Extra of this model's replies.
func (a *attempt) maker() string {
	return a.endpoint.provider.name + "/" + a.model + " " + string(a.quirks.wire)
}

// origin names those who can read the Call.Extra of this model's calls.
func (a *attempt) origin() string {
	if p := a.endpoint.provider; p.mixed {
		return p.name + "/" + a.model
	}
	return a.endpoint.provider.name
}

// prepare makes the history fit the model.
func (c *Client) prepare(ctx context.Context, request Request, q quirks, w *withheld, listener Listener) *attempt {
	a := &attempt{endpoint: c.endpoint, model: c.model, quirks: q, request: request, tools: c.tools, listener: listener, patience: c.patience}
	a.facts = c.facts(ctx, q.wire)
	history := repair(request.Messages, q)
	w.unseal(history)
	a.unseen = sift(history, func(image Image) bool { return !a.facts.blind && !w.has(image.Data) })
	if a.facts.dropsCalls {
		history = writeCalls(history)
	}
	if a.facts.dropsTools && len(request.Tools) > 0 {
		a.request.System, a.request.Tools = writeTools(request.System, request.Tools), nil
	}
	if !q.wire.takesImagesInResults() {
		history = moveImages(history)
	}
	if a.request.Messages = history; q.wire == anthropicWire {
		a.binding = bindingOf(a.request)
	}
	return a
}

// try makes the attempt. With an error it returns only the text that had arrived.
func (a *attempt) try(ctx context.Context) (Reply, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	a.watchdog = time.AfterFunc(a.patience, func() { cancel(errSilence) })
	defer a.watchdog.Stop()

	reply, err := a.quirks.wire.send(ctx, a)
	if err != nil {
		if errors.Is(context.Cause(ctx), errSilence) {
			err = &failure{kind: stalled, words: a.patience.String()}
		}
		return Reply{Message: Message{Role: Assistant, Text: reply.Text}}, err
	}
	reply.Role = Assistant
	if reply.Warning == "" {
		reply.Warning = a.droppedPrompt(reply.Usage)
	}
	if reply.Warning == "" && a.unseen {
		reply.Warning = a.model + " cannot be shown an image of this session, and was told that it is left out."
	}
	return reply, nil
}

// droppedPrompt returns a warning if the server counted fewer tokens than the request can have had.
// Ollama, and LM Studio in some settings, shorten a prompt to fit the window and report success. The
// wording holds no figure, so that a caller can tell that it has shown it already.
func (a *attempt) droppedPrompt(usage Usage) string {
	const smallestWindow = 2048
	p := a.endpoint.provider
	if p.hosted() || usage.Input == 0 || fewestTokens(a.request) <= max(usage.Input, smallestWindow) {
		return ""
	}
	const symptom = " read only part of the conversation, so the model may have lost its task or its tools. "
	switch {
	case a.quirks.wire == ollamaWire:
		return "Ollama" + symptom + "Raise context_window, or update Ollama, which then reports the overflow."
	case p.name == "ollama":
		return "Ollama" + symptom + "Raise its context window: restart it with OLLAMA_CONTEXT_LENGTH=32768."
	case p.name == custom:
		return "The server" + symptom + "Raise its context window; if it is Ollama, restart it with OLLAMA_CONTEXT_LENGTH=32768."
	default:
		return p.title + symptom + "Load the model with a larger context window."
	}
}

// fewestTokens is a low estimate: a token seldom spans a space, or more than six other bytes on
// average. Reasoning is not counted, since chat templates leave it out.
func fewestTokens(request Request) int {
	words, size := 0, 0
	count := func(text string) {
		inWord := false
		for i := range len(text) {
			letter := text[i] > ' '
			if letter {
				size++
				if !inWord {
					words++
				}
			}
			inWord = letter
		}
	}
	count(request.System)
	for _, tool := range request.Tools {
		count(tool.Description)
	}
	for _, m := range request.Messages {
		count(m.Text)
		for _, call := range m.Calls {
			count(call.Arguments)
		}
	}
	return max(words*9/10, size/6)
}
