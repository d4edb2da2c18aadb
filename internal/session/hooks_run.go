package session

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"vibed/agent"
	"vibed/agent/tools"
	"vibed/internal/config"
	"vibed/internal/environ"
	"vibed/internal/event"
	"vibed/internal/printable"
	"vibed/internal/sandbox"
	"vibed/policy"
)

const (
	hookToolName = "hook" // in its approvals
	// refusing is the exit status with which a hook stops a call. Any other is a failure of the hook's own.
	refusing   = 2
	hookOutput = 4000 // characters that the model is given
	slowHook   = time.Second
)

// hookVariables carry the facts to a hook, beside [changedFiles].
func hookVariables() []string {
	return []string{"VIBED_HOOK", "VIBED_TOOL", "VIBED_FILE", "VIBED_COMMAND"}
}

func fitsVariable(text string) bool { return len(text) < 100<<10 && !strings.ContainsRune(text, 0) }

// runHook returns a note for the model, and the reason if the hook refuses its call. Whatever goes
// wrong is shown to the user, and stops nothing.
func (t *turn) runHook(ctx context.Context, o occasion) (note, refusal string) {
	t.hooking.Lock()
	defer t.hooking.Unlock()
	name := "The " + o.On + " hook `" + printable.Line(printable.Cut(o.hook.Command, 80)) + "`"
	action := t.hookShell(o).Command(o.hook.Command, o.hook.Timeout)
	ruling := action.Judge(t.grants(hookToolName).policy)
	if ctx.Err() != nil || !t.admitHook(ctx, name, action, ruling) {
		return "", ""
	}
	result, changes, err := t.execHook(ctx, o, action, ruling.ReadOnly)
	if changes != "" {
		note = name + " made these changes:\n" + changes
	}
	if result.TimedOut {
		result.Output += " Its timeout sets that."
	}
	printed := t.clip(strings.TrimSpace(result.Output), hookOutput)
	var failure string
	switch {
	case ctx.Err() != nil:
		return note, ""
	case err != nil:
		failure = name + " could not run: " + strings.TrimPrefix(err.Error(), "not run: ")
	case result.Exited && result.Status == refusing && o.On == config.BeforeTool:
		return note, cmp.Or(strings.TrimSpace(strings.TrimSuffix(printed, "[Exit status 2.]")), "it gave no reason.")
	case result.Failed:
		failure = name + " failed:\n" + printed
	case o.On == config.TurnStart && printed != "[No output. Exit status 0.]":
		return paragraphs(name+" printed:\n"+printed, note), ""
	default:
		return note, ""
	}
	if policy.Secret(o.File) {
		t.hookNotice(name + " failed on a secrets file.")
	} else {
		t.hookNotice(failure)
	}
	return paragraphs(failure, note), ""
}

func (t *turn) hookNotice(text string) {
	if !t.hookNotices[text] {
		t.hookNotices[text] = true
		t.Record(event.Event{Type: event.Notice, Text: text})
	}
}

// admitHook reports whether a hook may run. It may run the model's code, so without a full sandbox it
// asks once a session, as the check does.
func (t *turn) admitHook(ctx context.Context, name string, action tools.Action, usual policy.Ruling) bool {
	g := t.grants(hookToolName)
	t.hub.mu.Lock()
	allowed, answered := t.session.hookAnswers[action.Summary]
	t.hub.mu.Unlock()
	mode := g.policy.Mode
	g.policy.Mode = policy.Auto
	ruling := g.policy.Command(action.Summary)
	switch {
	case mode == policy.Plan && (!usual.ReadOnly || usual.Decision == policy.Denied):
		t.tell(event.Setup, name+" does not run in plan mode, since it may change files.")
		return false
	case ruling.Decision == policy.Denied:
		t.hookNotice(name + " did not run. " + ruling.Reason)
		return false
	case answered:
		return allowed
	case ruling.Decision == policy.Asked:
	case g.caveat != "":
		ruling.Reason = g.caveat
	case t.setup.place.isolated() || usual.Decision == policy.Allowed:
		return true
	default:
		ruling.Reason = "It runs with your rights, and may run the model's code."
	}
	ruling = policy.Ruling{Decision: policy.Asked, Reason: "This is a hook. " + ruling.Reason + " Your answer holds for the session."}
	question := tools.Action{Summary: action.Summary, Judge: func(policy.Policy) policy.Ruling { return ruling }}
	_, err := t.Admit([]agent.Call{{Tool: hookToolName, Action: question}})[0].Wait(ctx)
	if denial, denied := errors.AsType[agent.Denial](err); denial.Unattended {
		t.hookNotice(name + " did not run: it needs an approval, and nobody is there to ask.")
	} else if denied || err == nil {
		t.hub.mu.Lock()
		defer t.hub.mu.Unlock()
		t.session.hookAnswers[action.Summary] = err == nil
	}
	return err == nil
}

