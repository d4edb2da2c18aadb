package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"vibed/internal/event"
	"vibed/internal/output"
	"vibed/internal/sandbox"
)

// A bench runs tasks one after another, each at the same path, so that a model's prompt cache lasts.
type bench struct {
	program, model string
	env            []string
	steps          int
	limit          time.Duration
	out, scratch   string
}

// An outcome is what came of one task, or the sum of several.
type outcome struct {
	solved, steps, input, output int
	took                         time.Duration
	ending                       string
	answered                     bool // the model said something
}

func (b *bench) open() (err error) {
	if b.program, err = filepath.Abs(b.program); err != nil {
		return err
	}
	if err := os.MkdirAll(b.out, 0o777); err != nil {
		return err
	}
	if b.scratch, err = os.MkdirTemp("", "vibed-eval-"); err != nil {
		return err
	}
	if b.scratch, err = filepath.EvalSymlinks(b.scratch); err != nil {
		return err
	}
	// The user's own rules, hooks and servers would make the score theirs alone.
	b.env = append(slices.Clip(b.env), "XDG_CONFIG_HOME="+b.path("config"), "XDG_STATE_HOME="+b.path("state"), "VIBED_WORKSPACE="+b.path("work"))
	if err := os.MkdirAll(b.path("config/vibed"), 0o700); err != nil {
		return err
	}
	return os.WriteFile(b.path("config/vibed/config.toml"), fmt.Appendf(nil, "max_steps = %d\n", b.steps), 0o600)
}

func (b *bench) path(name string) string { return filepath.Join(b.scratch, name) }

// attempt gives the model a task, and keeps the events, the patch and the hidden test's output.
func (b *bench) attempt(ctx context.Context, t task, checked bool) (o outcome, err error) {
	if err := b.reset(t); err != nil {
		return o, err
	}
	check, record := "none", filepath.Join(b.out, t.name+".without")
	if checked {
		check, record = t.Check, filepath.Join(b.out, t.name+".with")
	}
	limited, cancel := context.WithTimeout(ctx, b.limit)
	defer cancel()
	begun := time.Now()
	events, failure := b.vibed(limited, "run", "--json", "--mode", "auto", "--model", b.model, "--check", check, "--", t.Prompt)
	o = tally(events)
	o.took = time.Since(begun)
	patch, _ := b.vibed(ctx, "diff") // there is none if nothing changed
	_, stopped := b.vibed(context.WithoutCancel(ctx), "stop")
	if !o.answered && o.output == 0 && limited.Err() == nil {
		return o, fmt.Errorf("the model gave no answer in %s: %w", t.name, cmp.Or(failure, errors.New(o.ending)))
	}
	if err := cmp.Or(ctx.Err(), stopped); err != nil {
		return o, err
	}
	if limited.Err() != nil {
		o.ending = "out of time"
	}
	passed, said, err := b.judge(ctx, t)
	if passed {
		o.solved = 1
	}
	return o, errors.Join(err, os.WriteFile(record+".jsonl", events, 0o666), os.WriteFile(record+".txt", append(patch, said...), 0o666))
}

func (b *bench) reset(t task) error {
	work := b.path("work")
	if err := errors.Join(os.RemoveAll(work), os.RemoveAll(b.path("state")), os.Mkdir(work, 0o777)); err != nil {
		return err
	}
	return t.lay("repo", work)
}

func (b *bench) vibed(ctx context.Context, args ...string) ([]byte, error) {
	var complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, b.program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr, cmd.WaitDelay = b.path("work"), b.env, &complaint, 30*time.Second
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("vibed %s: %s", args[0], cmp.Or(strings.TrimSpace(complaint.String()), err.Error()))
	}
	return out, err
}

func tally(events []byte) (o outcome) {
	for line := range bytes.Lines(events) {
		var e event.Event
		switch _ = json.Unmarshal(line, &e); e.Type { // a line that was cut off counts for nothing
		case event.StepStarted:
			o.steps++
		case event.StepFinished, event.Compacted:
			o.input, o.output = o.input+e.Usage.Input, o.output+e.Usage.Output
		case event.TextDelta, event.ToolCalled:
			o.answered = true
		case event.TurnEnded:
			if o.ending = string(e.State); e.State != event.Completed {
				o.ending += ": " + e.Reason
			} else if e.Verdict != event.Unchecked {
				o.ending += ", check " + e.Verdict
			}
		}
	}
	return o
}

const testLimit = 2 * time.Minute

// judge runs the hidden test. That runs the model's code, so it needs a sandbox as the turn did.
func (b *bench) judge(ctx context.Context, t task) (passed bool, said string, err error) {
	work := b.path("work")
	if err := t.lay("hidden", work); err != nil {
		return false, "", err
	}
	spec := sandbox.Spec{Root: work, Env: b.env, State: b.path("judge"), Shared: b.path("shared")}
	name, _, why := sandbox.Pick(ctx, spec)
	box, err := sandbox.Open(name, spec)
	if err != nil {
		return false, "", fmt.Errorf("the hidden test needs a sandbox: %s", cmp.Or(why, err.Error()))
	}
	defer box.Close()
	printed := &output.Tail{Size: 64 << 10}
	process, err := box.Start(ctx, sandbox.Command{Script: t.Test, Dir: work, Env: b.env, Output: printed})
	if err != nil {
		return false, "", err
	}
	select {
	case <-process.Exited():
	case <-ctx.Done():
	case <-time.After(testLimit):
	}
	err = process.Stop()
	exit := process.Exit()
	said, _ = printed.End()
	return exit.Code == 0 && exit.Signal == "" && exit.Err == nil, said, cmp.Or(ctx.Err(), err, exit.Err)
}
