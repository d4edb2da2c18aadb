package server

import (
	"context"

	"github.com/mark3labs/mcp-go/mcp"
	library "github.com/mark3labs/mcp-go/server"

	"vibed/internal/api"
)

// addOwnTools offers the tools that vibed's own model has.
func (s *server) addOwnTools(own []api.Tool) {
	commands := effect{destructive: true, openWorld: true}
	known := map[string]struct {
		title string
		effect
	}{
		"read_file": {"Read a file", reads}, "grep": {"Search in files", reads}, "glob": {"Find files", reads},
		"write_file": {"Write a file", effect{destructive: true, idempotent: true}}, "edit": {"Edit a file", effect{destructive: true}},
		"bash": {"Run a command", commands}, "check": {"Run the project's check", commands}, "job": {"Read or stop a job", effect{}},
	}
	for _, tool := range own {
		about, ok := known[tool.Name]
		if !ok {
			about.effect = commands
		}
		s.add(mcp.NewToolWithRawSchema(tool.Name, tool.Description, tool.Parameters), about.title, about.effect, useOwn)
	}
}

func useOwn(ctx context.Context, c *call) (*mcp.CallToolResult, error) {
	sending, cancel := lenient(ctx)
	defer cancel()
	receipt, err := c.daemon.CallTool(sending, api.ToolCall{Caller: c.server.caller(ctx), Tool: c.request.Params.Name, Arguments: c.arguments()})
	switch {
	case err != nil:
		return nil, err
	case receipt.Result != nil:
		return bare(*receipt.Result, report{Answer: receipt.Result.Text}), nil
	}
	c.server.left.add(leftover{library.ClientSessionFromContext(ctx).SessionID(), c.daemon.Welcome.Workspace, receipt.Turn})
	return c.await(ctx, vigil{Turn: receipt.Turn, Started: true, Bare: true, Cursor: receipt.Cursor, Patience: limit{}.patience()})
}
