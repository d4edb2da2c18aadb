package session

import (
	"context"
	"encoding/json"
	"slices"

	"vibed/agent"
	"vibed/agent/tools"
	"vibed/internal/event"
	mcpclient "vibed/mcp/client"
	"vibed/policy"
)

const (
	// firstRequest is the most bytes that a conversation should cost before the user's own words and rules.
	firstRequest = 8000
	// requestSlack is left for the request's frame and a short message.
	requestSlack = 400
	toolFraming  = 80
)

// runWithServers runs the loop with the tools of the MCP servers after its own. It waits for no server.
// rules are the project's, which are part of the loop's system prompt.
func (t *turn) runWithServers(ctx context.Context, loop agent.Turn, rules string) error {
	site := mcpclient.Site{Root: t.hub.Root, Folders: t.hub.Folders, Env: t.view.Launch.Env}
	servers := t.hub.servers.Use(site, t.setup.MCP, &t.session.loaded)
	if len(t.setup.MCP) == 0 {
		return t.runCustomised(ctx, loop)
	}
	tell := func(news []string) {
		for _, text := range news {
			t.tell(event.Setup, text)
		}
	}
	defer func() { tell(servers.LastNews()) }()
	own := loop.Offer
	if own == nil {
		own = func() []tools.Tool { return loop.Tools }
	}
	loop.Offer = func() []tools.Tool {
		tell(servers.News()) // before a failed server is tried again
		offered := slices.Clip(own())
		room := firstRequest - requestSlack - (len(loop.System) - len(rules))
		for _, tool := range offered {
			room -= toolFraming + len(tool.Name) + len(tool.Description) + len(tool.Parameters)
		}
		for _, tool := range servers.Tools(room) {
			offered = append(offered, t.served(tool))
		}
		return offered
	}
	loop.Find = func(name string) (tools.Tool, bool) {
		tool, ok := servers.Find(ctx, name)
		return t.served(tool), ok
	}
	return t.runCustomised(ctx, loop)
}

// served has the generation take in what a server's tool changes, as it does for a command.
func (t *turn) served(tool tools.Tool) tools.Tool {
	return amended(tool, func(action *tools.Action, _ json.RawMessage) error {
		plain := *action
		if plain.Judge(policy.Policy{}).ReadOnly {
			return nil
		}
		action.Run = func(ctx context.Context, stream func(string)) (tools.Result, error) {
			if t.draft == nil {
				return t.runRecorded(ctx, plain, stream)
			}
			t.tell(event.Setup, "MCP servers work in the workspace itself, so what their tools change is not part of a draft.")
			return plain.Run(ctx, stream)
		}
		return nil
	})
}
