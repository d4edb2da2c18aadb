package session

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log"
	"path/filepath"
	"time"

	"vibed/agent/tools"
	"vibed/internal/draft"
	"vibed/internal/event"
	"vibed/internal/sandbox"
)

// beforeBudget bounds the copy on which a failed check is tried again. A remark is not worth a longer wait.
const beforeBudget = 2 * time.Second

// failedBefore reports whether the check is known to fail on the files as they were before the turn.
// run returns the check's action in a shell.
func (t *turn) failedBefore(ctx context.Context, run func(tools.Shell) tools.Action) bool {
	if t.wasRed == nil {
		t.wasRed = new(t.checkBefore(ctx, run) == event.FailedCheck)
	}
	return *t.wasRed
}

// checkBefore returns the verdict on a copy without the turn's changes, or "".
func (t *turn) checkBefore(ctx context.Context, run func(tools.Shell) tools.Action) string {
	copied, err := t.newCopy(t.hub.beforeFolder())
	if err != nil {
		return ""
	}
	defer func() {
		if err := copied.Remove(); err != nil {
			log.Print(err)
		}
	}()
	command := run(t.shell).Summary
	if copied.Sign(command) != "" || t.fillBefore(ctx, copied) != nil || copied.Sign(command) != "" {
		return ""
	}
	place := t.setup.place.showing(copied)
	place.spec.Progress = nil
	box, err := sandbox.Open(place.name, place.spec)
	if err != nil {
		return ""
	}
	defer closeBox(box)
	shell := t.shell
	shell.Sandbox, shell.Isolation, shell.Jobs, shell.OutputDir = maskedBox{atCopy(box, copied), t.setup.secrets}, nil, nil, ""
	result, err := run(shell).Run(ctx, nil)
	if err != nil {
		return ""
	}
	verdict, _ := verdictOf(ctx, result, t.setup.CheckTimeout) // why there is none does not matter here
	return verdict
}

func (h *Hub) beforeFolder() string { return filepath.Join(h.Folders.Workspace, "before") }

// removeBefore clears away the copy that a crash may have left.
func (h *Hub) removeBefore() {
	left := &draft.Draft{Options: draft.Options{Folder: h.beforeFolder()}}
	if err := left.Remove(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		log.Print(err)
	}
}

// fillBefore copies what the user sees, and takes back there what a turn in place has changed.
func (t *turn) fillBefore(ctx context.Context, copied *draft.Draft) error {
	ctx, cancel := context.WithTimeout(ctx, beforeBudget)
	defer cancel()
	if err := copied.Reset(ctx); err != nil {
		return err
	}
	users := cmp.Or(t.users, t.files)
	undo, err := t.recorder.Undoing(ctx)
	if err != nil {
		return err
	}
	unsaved, err := users.Unsaved(ctx)
	if err != nil {
		return err
	}
	names := undo.Paths()
	for path := range unsaved {
		if name := users.Name(path); name != path {
			names = append(names, name)
		}
	}
	for _, name := range names {
		content, err := users.Look(ctx, name)
		if err == nil {
			content, _, err = undo.Over(name, content)
		}
		if err == nil {
			err = copied.Write(name, content)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
