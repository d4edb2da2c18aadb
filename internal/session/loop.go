package session

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"vibed/agent"
	"vibed/agent/tools"
)

// smallWindow is the largest in which only the core tools are worth their room.
const smallWindow = 8192

// runLoop runs the turn's own loop, with the tools that go beyond files and commands. rules are the project's.
func (t *turn) runLoop(loop agent.Turn, rules string) error {
	ctx, stop := context.WithCancelCause(t.ctx)
	defer stop(nil)
	if t.setup.client.Own() {
		t.helpSmallModel(&loop)
	}
	further := t.skillTools()
	if window := t.setup.client.Window(ctx); window == 0 || window > smallWindow {
		pages := t.newFetcher()
		defer pages.gateway.Close()
		further = append(further, tools.Todo(t.setTodos), tools.AskUser(t.askUser), t.subagentTool(rules))
		if t.mayFetch() {
			further = append(further, tools.Fetch(pages.get))
		}
	}
	if t.proposes() {
		propose := tools.ProposePlan(func(ctx context.Context, call, title, plan string) (string, error) {
			return t.proposePlan(ctx, call, title, plan, func() { stop(errPlanned) })
		})
		further, loop.Session = append(further, propose), planner{t, propose}
	}
	if offer := loop.Offer; offer != nil {
		loop.Offer = func() []tools.Tool { return slices.Concat(offer(), further) }
	}
	loop.Tools = slices.Concat(loop.Tools, further)
	if err := t.runWithServers(ctx, loop, rules); !errors.Is(err, errPlanned) {
		return err
	}
	return nil
}

// subagentTool counts as a tool of the draft's, so that the user's edits flow in before subagents read side by side.
func (t *turn) subagentTool(rules string) tools.Tool {
	system := fmt.Sprintf(subagentInstructions, t.hub.Root)
	if rules != "" {
		system += "\nThe project's rules:\n" + rules
	}
	return t.inDraft([]tools.Tool{tools.Subagent(func(ctx context.Context, call, task string, stream func(string)) (string, error) {
		return t.delegate(ctx, system, call, task, stream)
	})})[0]
}
