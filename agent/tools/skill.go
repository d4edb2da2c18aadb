package tools

import (
	"context"
	"encoding/json"
	"strings"

	"vibed/internal/model"
)

// Skill returns the tool that loads a skill's instructions. catalog names the skills, and load is given
// an empty name by a call that asks for all of them.
func Skill(catalog string, load func(ctx context.Context, name string) (string, error)) Tool {
	return Tool{
		Tool: model.Tool{
			Name:        "skill",
			Description: "Load a skill's instructions before a task that it fits:\n" + catalog,
			Parameters:  json.RawMessage(`{"type":"object","properties":{"name":{"type":"string"}}}`),
		},
		Prepare: func(raw json.RawMessage) (Action, error) {
			a := parseArguments(raw)
			name := strings.TrimSpace(a.text("name", "skill", "skill_name"))
			return Action{
				Summary: strings.TrimSpace("skill " + headline(name)),
				// It changes none of the user's files, but may copy some, so it runs alone.
				Judge: always,
				Run: func(ctx context.Context, _ func(string)) (Result, error) {
					text, err := load(ctx, name)
					return Result{Output: text}, err
				},
			}, a.err
		},
	}
}
