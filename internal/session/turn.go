package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync"

	"vibed/agent"
	"vibed/internal/config"
	"vibed/internal/event"
	"vibed/internal/sandbox"
	"vibed/internal/survey"
	"vibed/internal/workspace"
	"vibed/policy"
)

// A turn is one task, from its place in the queue to its end. It is the [agent.Session] of its loop.
type turn struct {
	hub        *Hub
	session    *session
	view       View
	number     int
	model      string // named by its message
	unattended bool
	waited     bool // in the queue, so its setup may be out of date
	ctx        context.Context
	cancel     context.CancelCauseFunc
	done       func()
	files      *workspace.Files
	box        sandbox.Sandbox
	outside    *outsideCall // set if the turn is one call of an outside model
	recording
	checking
	drafting
	looping
	customising

	// The hub's mutex guards these. The turn's own goroutine changes setup only before the loop starts.
	setup         setup
	policy        policy.Policy
	asked         int    // approvals opened so far
	boxNote       string // for the model, with its next command
	refusedCaveat bool   // in this step
	unread        bool   // a message has come since the step started
	ending        bool   // no message can steer it any more
	endKind       event.Kind

	secretCalls sync.Map // the ids of the calls that name a secrets file

	said mask // of the reply that is arriving

	saving      sync.Mutex // one command at a time waits for the editor
	saveRefusal error      // of this step, so that its other commands do not ask again
}

func (t *turn) run() {
	err := t.work()
	t.conclude()
	t.endGeneration(err)
	t.closeDraft()
	t.releaseLocal()
	t.hub.mu.Lock()
	defer t.hub.mu.Unlock()
	switch {
	case err == nil:
		t.hub.finish(t, event.Completed, "")
	case t.ctx.Err() != nil:
		t.hub.finish(t, t.hub.cutShort(), context.Cause(t.ctx).Error())
	default:
		t.hub.keys.forget()
		if _, is := errors.AsType[event.StepLimitError](err); is {
			t.endKind = event.OutOfSteps
		}
		t.hub.finish(t, event.Failed, err.Error())
	}
}

func (t *turn) work() (err error) {
	defer func() {
		if failure := recover(); failure != nil {
			log.Printf("turn %d: %v\n%s", t.number, failure, debug.Stack())
			err = fmt.Errorf("a bug in vibed ended the turn: %v", failure)
		}
	}()
	h := t.hub
	if t.waited {
		err = t.setUpAgain()
	}
	t.Record(event.Event{Type: event.TurnStarted, Model: t.setup.modelName(), Mode: t.setup.Mode, Sandbox: t.setup.place.name})
	if err != nil {
		return err
	}
	if err := t.askForTrust(); err != nil {
		return err
	}
	t.announce()
	if t.compacts {
		return t.compactNow()
	}
	if err := t.askForPreview(); err != nil {
		return err
	}
	h.AwaitEditors(t.ctx)
	t.files = h.Workspace.Files(t.view.ID)
	if err := t.openDraft(); err != nil {
		return err
	}
	if err := t.beginGeneration(); err != nil {
		return err
	}
	env, leave, err := t.enterSandbox()
	if err != nil {
		return err
	}
	defer leave()
	judge := t.setup.Policy(h.Root, h.Folders, env)
	judge.Disk = survey.New(h.Root, env)
	rules := t.projectRules()
	if t.draft != nil {
		judge.Disk = t.draft.Disk(env)
	}
	h.mu.Lock()
	t.policy = judge
	h.mu.Unlock()
	if err := t.beginHooks(env); err != nil {
		return err
	}
	if t.outside != nil {
		return t.callOutside(env)
	} else if t.setup.agent != nil {
		return t.runAgent(env)
	}
	return t.runLoop(agent.Turn{
		Model: t.setup.client, Tools: t.inDraft(t.tools(env)), Session: t, MaxSteps: t.setup.MaxSteps,
		Reported: t.session.history.Reported, Clip: t.clip,
		System: agent.Prompt{Root: h.Root, Mode: judge.Mode, Facts: []string{t.whereabouts(), t.sandboxBriefing(), t.draftBriefing(), t.planBriefing()}, Rules: rules}.String(),
	}, rules)
}

func (t *turn) setUpAgain() error {
	if t.outside != nil {
		return t.setUpOutsideAgain()
	}
	_, chosen, err := t.hub.chosen(t.session.id)
	if err != nil {
		return err
	}
	chosen.Picked.Model = cmp.Or(t.model, chosen.Picked.Model)
	setup, err := t.hub.setUp(t.ctx, t.view.Launch, chosen)
	if err != nil {
		return err
	}
	t.hub.mu.Lock()
	defer t.hub.mu.Unlock()
	t.setup = setup
	return nil
}

// tell repeats itself to a script with each turn, and says a thing to people once a session.
func (t *turn) tell(kind event.Kind, text string) {
	t.hub.mu.Lock()
	told := t.session.noticed[text] && !t.view.Launch.Script
	t.session.noticed[text] = true
	t.hub.mu.Unlock()
	if text != "" && !told {
		t.Record(event.Event{Type: event.Notice, Kind: kind, Text: text})
	}
}

func (t *turn) announce() {
	if trouble := t.hub.Trouble; trouble != nil {
		t.hub.Trouble = nil
		t.tell("", trouble.Error())
	}
	if t.setup.client != nil {
		t.tell(event.Setup, t.setup.client.Found())
	}
	if place := t.setup.place; t.setup.Sandbox == config.AutoSandbox && place.isolated() {
		t.tell(event.Setup, strings.TrimSpace("Commands run in the "+place.name+" sandbox. "+place.why))
	} else {
		t.tell(event.Setup, place.why)
	}
	for _, warning := range t.setup.Warnings {
		t.tell(event.Setup, warning)
	}
	for _, ignored := range t.setup.Ignored() {
		t.tell(event.Trust, ignored)
	}
}

// whereabouts tells the model what the user's relative paths mean.
func (t *turn) whereabouts() string {
	if dir := t.hub.Workspace.Files("").Name(t.view.Launch.Dir); dir != "." && filepath.IsLocal(dir) {
		return fmt.Sprintf("The user is in its folder %q.", dir)
	}
	return ""
}
