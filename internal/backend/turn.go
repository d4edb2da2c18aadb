package backend

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/acp-go-sdk"

	"vibed/agent"
	"vibed/agent/tools"
	"vibed/internal/gateway"
	"vibed/internal/model"
)

// A Turn is one task that an agent takes.
type Turn struct {
	Agent    *Agent
	Place    Place
	Gateway  *gateway.Gateway
	Session  Session
	Root     string // the workspace
	Number   int
	MaxSteps int
	Briefing string // for the agent, before the turn's first message
	Resume   string // the agent's session that holds the whole conversation, or ""

	// Check runs the project's check. It is nil if there is none.
	Check func(context.Context, func(string)) (tools.Result, error)
	// Outward turns the paths that the agent sees into the workspace's, and Hide takes keys out of a text.
	Outward, Hide func(string) string
}

// A Session is what an agent's turn happens in.
type Session interface {
	agent.Session
	// Work brings in the user's edits. What changes from then until done is called is the turn's.
	Work(context.Context) (done func(), err error)
	// Clashes tells the agent, once, where the user's edits have replaced its own.
	Clashes() string
	// Steered waits until a message is unread, and returns false if the context ends first.
	Steered(context.Context) bool
	// Asking reports whether an approval is open.
	Asking() bool
	// Changed lists the files that the turn has changed, and Texts returns one before and after.
	Changed(context.Context) ([]string, error)
	Texts(ctx context.Context, name string) (before, after string)
}

// An Outcome is what a turn leaves beside its events.
type Outcome struct {
	Resume   string // for the next turn, if the agent has heard all of this one
	Withheld string // why its changes must not land, or ""
}

// A run is a turn under way.
type run struct {
	Turn
	process    *process
	conn       *acp.Connection
	transcript *transcript
	can        acp.AgentCapabilities
	session    acp.SessionId

	alive     context.Context // ends when the agent is of no more use, with a clause that says why
	fail      func(error)
	lastHeard atomic.Int64
	remarks   chan string // what the user said with a denial

	// working is held by the check. The files change hands then, so no call may be let through.
	working sync.Mutex
	prompt  context.Context // ends with the prompt that is being answered
	done    func()          // of the session's Work; nil between prompts
	allowed allowed
}

// Run returns when the agent is done and every process of its sandbox has ended.
func (t Turn) Run(ctx context.Context) (outcome Outcome, err error) {
	r := &run{Turn: t, remarks: make(chan string, 16), allowed: allowed{}}
	r.alive, r.fail = context.WithCancelCause(context.WithoutCancel(ctx))
	defer r.fail(nil)
	r.transcript = &transcript{
		record: t.Session.Record, site: site{t.Root, t.Outward}, turn: t.Number, maxSteps: t.MaxSteps, fail: r.fail, idle: make(chan struct{}, 1),
	}
	desk, err := openDesk(r.handlers())
	if err != nil {
		return outcome, fmt.Errorf("listen for %s: %w", t.Agent, err)
	}
	defer desk.close()
	done, err := t.Session.Work(ctx)
	if err != nil {
		return outcome, err
	}
	defer done()
	if r.process, err = t.Agent.start(ctx, t.Place, desk, r.fail); err != nil {
		return outcome, fmt.Errorf("start %s: %w", t.Agent, err)
	}
	defer r.connect()()
	resumed, err := r.greet(ctx, desk.url(checkPath))
	if done(); err != nil {
		return outcome, r.explain(err)
	}
	return r.converse(ctx, resumed)
}

func (r *run) handlers() (provider, check http.Handler) {
	if r.Agent.routed() {
		provider = http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) { r.Gateway.Relay(w, req, r.Agent.route()) })
	}
	if r.Check != nil {
		check = checkServer(r.check)
	}
	return provider, check
}

func (r *run) explain(err error) error {
	return fmt.Errorf("%s %w%s", r.Agent, err, r.process.stderr.lastLines(r.Hide))
}

// converse prompts the agent until no message is unread and the check has nothing more for it.
func (r *run) converse(ctx context.Context, resumed bool) (outcome Outcome, err error) {
	notes, heard := []string{r.Briefing}, -1
	for {
		history, err := r.Session.Step()
		if err != nil {
			return Outcome{}, err
		}
		if heard < 0 {
			if heard = unanswered(history); !resumed {
				notes = append(notes, recap(history[:heard]))
			}
		}
		stop, err := r.ask(ctx, notes, history[min(heard, len(history)):])
		if outcome.Resume = ""; err != nil {
			return outcome, err
		} else if !r.unread() {
			outcome.Resume = string(r.session)
		}
		if notes, heard = r.takeRemarks(), len(history); ctx.Err() != nil {
			return outcome, context.Cause(ctx)
		} else if len(notes) > 0 || r.unread() {
			continue
		} else if stop != acp.StopReasonEndTurn && stop != acp.StopReasonCancelled { // some agents cancel themselves after a denial
			return outcome, r.explain(fmt.Errorf("stopped before it was done, with the reason %.40q", stop))
		}
		if again, err := r.Session.Review(ctx); err != nil {
			return outcome, err
		} else if again {
			continue
		}
		if outcome.Withheld, err = r.vet(ctx); err != nil || r.Session.End() {
			return outcome, err
		}
	}
}

func (r *run) unread() bool {
	now, cancel := context.WithCancel(r.alive)
	cancel()
	return r.Session.Steered(now)
}

func (r *run) takeRemarks() (remarks []string) {
	for len(r.remarks) > 0 {
		remarks = append(remarks, <-r.remarks)
	}
	return remarks
}

// ask has the agent answer one prompt.
func (r *run) ask(ctx context.Context, notes []string, messages []model.Message) (acp.StopReason, error) {
	done, err := r.Session.Work(ctx)
	if err != nil {
		return "", err
	}
	blocks := compose(append(notes, r.Session.Clashes()), messages, r.can.PromptCapabilities)
	prompt, answered := context.WithCancel(ctx)
	r.working.Lock()
	r.prompt, r.done = prompt, done
	r.working.Unlock()
	r.transcript.begin(r.session)
	r.heard()
	over := make(chan struct{})
	var watching sync.WaitGroup
	watching.Go(func() { r.watch(ctx, prompt, over) })

	response, err := request[acp.PromptResponse](r, acp.AgentMethodSessionPrompt, acp.PromptRequest{SessionId: r.session, Prompt: blocks})

	close(over)
	answered()
	if err != nil {
		err = r.explain(err)
		r.fail(err)
		r.process.end() // nothing may write once its work is counted
	}
	watching.Wait()
	r.working.Lock()
	defer r.working.Unlock()
	r.done()
	r.done = nil
	r.transcript.end(usageOf(response.Usage))
	return response.StopReason, err
}

func usageOf(u *acp.Usage) model.Usage {
	if u == nil {
		return model.Usage{}
	}
	count := func(n *int64) int { return int(max(*cmp.Or(n, new(int64)), 0)) }
	cached, written := count(u.CachedReadTokens), count(u.CachedWriteTokens)
	return model.Usage{Input: count(&u.InputTokens) + cached + written, Cached: cached, CacheWrite: written, Output: count(&u.OutputTokens)}
}

func (r *run) heard() { r.lastHeard.Store(time.Now().UnixNano()) }
