// Package tools holds what the model can call, a file a tool. A tool says what a call would do and
// does it. It asks the user, writes the log or talks to a model only through a function that it is given.
package tools

import (
	"context"
	"encoding/json"

	"vibed/internal/model"
	"vibed/policy"
)

// A Tool turns the model's arguments into an [Action].
type Tool struct {
	model.Tool

	// Prepare touches nothing. Its error goes to the model, so it says what to do next.
	Prepare func(arguments json.RawMessage) (Action, error)
}

// An Action is one understood call. The calls of a step are all prepared before the first one runs,
// so each function here looks at the files as they are when it is called.
type Action struct {
	// Summary is what a person reads: the whole command, or a verb and a path.
	Summary string
	// Path is the file or folder that a file tool works on. It is absolute.
	Path string
	// Command is set if the action starts a process. Background is set if that outlives the call, and
	// Outside if it asks to run outside the sandbox.
	Command, Background, Outside bool
	// Identify, if set, is told the id of the call before it runs.
	Identify func(call string)
	// Judge is called when the step starts and again just before Run.
	Judge func(policy.Policy) policy.Ruling
	// Preview, if set, returns the diff that Run would make, for an approval to show.
	Preview func(context.Context) string
	// Run passes output to stream as it comes. Its error goes to the model as a failed result.
	Run func(ctx context.Context, stream func(string)) (Result, error)
}

// A Result is what came of an action.
type Result struct {
	Output string // for the model
	Failed bool   // it ran and went wrong, as a command that exits with 1 does
	Path   string // the file that changed, as the user would name it
	Diff   string // that change as a unified diff, for the views
	Images Images // for the model

	Ending // only of an action from [Shell.Command]
}
