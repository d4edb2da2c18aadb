package tools

import (
	"context"
	"time"

	"vibed/internal/sandbox"
)

// A Shell is where and how commands run. Nothing is taken from the calling process.
type Shell struct {
	Sandbox   sandbox.Sandbox
	Dir       string     // where each command starts; absolute
	Env       []string   // the whole environment, which the caller has cleared of keys
	OutputDir string     // where output that is too long for a result is kept; "" for nowhere
	Jobs      *Jobs      // nil if nothing may run in the background
	Isolation *Isolation // nil if Sandbox is the host
}

// Isolation is what a [Shell] needs if its sandbox is not the host.
type Isolation struct {
	// Host runs a command for which a person has approved that.
	Host sandbox.Sandbox
	// Unsaved returns the files that a foreground command is shown in place of the disk's, by path.
	Unsaved func(context.Context) (map[string][]byte, error)
	// Aftermath returns what the model should know beyond the result. The exit is zero for a command
	// that is still running.
	Aftermath func(ctx context.Context, shown map[string][]byte, exit sandbox.Exit, result Result) []string
}

// Command returns the action for a command that no model wrote. It leaves nothing running.
func (s Shell) Command(command string, timeout time.Duration) Action {
	s.Jobs = nil
	call := &bashCall{shell: s, command: command, timeout: timeout}
	run := func(ctx context.Context, stream func(string)) (Result, error) {
		result, err := call.run(ctx, stream)
		result.Ending = call.ending
		return result, err
	}
	return Action{Summary: command, Command: true, Judge: call.judge, Run: run}
}

// An Ending says how a command ended.
type Ending struct {
	Exited   bool // by itself, with Status
	Status   int
	TimedOut bool
}
