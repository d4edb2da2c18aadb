package session

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"vibed/agent/tools"
	"vibed/internal/api"
	"vibed/internal/event"
	"vibed/internal/generation"
	"vibed/internal/printable"
	"vibed/policy"
)

// recording is a turn's part in its generation.
type recording struct {
	title, prompt string
	stayedBehind  bool                 // its draft did not land, or not wholly
	note          string               // the model's latest reply
	recorder      *generation.Recorder // set under the hub's mutex, before the loop starts
	// outcome takes the check's verdict, with its reason and scope, before the turn ends.
	outcome generation.Outcome
}

const (
	maxNote     = 2000
	eventFiles  = 200 // paths in one event
	noticeFiles = 50  // paths that the model is told of
)

// announcement returns the event for a generation that has ended, unless it is a turn that changed nothing.
func announcement(r *generation.Record) []event.Event {
	g := r.Summary()
	e := event.Event{Session: g.Session, Turn: g.Number, Summary: g.Title, By: g.Author}
	e.Generation = event.Generation{
		Target: g.Target, Files: g.Files[:min(len(g.Files), eventFiles)], Total: len(g.Files),
		Conflicts: g.Conflicts[:min(len(g.Conflicts), eventFiles)], Uncovered: g.Uncovered, Unlanded: g.Unlanded,
	}
	switch {
	case g.Kind == api.KindUndo:
		e.Type = event.GenerationUndone
	case g.Kind == api.KindRestore:
		e.Type = event.GenerationRestored
	case len(g.Files) > 0 || len(g.Uncovered) > 0 || g.Attempts > 0:
		e.Type = event.GenerationRecorded
	default:
		return nil
	}
	return []event.Event{e}
}

// beginGeneration waits for an undo that is under way, and tells the model of those that it has missed.
func (t *turn) beginGeneration() error {
	h := t.hub
	h.generations.changing.Lock()
	defer h.generations.changing.Unlock()
	h.generations.SetLimit(t.setup.StoreLimit)
	start := generation.Start{
		Number: t.number, Session: t.session.id, Author: t.view.Name, Model: t.setup.modelName(), Title: t.title, Prompt: t.prompt,
	}
	if t.draft != nil {
		start.Draft, start.Folder = true, t.draft.Dir
		t.copyWorkspace()
	}
	recorder := h.generations.Begin(start, t.files, t.view.Launch.Env, func(done, total int) {
		t.Record(event.Event{Type: event.BaselineProgress, Generation: event.Generation{Done: done, Total: total}})
	})
	h.mu.Lock()
	t.recorder = recorder
	h.generations.secrets = slices.Compact(slices.Sorted(slices.Values(slices.Concat(h.generations.secrets, t.setup.secrets))))
	last := h.generations.lastReversal
	h.mu.Unlock()
	if last <= t.session.toldOf {
		return nil
	}
	t.session.toldOf = last
	return t.tellReversals()
}

// tellReversals covers the time since the session's last turn, or for a new one since the workspace's.
func (t *turn) tellReversals() error {
	h := t.hub
	started, _, err := h.threadEvents(t.session.id, 0, event.TurnStarted)
	if err != nil {
		return err
	}
	var missed []event.Event
	for _, kind := range reversals {
		events, err := h.Log.All(kind)
		if err != nil {
			return err
		}
		missed = append(missed, events...)
	}
	slices.SortFunc(missed, func(a, b event.Event) int { return a.Turn - b.Turn })
	since := t.number - 1
	if len(started) > 1 {
		since = started[len(started)-2].Turn
	} else {
		for _, e := range slices.Backward(missed) {
			if e.Turn == since {
				since--
			}
		}
	}
	var lines []string
	for _, e := range missed {
		if e.Turn > since && e.Total > 0 {
			files := strings.Join(e.Files[:min(len(e.Files), noticeFiles)], ", ")
			if e.Total > noticeFiles {
				files += fmt.Sprintf(" and %d more files", e.Total-noticeFiles)
			}
			lines = append(lines, fmt.Sprintf("`vibed %s` changed %s.", e.Summary, files))
		}
	}
	if lines != nil {
		text := "(I took changes back; read these files again before you rely on them. " + strings.Join(lines, " ") + ")"
		t.Record(event.Event{Type: event.ModelTold, Text: text})
	}
	return nil
}

// endGeneration stores what the turn changed, before the turn's end is announced.
func (t *turn) endGeneration(failure error) {
	if t.recorder == nil {
		return
	}
	outcome := t.outcome
	outcome.Note = printable.Cut(t.setup.secrets.scrub(t.note), maxNote)
	switch {
	case failure == nil:
		outcome.State = event.Completed
	case t.ctx.Err() != nil:
		outcome.State = t.hub.cutShort()
	default:
		outcome.State = event.Failed
	}
	record, err := t.recorder.End(outcome)
	var unlanded []event.Event
	if t.draft != nil {
		record, unlanded = t.land(record, err)
		t.stayedBehind = err != nil || record.Summary().Unlanded
	}
	events := append(announcement(record), unlanded...)
	if err != nil {
		events = append(events, event.Event{Type: event.Notice, Text: "This turn cannot be undone: " + err.Error()})
	}
	if events == nil {
		return
	}
	t.Record(events...)
	t.hub.refreshPreview(record)
	t.hub.Workspace.Touch() // its edits may have been closed already
	if t.hub.generations.Full() {
		if _, err := t.hub.collect(nil); err != nil {
			t.Record(event.Event{Type: event.Notice, Text: "The store of generations is over its cap: " + err.Error()})
		}
	}
}

// recorded has the generation take in what a tool's commands change. One that only reads scans nothing.
func (t *turn) recorded(tool tools.Tool) tools.Tool {
	return amended(tool, func(action *tools.Action, _ json.RawMessage) error {
		if !action.Command {
			return nil
		}
		var readOnly atomic.Bool
		plain := *action
		action.Judge = func(p policy.Policy) policy.Ruling {
			ruling := plain.Judge(p)
			readOnly.Store(ruling.ReadOnly)
			return ruling
		}
		action.Run = func(ctx context.Context, stream func(string)) (tools.Result, error) {
			if readOnly.Load() {
				return plain.Run(ctx, stream)
			}
			return t.runRecorded(ctx, plain, stream)
		}
		return nil
	})
}

// runRecorded counts what changes while an action runs as the turn's work.
func (t *turn) runRecorded(ctx context.Context, action tools.Action, stream func(string)) (tools.Result, error) {
	done, err := t.recorder.Command(ctx)
	if err != nil {
		return tools.Result{}, err
	}
	defer done()
	return action.Run(ctx, stream)
}
