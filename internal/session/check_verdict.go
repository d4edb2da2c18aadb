package session

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"vibed/agent"
	"vibed/agent/tools"
	"vibed/internal/check"
	"vibed/internal/config"
	"vibed/internal/event"
	"vibed/internal/textfile"
	"vibed/policy"
)

// checkToolName is the tool in the check's approval. Any answer to it holds for the session.
const checkToolName = "check"

// admitCheck returns once the check may run. It runs the model's code, so outside a sandbox it asks once
// a session. One that was detected also asks once for the workspace.
func (t *turn) admitCheck(ctx context.Context, plan check.Plan, action tools.Action) (note string, err error) {
	t.hub.mu.Lock()
	refused, mode := t.session.checkRefused, t.policy.Mode
	t.hub.mu.Unlock()
	if refused {
		return "", errors.New("the check was denied for this session")
	}
	known := !slices.ContainsFunc(plan.Tools, func(tool string) bool { return !slices.Contains(t.setup.Checks, tool) })
	action.Judge = func(p policy.Policy) policy.Ruling {
		return judgeCheck(p, plan.Command, known, t.setup.place.isolated())
	}
	note, err = t.Admit([]agent.Call{{Tool: checkToolName, Action: action}})[0].Wait(ctx)
	if denial, ok := errors.AsType[agent.Denial](err); ok && denial.Unattended {
		t.Record(event.Event{Type: event.Notice, Kind: event.Unattended, Denied: true, Summary: plan.Command,
			Text: "The check needs an approval, and nobody is there to ask."})
		return "", errors.New("nobody was there to approve the check")
	} else if err != nil {
		return "", fmt.Errorf("the check did not run. %w", err)
	}
	if !known && mode != policy.Auto {
		return note, config.RememberChecks(t.hub.Folders, plan.Tools)
	}
	return note, nil
}

func judgeCheck(p policy.Policy, command string, known, isolated bool) policy.Ruling {
	mode, usual := p.Mode, p.Command(command)
	p.Mode = policy.Auto
	switch ruled := p.Command(command); {
	case mode == policy.Plan:
		return policy.Ruling{Reason: "In plan mode the check does not run."}
	case ruled.Decision != policy.Allowed:
		return ruled
	case mode == policy.Auto || (known && isolated) || (usual.Decision == policy.Allowed && !usual.ReadOnly):
		return policy.Ruling{Decision: policy.Allowed}
	case isolated:
		return policy.Ruling{Decision: policy.Asked, Reason: "This looks like the project's check. Allow it, and vibed runs it in the sandbox after each change."}
	}
	return policy.Ruling{Decision: policy.Asked, Reason: "This is the project's check. It runs the model's code with your rights; your answer holds for the session."}
}

// conclude sets the verdict, which holds only for the very files that the check saw.
func (t *turn) conclude() {
	if t.recorder == nil {
		return
	}
	ctx := context.WithoutCancel(t.ctx)
	changed, _ := t.recorder.Changed(ctx) // the generation itself says what it could not scan
	now, err := t.recorder.Fingerprint(ctx)
	t.outcome.Verdict = event.Unchecked
	switch {
	case t.last.Verdict != "" && err == nil && now == t.last.fingerprint:
		t.outcome.Verdict, t.outcome.Reason, t.outcome.Scope = t.last.Verdict, t.last.Reason, t.last.Scope
	case len(changed) > 0:
		t.outcome.Reason = "the check has not seen these files"
	}
	if altered := t.alteredTests(ctx, changed); len(altered) > 0 {
		text := "This turn changed or removed existing tests: " + strings.Join(altered[:min(len(altered), noticeFiles)], ", ") + "."
		t.Record(event.Event{Type: event.Notice, Kind: event.Tests, Text: text})
		if t.outcome.Reason != "" {
			text = strings.TrimSuffix(t.outcome.Reason, ".") + ". " + text
		}
		t.outcome.Reason = text
	}
}

func (t *turn) alteredTests(ctx context.Context, changed []string) (altered []string) {
	for _, name := range changed {
		alters := check.Alters
		if filepath.Base(name) == "package.json" {
			alters = check.Redefines
		} else if !check.IsTest(name) {
			continue
		}
		data, existed, err := t.recorder.Before(name)
		if err != nil || !existed {
			continue
		}
		before, notText := textfile.Decode(data)
		after, err := t.files.Read(ctx, filepath.Join(t.files.Root(), name))
		if (errors.Is(err, fs.ErrNotExist) && check.IsTest(name)) || (notText == nil && alters(before.Text, after)) {
			altered = append(altered, name)
		}
	}
	return altered
}
