package tools

import (
	"context"
	"encoding/json"

	"vibed/internal/model"
)

const longestTask = 64 << 10

// Subagent returns the tool that hands a task to a read-only agent. run returns that one's report.
func Subagent(run func(ctx context.Context, call, task string, stream func(string)) (string, error)) Tool {
	return Tool{
		Tool: model.Tool{
			Name:        "subagent",
			Description: "Have a read-only agent research a broad question in the code and report back. It knows only the task. Calls run in parallel.",
			Parameters:  json.RawMessage(`{"type":"object","properties":{"task":{"type":"string"}},"required":["task"]}`),
		},
		Prepare: func(raw json.RawMessage) (Action, error) {
			a := parseArguments(raw)
			task := a.prose(longestTask, "task", "prompt", "question", "description")
			action := identified("subagent: "+headline(task), func(ctx context.Context, call string, stream func(string)) (string, error) {
				return run(ctx, call, task, stream)
			})
			action.Judge = alongside
			return action, a.err
		},
	}
}