// execHook runs a hook as part of the generation. changes is what it did to the files that the model knows.
func (t *turn) execHook(ctx context.Context, o occasion, action tools.Action, readOnly bool) (_ tools.Result, changes string, err error) {
	if err := t.readyHook(ctx, o, action); err != nil {
		return tools.Result{}, "", err
	}
	slow := time.AfterFunc(slowHook, func() { t.hub.progress("Running the " + o.On + " hook.") })
	defer slow.Stop()
	if readOnly {
		result, err := action.Run(ctx, nil)
		return result, "", err
	}
	done, err := t.recorder.Command(ctx)
	if err != nil {
		return tools.Result{}, "", err
	}
	t.commanded = true
	touched := o.File
	if o.On == config.BeforeTool {
		touched = "" // the model has not been shown it yet
	}
	report := o.seen.Follow(ctx, t.toolFiles(), touched)
	result, err := action.Run(ctx, nil)
	done()
	t.refreshBuffers(ctx)
	return result, report(), err
}

// readyHook returns once a hook that follows the model's work would see that work.
func (t *turn) readyHook(ctx context.Context, o occasion, action tools.Action) error {
	shown := false
	if t.setup.place.isolated() {
		if err := t.box.Prepare(ctx); err != nil {
			return err
		}
		t.hub.boxes.use(t)
		shown = t.box.Contract().Buffers
	}
	if shown || o.On == config.TurnStart || o.On == config.BeforeTool {
		return nil
	}
	_, err := t.awaitSaves(ctx, agent.Call{Tool: hookToolName, Action: action}, false)
	return err
}

// refreshBuffers brings what a hook wrote to the disk into the editors, some of which never reload.
func (t *turn) refreshBuffers(ctx context.Context) {
	changed, _ := t.recorder.Changed(ctx) // its error is that of ctx
	for _, name := range changed {
		if err := t.files.Refresh(ctx, filepath.Join(t.files.Root(), name)); err != nil && ctx.Err() == nil {
			t.hookNotice(fmt.Sprintf("A hook changed %s on the disk, and the editor did not take that: %v.", name, err))
		}
	}
}

// hookShell gives a hook its facts, which are never part of its command.
func (t *turn) hookShell(o occasion) tools.Shell {
	env := environ.Set(t.hookEnv, changedFiles, listFiles(o.Changed))
	for i, value := range []string{o.On, o.Tool, o.File, o.Command} {
		if !fitsVariable(value) {
			value = ""
		}
		env = environ.Set(env, hookVariables()[i], t.setup.secrets.scrub(value))
	}
	if !json.Valid(o.Arguments) {
		o.Arguments = nil
	}
	var input strings.Builder
	encoder := json.NewEncoder(&input)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(o) // it holds only plain data
	shell := t.newShell(env)
	shell.Sandbox = fedBox{shell.Sandbox, t.setup.secrets.scrub(input.String())}
	if shell.Isolation != nil {
		shell.Isolation.Aftermath = t.hookAftermath
	}
	return shell
}

// hookAftermath takes over what a hook made of the unsaved files that it was shown.
func (t *turn) hookAftermath(ctx context.Context, shown map[string][]byte, exit sandbox.Exit, _ tools.Result) []string {
	for _, path := range slices.Sorted(maps.Keys(exit.Rewritten)) {
		if err := t.mergeBack(ctx, path, shown[path], exit.Rewritten[path]); err != nil {
			t.hookNotice(fmt.Sprintf("%s is unsaved in the editor, and a hook's change to it was not taken over: %v.", t.files.Name(path), err))
		}
	}
	return exit.Notes
}

// A fedBox gives its commands a text on standard input.
type fedBox struct {
	sandbox.Sandbox
	input string
}

func (b fedBox) Start(ctx context.Context, command sandbox.Command) (sandbox.Process, error) {
	command.Script = "exec >&2; " + command.Script // with pipes, only standard error is the command's output
	process, pipes, err := sandbox.StartPiped(ctx, b.Sandbox, command)
	if err != nil {
		return nil, err
	}
	go func() {
		_, _ = pipes.Write([]byte(b.input)) // a hook need not read it
		if half, ok := pipes.(interface{ CloseWrite() error }); ok {
			_ = half.CloseWrite()
		}
	}()
	go func() {
		<-process.Done()
		pipes.Close()
	}()
	return process, nil
}
