package tools

import (
	"context"
	"encoding/json"
	"slices"

	"vibed/internal/model"
	"vibed/internal/printable"
)

const (
	longestQuestion = 4000
	maxOptions      = 9 // each has a digit in the terminal
	longestOption   = 300
)

// AskUser returns the tool that puts a question to the user. ask returns what the model is told of the answer.
func AskUser(ask func(ctx context.Context, call, question string, options []string) (string, error)) Tool {
	return Tool{
		Tool: model.Tool{
			Name:        "ask_user",
			Description: "Ask the user one question that only they can answer, and wait. Options suggest answers.",
			Parameters: json.RawMessage(`{"type":"object","properties":{"question":{"type":"string"},` +
				`"options":{"type":"array","items":{"type":"string"}}},"required":["question"]}`),
		},
		Prepare: func(raw json.RawMessage) (Action, error) {
			a := parseArguments(raw)
			question, options := a.prose(longestQuestion, "question", "prompt", "text", "message"), a.options()
			return identified("ask: "+question, func(ctx context.Context, call string, _ func(string)) (string, error) {
				return ask(ctx, call, question, options)
			}), a.err
		},
	}
}

func (a *arguments) options() (options []string) {
	items := a.list("options", "choices", "suggestions")
	if len(items) > maxOptions {
		a.fail("there are %d options, and the limit is %d", len(items), maxOptions)
		return nil
	}
	for _, raw := range items {
		item := parseItem(raw)
		option := printable.Prose(printable.Cut(item.text("text", "label", "title", "value"), longestOption))
		if item.err != nil {
			a.fail("each option must be a string")
		}
		if option != "" && !slices.Contains(options, option) {
			options = append(options, option)
		}
	}
	return options
}
