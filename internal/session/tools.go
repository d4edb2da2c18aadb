package session

import (
	"context"
	"encoding/json"
	"slices"

	"vibed/agent"
	"vibed/agent/tools"
	"vibed/internal/config"
)

func (t *turn) tools(env []string) []tools.Tool {
	h, seen, files := t.hub, &t.session.seen, maskedFiles{t.toolFiles(), t.setup.secrets}
	t.shell = t.newShell(env)
	offered := []tools.Tool{
		tools.ReadFile(files.Files, seen), t.diagnosed(tools.WriteFile(files, seen)), t.diagnosed(tools.Edit(files, seen)),
		tools.Grep(files.Files, env), tools.Glob(files.Files, env), t.recorded(tools.Bash(t.shell)), tools.Job(&h.jobs),
	}
	if t.setup.Check == config.NoCheck {
		return offered
	}
	return append(offered, tools.Check(t.checkTool))
}

// runCustomised runs the loop with hooks and the folders' rules around every tool that it comes to offer.
func (t *turn) runCustomised(ctx context.Context, loop agent.Turn) error {
	offer := loop.Offer
	if offer == nil {
		offer = func() []tools.Tool { return loop.Tools }
	}
	loop.Offer = func() []tools.Tool { return t.customised(offer(), &t.session.given, &t.session.seen) }
	if find := loop.Find; find != nil {
		loop.Find = func(name string) (tools.Tool, bool) {
			tool, found := find(name)
			return t.hooked(tool, &t.session.seen), found
		}
	}
	return loop.Run(ctx)
}

// customised wraps tools for a model that has been given those rules, and has read those files.
func (t *turn) customised(offered []tools.Tool, given *givenRules, seen *tools.Seen) []tools.Tool {
	offered = slices.Clone(offered)
	for i, tool := range offered {
		offered[i] = t.ruled(t.hooked(tool, seen), given)
	}
	return offered
}

// amended returns a tool whose actions change has worked on.
func amended(tool tools.Tool, change func(action *tools.Action, arguments json.RawMessage) error) tools.Tool {
	prepare := tool.Prepare
	tool.Prepare = func(arguments json.RawMessage) (tools.Action, error) {
		action, err := prepare(arguments)
		if err == nil {
			err = change(&action, arguments)
		}
		return action, err
	}
	return tool
}
