package session

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"vibed/internal/api"
	"vibed/internal/draft"
	"vibed/internal/event"
	"vibed/internal/generation"
	"vibed/internal/generation/snapshot"
	"vibed/internal/workspace"
)

// land merges the draft into the workspace if it may, and returns the events that name what stays behind.
// unstored is the error with which the store refused the record.
func (t *turn) land(r *generation.Record, unstored error) (*generation.Record, []event.Event) {
	h := t.hub
	if unstored != nil {
		h.keepFiles(r, r.Summary().Files)
		return r, []event.Event{unlanded(r, "The draft could not be stored, so it did not land. Its files are in "+h.keptFolder(r))}
	}
	why, strays := t.withheld(r), t.strays(r)
	if why == "" {
		ctx := context.WithoutCancel(t.ctx)
		h.AwaitEditors(ctx)
		landed, err := h.generations.Land(ctx, t.users, t.number)
		if landed != nil {
			r = landed
		}
		if err != nil {
			why = err.Error()
		}
	}
	return r, slices.Concat(keptDraft(r, why), t.mergedSinceCheck(r, why), h.keepUncovered(r, strays))
}

// mergedSinceCheck names the files that landed on edits which the user made after the check had begun.
func (t *turn) mergedSinceCheck(r *generation.Record, withheld string) []event.Event {
	if withheld != "" || r.Verdict != event.Passed || r.Summary().Unlanded {
		return nil
	}
	ctx := context.WithoutCancel(t.ctx)
	merged := slices.DeleteFunc(r.Summary().Files, func(name string) bool {
		checked, _ := t.files.Read(ctx, filepath.Join(t.files.Root(), name)) // what is not text cannot have been merged
		now, _ := t.users.Read(ctx, filepath.Join(t.hub.Root, name))
		return workspace.Same(checked, now)
	})
	if len(merged) == 0 {
		return nil
	}
	return []event.Event{{Type: event.Notice, Text: "The check has not seen your latest edits to " + api.Few(merged) + ", with which the draft was merged."}}
}

// withheld returns why a draft that has ended must not land, or "".
func (t *turn) withheld(r *generation.Record) string {
	switch {
	case r.State == event.Interrupted:
		return "the turn was interrupted"
	case r.State != event.Completed:
		return "the turn failed"
	case t.hub.Stands() != nil:
		return "the workspace or its state folder was deleted or moved"
	case t.vetoed != "":
		return t.vetoed
	case t.last.Verdict == event.FailedCheck: // even if the files have changed since
		return "the check failed"
	case r.Verdict != event.Passed && t.view.Launch.RequireCheck:
		return "the check was required and gave no verdict"
	}
	return ""
}

// strays returns the files that a background job wrote while no command ran, which no scan took for the turn's.
func (t *turn) strays(r *generation.Record) []string {
	if !t.commanded {
		return nil
	}
	written, _ := t.draft.Written(context.WithoutCancel(t.ctx)) // a copy that is gone holds nothing to keep
	recorded := r.Summary().Files
	return slices.DeleteFunc(written, func(name string) bool {
		_, isRecorded := slices.BinarySearch(recorded, name)
		_, isBuffer := t.buffers[name]
		return isRecorded || isBuffer
	})
}

func unlanded(r *generation.Record, text string) event.Event {
	return event.Event{Type: event.Notice, Kind: event.Unlanded, Session: r.Session, Turn: r.Number, Text: text}
}

// keptDraft tells the user and the model of a draft that is not wholly in the workspace.
func keptDraft(r *generation.Record, why string) []event.Event {
	g := r.Summary()
	if !g.Unlanded {
		return nil
	}
	files := api.Some(g.Files[:min(len(g.Files), noticeFiles)], len(g.Files))
	text := fmt.Sprintf("The draft did not land, since %s. Its changes to %s are kept: `vibed diff %d` shows them, and "+
		"`vibed restore %[3]d` lands them anyway.", why, files, g.Number)
	told := fmt.Sprintf("(Your changes to %s did not land, since %s. The files do not have them.)", files, why)
	if why != "" && len(r.Changes) > 0 {
		text = fmt.Sprintf("The draft's landing was cut off, since %s. `vibed restore %d` lands the rest, and `vibed undo %[2]d` "+
			"takes back what has landed.", why, g.Number)
		told = fmt.Sprintf("(Your changes to %s may have landed only in part, since %s.)", files, why)
	} else if why == "" {
		var names []string
		text = "A part of the draft did not land."
		for _, c := range g.Conflicts[:min(len(g.Conflicts), noticeFiles)] {
			names, text = append(names, c.Path), text+"\n"+c.Path+": "+c.Reason+"."
			if c.Saved != "" {
				text += " The draft's version is in " + c.Saved
			}
		}
		told = "(Not all of your changes to " + api.Some(names, len(g.Conflicts)) + " landed, since I had changed the same.)"
	}
	return []event.Event{unlanded(r, text), {Type: event.ModelTold, Session: r.Session, Turn: r.Number, Text: told}}
}

// caches are what tools write as a matter of course, and nobody misses.
const caches = "__pycache__ .pytest_cache .mypy_cache .ruff_cache .cache .eslintcache .DS_Store"

// keepUncovered names what changed in the copy and is not in the generation. What is not ignored is moved to safety.
func (h *Hub) keepUncovered(r *generation.Record, others []string) (events []event.Event) {
	if r.Folder == "" {
		return nil
	}
	var ignored []string
	for _, u := range r.Uncovered {
		switch {
		case filepath.IsAbs(u.Path), slices.Contains(strings.Fields(caches), filepath.Base(u.Path)):
		case u.Reason == snapshot.Ignored.String() || u.Path == "." || strings.HasPrefix(u.Path+"/", ".git/"):
			ignored = append(ignored, u.Path)
		case !slices.Contains(others, u.Path):
			others = append(others, u.Path)
		}
	}
	if kept := h.keepFiles(r, others); len(kept) > 0 {
		events = append(events, unlanded(r, "These could not be recorded, so they did not land: "+api.Some(kept, len(kept))+
			". They are kept in "+h.keptFolder(r)))
		others = slices.DeleteFunc(others, func(name string) bool { return slices.Contains(kept, name) })
	}
	if rest := append(ignored, others...); len(rest) > 0 {
		events = append(events, unlanded(r, "What commands did to "+api.Some(rest, len(rest))+" is ignored or was not recorded, so it did "+
			"not land. It stays in "+r.Folder+" until the next draft begins."))
	}
	return events
}

func (h *Hub) keptFolder(r *generation.Record) string {
	return filepath.Join(h.Folders.Workspace, "unlanded", strconv.Itoa(r.Number))
}

// keepFiles moves files out of the copy, where the next draft would replace them, and returns those that were there.
func (h *Hub) keepFiles(r *generation.Record, names []string) (kept []string) {
	copied := draft.Paths{Root: h.Root, Dir: r.Folder}
	for _, name := range names {
		to := filepath.Join(h.keptFolder(r), name)
		_ = copied.MoveOut(name, to) // a daemon that died may have moved it already
		if _, err := os.Lstat(to); err == nil {
			kept = append(kept, name)
		}
	}
	return kept
}
