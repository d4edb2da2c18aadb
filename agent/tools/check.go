package tools

import (
	"context"
	"encoding/json"

	"vibed/internal/model"
	"vibed/policy"
)

// Check returns the tool that runs the project's check. Which command that is depends on what has
// changed by then, so run finds it, and has it judged, itself.
func Check(run func(ctx context.Context, stream func(string)) (Result, error)) Tool {
	return Tool{
		Tool: model.Tool{
			Name:        "check",
			Description: "Run the project's check on your changes, and see what broke. Your work is judged by it.",
			Parameters:  json.RawMessage(`{"type":"object","properties":{}}`),
		},
		Prepare: func(json.RawMessage) (Action, error) {
			judge := func(p policy.Policy) policy.Ruling {
				if p.Mode == policy.Plan {
					return policy.Ruling{Reason: "In plan mode the check does not run."}
				}
				return policy.Ruling{Decision: policy.Allowed}
			}
			return Action{Summary: "check", Judge: judge, Run: run}, nil
		},
	}
}
