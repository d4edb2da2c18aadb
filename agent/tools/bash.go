package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"vibed/internal/environ"
	"vibed/internal/model"
	"vibed/internal/output"
	"vibed/internal/sandbox"
	"vibed/internal/survey"
	"vibed/policy"
)

const (
	defaultTimeout = 2 * time.Minute
	longestTimeout = time.Hour
	// jobSettling is how long a background command is watched, so that one that fails at once says so.
	jobSettling = 300 * time.Millisecond

	// A program's own variable also overrides its settings file.
	pagerVariables  = "PAGER MANPAGER GIT_PAGER GH_PAGER"
	editorVariables = "EDITOR VISUAL GIT_EDITOR GIT_SEQUENCE_EDITOR GH_EDITOR HGEDITOR JJ_EDITOR SVN_EDITOR KUBE_EDITOR"
)

// Bash returns the tool that runs a shell command. A time-out or the end of the call's context ends
// all that the command started, and gives a failed result with what it had printed.
func Bash(shell Shell) Tool {
	outside := ""
	if shell.Isolation != nil {
		outside = `,"outside":{"type":"boolean","description":"Run outside the sandbox, if the user approves"}`
	}
	return Tool{
		Tool: model.Tool{
			Name: "bash",
			Description: "Run a command in a new shell at the workspace root, with no input or terminal. " +
				"Set background for a server or watcher.",
			Parameters: json.RawMessage(`{"type":"object","properties":{"command":{"type":"string"},` +
				`"timeout_seconds":{"type":"integer","description":"Default 120"},` +
				`"background":{"type":"boolean"}` + outside + `},"required":["command"]}`),
		},
		Prepare: func(raw json.RawMessage) (Action, error) {
			call, err := parseBashCall(shell, raw)
			if err != nil {
				return Action{}, err
			}
			return Action{
				Summary: call.command, Command: true, Background: call.background, Outside: call.outside,
				Judge: call.judge, Run: call.run,
			}, nil
		},
	}
}

type bashCall struct {
	shell      Shell
	command    string
	timeout    time.Duration
	background bool
	outside    bool
	readOnly   atomic.Bool // what the last ruling said
	ending     Ending
}

func parseBashCall(shell Shell, raw json.RawMessage) (*bashCall, error) {
	a := parseArguments(raw)
	c := &bashCall{
		shell:      shell,
		command:    a.required("command", "cmd", "script"),
		timeout:    a.commandTimeout(),
		background: a.flag("background", "run_in_background", "is_background"),
		outside:    a.flag("outside", "outside_sandbox") && shell.Isolation != nil,
	}
	if strings.TrimSpace(c.command) == "" {
		a.fail("the command is empty")
	}
	// To pass over this in silence would run the command in a folder that the model did not mean.
	if dir := a.text("cwd", "workdir", "working_directory", "directory", "dir"); dir != "" {
		if clean := filepath.Clean(dir); clean != "." && clean != shell.Dir {
			a.fail("a command starts in %s; to run it in %s, begin it with cd", shell.Dir, dir)
		}
	}
	if c.background && shell.Jobs == nil {
		a.fail("background jobs are not available here; run the command without background")
	}
	return c, a.err
}

func (a *arguments) commandTimeout() time.Duration {
	// Some models give a plain timeout in seconds, and others in milliseconds.
	plain := a.duration(time.Millisecond, "timeout")
	if plain < time.Second {
		plain *= 1000
	}
	seconds, milliseconds := a.duration(time.Second, "timeout_seconds"), a.duration(time.Millisecond, "timeout_ms")
	return cmp.Or(seconds, milliseconds, plain, defaultTimeout)
}

func (c *bashCall) judge(p policy.Policy) policy.Ruling {
	ruling := p.Command(c.command)
	c.readOnly.Store(ruling.ReadOnly)
	return ruling
}

