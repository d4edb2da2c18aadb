package tools

import (
	"context"
	"strings"

	"vibed/internal/printable"
	"vibed/policy"
)

// always allows a call that touches nothing, and keeps it in its place among the step's others.
func always(policy.Policy) policy.Ruling { return policy.Ruling{Decision: policy.Allowed} }

// alongside allows a call that changes nothing, and whose own steps are judged as they come.
func alongside(policy.Policy) policy.Ruling {
	return policy.Ruling{Decision: policy.Allowed, ReadOnly: true}
}

// identified returns an action that is always allowed, and whose run needs the id of its call.
func identified(summary string, run func(ctx context.Context, call string, stream func(string)) (string, error)) Action {
	var id string
	return Action{
		Summary: summary, Judge: always, Identify: func(call string) { id = call },
		Run: func(ctx context.Context, stream func(string)) (Result, error) {
			output, err := run(ctx, id, stream)
			return Result{Output: output}, err
		},
	}
}

// headline is the first line of a text, without the marks of a Markdown heading.
func headline(text string) string {
	line, _, _ := strings.Cut(strings.TrimLeft(text, "# \t\r\n"), "\n")
	return printable.Prose(printable.Cut(line, 200))
}
