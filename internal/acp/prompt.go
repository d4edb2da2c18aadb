package acp

import (
	"context"
	"errors"
	"fmt"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"vibed/internal/api"
	"vibed/internal/client"
	"vibed/internal/event"
	"vibed/internal/model"
)

// An awaited is the turn whose end answers the editor's prompt. The project's mutex guards it.
type awaited struct {
	api.Receipt
	client  *client.Client
	prompt  context.Context
	echoed  bool // the prompt's own event has come
	stopped bool // by this editor
	planned bool // its plan was accepted
	usage   model.Usage
	ended   chan event.Event
}

// Prompt starts a turn, or steers one that another view has running in the session, and returns at its end.
// The library ends ctx at session/cancel, at the session's next prompt, and when the editor leaves.
func (s *server) Prompt(ctx context.Context, r sdk.PromptRequest) (response sdk.PromptResponse, err error) {
	defer answered(&err)
	open, err := s.session(r.SessionId)
	if err != nil {
		return response, err
	}
	open.prompting.Lock()
	defer open.prompting.Unlock()
	if response, err = open.prompt(ctx, r.Prompt); ctx.Err() != nil {
		response.StopReason, err = sdk.StopReasonCancelled, nil
	}
	return response, err
}

func (s *session) prompt(ctx context.Context, blocks []sdk.ContentBlock) (response sdk.PromptResponse, err error) {
	message, mentioned, err := s.compose(blocks)
	if err != nil {
		return response, err
	}
	c, err := s.ready(ctx)
	if err != nil || ctx.Err() != nil {
		return response, err
	}
	s.buffers.through(s.id)
	s.buffers.watch(mentioned)
	if command, argument, found := commandIn(message.Text); found {
		return sdk.PromptResponse{StopReason: sdk.StopReasonEndTurn}, s.run(ctx, c, command, argument)
	}
	w, err := s.start(ctx, c, message)
	if err != nil {
		return response, err
	}
	for cancelled := ctx.Done(); ; {
		select {
		case ended := <-w.ended:
			s.offerCustom(c)
			return w.response(ended)
		case <-s.life.Done():
			return sdk.PromptResponse{StopReason: sdk.StopReasonCancelled}, nil
		case <-cancelled:
			if cancelled = nil; !s.server.gone() {
				s.stopAwaited()
			}
		}
	}
}

// start is not cut short by a cancellation, which would leave a turn that nobody knows of.
func (s *session) start(prompt context.Context, c *client.Client, message api.Message) (*awaited, error) {
	s.mu.Lock()
	idle := len(s.turns) == 0
	s.mu.Unlock()
	if idle { // the other views follow, unless they are watching a turn
		if _, err := c.Switch(s.life, string(s.id)); err != nil {
			return nil, err
		}
	}
	s.sending.Lock()
	defer s.sending.Unlock()
	receipt, err := c.Send(s.life, message)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sessions[string(s.id)] != s || s.link.Attached() != c {
		return nil, fmt.Errorf("turn %d was started, but the session was closed or the daemon ended meanwhile", receipt.Turn)
	}
	s.awaited = &awaited{Receipt: receipt, client: c, prompt: prompt, ended: make(chan event.Event, 1)}
	if s.last = nobody; receipt.Queued {
		s.notice(sdk.NoticeSeverityInfo, fmt.Sprintf("Turn %d waits for the one that is running.", receipt.Turn))
	}
	s.offer()
	return s.awaited, nil
}

// release answers the prompt, if there is one. It is called with the mutex held.
func (s *session) release(ended event.Event) {
	if s.awaited == nil {
		return
	}
	for _, a := range s.approvals {
		if a.session == s && a.Session != string(s.id) {
			a.withdraw(event.Event{})
		}
	}
	s.awaited.ended <- ended
	s.awaited = nil
	s.offer()
}

// carryOn moves a prompt to the turn that carries out its accepted plan, and reports whether there is one.
func (s *session) carryOn(w *awaited) bool {
	var next api.Turn
	for _, t := range s.turns {
		if w.planned && t.Session == string(s.id) {
			next = t
		}
	}
	if next.Turn != 0 {
		w.Turn, w.planned = next.Turn, false
	}
	return next.Turn != 0
}

func (w *awaited) response(ended event.Event) (sdk.PromptResponse, error) {
	response := sdk.PromptResponse{StopReason: sdk.StopReasonEndTurn}
	if u := w.usage; u.Input+u.Output > 0 {
		response.Usage = &sdk.Usage{ // ACP's total is the sum of the others, so its input leaves out what was cached
			InputTokens: int64(u.Input - u.Cached), CachedReadTokens: new(int64(u.Cached)), OutputTokens: int64(u.Output), TotalTokens: int64(u.Input + u.Output),
		}
	}
	switch {
	case ended.State == event.Interrupted:
		response.StopReason = sdk.StopReasonCancelled
	case ended.Kind == event.OutOfSteps:
		response.StopReason = sdk.StopReasonMaxTurnRequests
	case ended.State == event.Failed:
		return response, errors.New(ended.Reason)
	}
	return response, nil
}

func (s *session) stopAwaited() {
	s.mu.Lock()
	w, turn := s.awaited, 0
	if w != nil {
		w.stopped, turn = true, w.Turn
	}
	s.mu.Unlock()
	if w != nil {
		_, _ = w.client.Interrupt(s.life, api.Target{Turn: turn}) // a lost daemon ends the prompt too
	}
}

// Cancel stops a turn that another view started in the session. A prompt stops its own.
func (s *server) Cancel(_ context.Context, r sdk.CancelNotification) error {
	open, err := s.session(r.SessionId)
	if err != nil || !open.prompting.TryLock() {
		return nil
	}
	defer open.prompting.Unlock()
	open.mu.Lock()
	working := slices.ContainsFunc(open.turns, func(t api.Turn) bool { return t.Session == string(open.id) })
	open.mu.Unlock()
	if c := open.link.Attached(); working && c != nil {
		_, err = c.Interrupt(open.life, api.Target{Session: string(open.id)})
	}
	return err
}