// env overrides the programs that would wait for a person, even where the user has set them.
func (c *bashCall) env() []string {
	env := environ.Set(c.shell.Env, "TERM", "dumb")
	env = environ.Set(env, "GIT_TERMINAL_PROMPT", "0")
	for name := range strings.FieldsSeq(pagerVariables) {
		env = environ.Set(env, name, "cat")
	}
	for name := range strings.FieldsSeq(editorVariables) {
		env = environ.Set(env, name, "true")
	}
	if c.readOnly.Load() {
		return survey.Harden(env)
	}
	return env
}

func (c *bashCall) run(ctx context.Context, stream func(string)) (Result, error) {
	if stream == nil {
		stream = func(string) {}
	}
	feed := output.NewFeed(stream)
	defer feed.Close()
	j := newJob(c.command, c.shell.OutputDir, feed)
	if c.background {
		if err := c.shell.Jobs.checkRoom(); err != nil {
			return Result{}, err
		}
	}
	shown, err := c.start(ctx, j)
	if err != nil {
		return Result{}, err
	}
	return c.withAftermath(ctx, j, shown, c.await(ctx, j)), nil
}

// start runs the command where it belongs, and returns what it was shown of the buffers.
func (c *bashCall) start(ctx context.Context, j *job) (shown map[string][]byte, err error) {
	box, isolation := c.shell.Sandbox, c.shell.Isolation
	if c.outside {
		box = isolation.Host
	} else if isolation != nil && !c.background {
		if shown, err = isolation.Unsaved(ctx); err != nil {
			return nil, err
		}
	}
	j.process, err = box.Start(ctx, sandbox.Command{
		Script: c.command, Dir: c.shell.Dir, Env: c.env(), Output: j, Unsaved: shown, ReadOnly: c.readOnly.Load() && !c.background,
	})
	return shown, err
}

func (c *bashCall) withAftermath(ctx context.Context, j *job, shown map[string][]byte, result Result) Result {
	if c.shell.Isolation == nil || c.outside {
		return result
	}
	var exit sandbox.Exit
	select {
	case <-j.process.Exited():
		exit = j.process.Exit()
	default:
	}
	if notes := c.shell.Isolation.Aftermath(ctx, shown, exit, result); len(notes) > 0 {
		result.Output = strings.TrimRight(result.Output, "\n") + "\n\n" + strings.Join(notes, "\n")
	}
	return result
}

func (c *bashCall) await(ctx context.Context, j *job) Result {
	limit := c.timeout
	if c.background {
		limit = jobSettling
	}
	switch err := awaitClosed(ctx, j.process.Exited(), limit); {
	case err == nil:
		exit := j.process.Exit()
		c.ending = Ending{Exited: exit.Err == nil && exit.Signal == "", Status: exit.Code}
		return c.exited(j)
	case !errors.Is(err, errWaitedTooLong):
		return j.abort("Interrupted.", true)
	case c.background:
		return c.detach(j, "Running", false)
	}
	advice := " Raise timeout_seconds, or set background."
	if c.shell.Jobs == nil {
		advice = ""
	}
	c.ending.TimedOut = true
	return j.abort(fmt.Sprintf("Timed out after %g s and was ended.%s", c.timeout.Seconds(), advice), true)
}

func (c *bashCall) exited(j *job) Result {
	exit := j.process.Exit()
	status, failed := describeExit(exit)
	switch {
	case exit.Lingering:
		return c.detach(j, status+" What it started is still running", failed)
	case failed:
		return j.report(status, true)
	case c.background:
		// It may have left a server that prints elsewhere.
		return c.detach(j, status+" Anything that it left running counts", false)
	}
	return j.report("", false)
}

// detach makes a job of a command that outlives its call, or ends it if there can be none.
func (c *bashCall) detach(j *job, state string, failed bool) Result {
	id, err := c.shell.Jobs.add(j)
	if err != nil {
		return j.abort(fmt.Sprintf("%s, but was ended: %v.", state, err), failed || c.background)
	}
	return j.report(fmt.Sprintf("%s as job %d; read or stop it with the job tool.", state, id), failed)
}
