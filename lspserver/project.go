package lspserver

import (
	"fmt"
	"strings"
	"sync"

	"go.lsp.dev/protocol"

	"vibed/internal/api"
	"vibed/internal/client"
	"vibed/internal/event"
)

// A project is one workspace as this editor shows it.
type project struct {
	*server
	root   string
	state  string // its folder
	number int
	link   *client.Link

	// Only the follower touches these.
	unsaid     []string
	unsaidKind protocol.MessageType // the gravest among them
	planner    *location            // where the turn that last proposed a plan was started, if it was here

	// sending is held from a message's sending until mine has its turn, so that the turn's first
	// event, which may come sooner, can wait for that.
	sending sync.Mutex
	listing sync.Mutex // held while commands is fetched

	// The server's mutex guards these.
	mine     map[int]location // the turns that this editor started or steered, and from where
	turns    map[int]*turn    // those that have not ended
	failures []failure
	undo     undoable
	reply    reply
	checking bool
	commands []api.Command
}

// A turn is what the editor shows of one. Only the project's follower changes it.
type turn struct {
	number  int
	started bool
	answer  string
	todos   string // how far its to-do list is
	model   string
	notices []string
	shown   bool // its progress has begun
	refused bool // the editor would not show it
}

func (p *project) follow() {
	defer p.link.Close()
	attached := false
	p.link.Follow(p.life, client.Follower{
		Begin: func(state api.State) {
			attached = true
			p.begin(state)
		},
		Event: p.hear,
		Lost: func(err error) {
			if !attached || api.Broken.In(err) {
				p.say(protocol.MessageTypeError, err.Error())
			}
			p.record("lost the daemon of " + p.root + ": " + err.Error())
		},
		Back: func(api.Welcome) {
			p.record("attached to the daemon of " + p.root)
			if p.editor.events {
				_ = p.conn.Notify(methodAttached, map[string]string{"workspace": p.root})
			}
		},
	})
}

func (p *project) begin(state api.State) {
	p.mu.Lock()
	stale := p.turns
	p.undo, p.reply, p.checking, p.failures = undoable{}, reply{}, false, nil // they were of another log
	p.turns = map[int]*turn{}
	for _, t := range state.Turns {
		p.turns[t.Turn] = &turn{number: t.Turn}
	}
	p.mu.Unlock()
	for _, t := range stale {
		p.endProgress(t, "")
	}
	p.withdraw(func(*question) bool { return true })
	for _, opened := range state.Approvals {
		p.ask(opened)
	}
	p.background(func() { p.loadHunks(0) })
	p.background(p.loadCommands)
	p.background(func() {
		if c := p.link.Attached(); c != nil {
			if d, err := c.Describe(p.life); err == nil && d.Problem != "" {
				p.say(protocol.MessageTypeWarning, d.Problem)
			}
		}
	})
}

func (p *project) hear(e client.Event) {
	if e.Type == event.TurnQueued {
		p.sending.Lock()
		p.mu.Lock()
		p.turns[e.Turn] = &turn{number: e.Turn}
		p.mu.Unlock()
		p.sending.Unlock()
	}
	p.mu.Lock()
	if e.Type == event.Message && e.Kind == event.Plan && p.planner != nil { // the turn that carries it out
		p.mine[e.Turn], p.planner = *p.planner, nil
	}
	t := p.turns[e.Turn]
	from, mine := p.mine[e.Turn]
	p.mu.Unlock()
	if e.Type == event.ApprovalOpened && e.Kind == event.Plan {
		if p.planner = nil; mine {
			p.planner = &from
		}
	}
	if t != nil {
		p.show(t, mine, e.Event)
	}
	switch e.Type {
	case event.Notice:
		if t == nil && e.Kind == event.Protected && p.editor.messages { // from a job that outlived its turn
			p.sayWhenQuiet(protocol.MessageTypeWarning, e.Text)
		}
	case event.TurnEnded:
		p.background(p.loadCommands)
	case event.CheckFinished:
		p.setFailures(e.Problems)
	case event.GenerationRecorded, event.GenerationUndone, event.GenerationRestored:
		p.noteGeneration(e.Event)
	}
	if p.editor.events {
		p.relay(e)
	}
}

func (p *project) show(t *turn, mine bool, e event.Event) {
	switch e.Type {
	case event.TurnStarted:
		if t.model = e.Model; t.byAgent() { // its first step begins only with its first word
			p.report(t, "starting")
		}
	case event.TodoChanged:
		t.todos = progressOf(e.Todos)
	case event.StepStarted:
		if t.answer, t.started = "", true; t.model == "" || t.byAgent() {
			p.report(t, "thinking")
		} else {
			p.report(t, "thinking ("+t.model+")")
		}
	case event.StepRetried:
		p.report(t, fmt.Sprintf("trying again in %.0f s: %s", e.Seconds, e.Reason))
		if mine {
			p.hint(protocol.MessageTypeWarning, fmt.Sprintf("retry in %.0f s: %s", e.Seconds, e.Reason))
		}
	case event.Message:
		if e.Role == event.Assistant {
			t.answer = e.Text
		}
	case event.ToolCalled:
		p.report(t, e.Summary)
	case event.CheckStarted, event.CheckFinished:
		p.mu.Lock()
		p.checking = e.Type == event.CheckStarted
		p.mu.Unlock()
		p.report(t, "checking: "+e.Summary)
	case event.ApprovalOpened:
		p.report(t, "waiting for you: "+e.Summary)
		p.ask(e)
	case event.ApprovalSettled:
		p.report(t, "working")
		p.withdraw(func(q *question) bool { return q.Approval == e.Approval })
	case event.Notice:
		if p.record(e.Text); e.Kind == event.Progress {
			p.report(t, e.Text)
		} else if mine && e.Kind != event.Tests {
			t.notices = append(t.notices, e.Text)
		}
	case event.TurnEnded:
		p.end(t, mine, e)
		p.sayAnswers()
	}
}

// end shows the notices with the answer, since a long message during the turn would make Neovim wait
// for a key, and the turn's edits with it.
func (p *project) end(t *turn, mine bool, e event.Event) {
	p.mu.Lock()
	p.checking = p.checking && !t.started
	delete(p.turns, t.number)
	delete(p.mine, t.number)
	p.mu.Unlock()
	p.endProgress(t, string(e.State))
	if !mine {
		return
	}
	kind, text := protocol.MessageTypeInfo, strings.TrimSpace(strings.TrimSpace(t.answer)+"\n"+e.VerdictLine())
	if e.Verdict == event.FailedCheck { // first, since a status line or a toast shows only the start
		kind, text = protocol.MessageTypeWarning, strings.TrimSpace(e.VerdictLine()+"\n"+strings.TrimSpace(t.answer))
	}
	switch e.State {
	case event.Failed:
		kind, text = protocol.MessageTypeError, "the turn failed: "+e.Reason
	case event.Interrupted:
		text = e.Reason
	}
	p.conclude(t.number, kind, strings.Join(append([]string{text}, t.notices...), "\n"))
}
