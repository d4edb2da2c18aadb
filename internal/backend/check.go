package backend

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/coder/acp-go-sdk"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"vibed/agent/tools"
	"vibed/internal/version"
)

// serverName is how the agent knows the MCP server that has the check.
const serverName = "vibed"

// checkServer offers one tool, over streamable HTTP.
func checkServer(run func(context.Context) (tools.Result, error)) http.Handler {
	tool := tools.Check(nil).Tool
	s := server.NewMCPServer(serverName, version.Number, server.WithToolCapabilities(false), server.WithRecovery())
	s.AddTool(mcp.NewToolWithRawSchema(tool.Name, tool.Description, tool.Parameters), func(ctx context.Context, _ mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		result, err := run(ctx)
		if err != nil {
			return mcp.NewToolResultError(err.Error()), nil
		}
		// A failed check is the tool's answer, not its failure: some agents hide the text of those.
		return mcp.NewToolResultText(result.Output), nil
	})
	return server.NewStreamableHTTPServer(s, server.WithStateLess(true), server.WithDisableStreaming(true))
}

// checkFor tells an agent how to reach the check. Every agent takes a server that is a program.
func checkFor(can acp.AgentCapabilities, url string) acp.McpServer {
	if can.McpCapabilities.Http {
		return acp.McpServer{Http: &acp.McpServerHttpInline{Type: "http", Name: serverName, Url: url, Headers: []acp.HttpHeader{}}}
	}
	return acp.McpServer{Stdio: &acp.McpServerStdio{
		Name: serverName, Command: bridgeProgram(), Args: []string{BridgeCommand}, Env: []acp.EnvVariable{{Name: BridgeVariable, Value: url}},
	}}
}

// check is the tool that the agent calls. It sees the draft as it is now, with the user's latest edits.
func (r *run) check(ctx context.Context) (tools.Result, error) {
	r.working.Lock()
	defer r.working.Unlock()
	if r.done == nil {
		return tools.Result{}, errors.New("the check runs only while you answer a message")
	}
	defer r.heard()
	within, cancel := context.WithCancel(r.prompt)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	r.done()
	var result tools.Result
	var failure error
	// Work that ends at once only brings in the user's edits.
	if done, err := r.Session.Work(within); err != nil {
		failure = err
	} else {
		done()
		result, failure = r.Check(within, nil)
	}
	done, err := r.Session.Work(context.WithoutCancel(within))
	if err != nil {
		r.fail(fmt.Errorf("cannot go on: %w", err))
		return result, err
	}
	r.done, result.Output = done, strings.TrimSpace(result.Output+"\n\n"+r.Session.Clashes())
	return result, failure
}
