package generation

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"vibed/internal/api"
	"vibed/internal/event"
	"vibed/internal/generation/snapshot"
	"vibed/internal/workspace"
)

// A recovery puts one generation together from its journal.
type recovery struct {
	*Recorder
	commandsEnded func() time.Time
	lastSign      time.Time // of life, in the journal
	window        *window   // of commands whose changes no scan has found
}

// lingering bounds how long a command is taken to have outlived its daemon.
const lingering = 10 * time.Second

// Recover ends the generations that the last daemon left open, as failed, and returns them. It may itself be
// cut off at any point. If a command was running, it calls commandsEnded, which waits until none is left
// and returns when the last one ended, if it knows.
func (s *Store) Recover(files *workspace.Files, commandsEnded func() time.Time) (ended []*Record, err error) {
	numbers, err := s.numbers(journals)
	if err != nil {
		return nil, err
	}
	s.objects.Sweep()
	for _, number := range numbers {
		r := recovery{Recorder: s.newRecorder(Record{}, files), commandsEnded: commandsEnded}
		record, failed := r.run(number)
		if err = errors.Join(err, failed); record != nil {
			ended = append(ended, record)
		}
	}
	return ended, err
}

func (r *recovery) run(number int) (*Record, error) {
	s := r.store
	path := s.path(journals, number)
	entries, err := r.read(path)
	if err != nil {
		return nil, err
	}
	if len(entries) == 0 || entries[0].Record == nil || entries[0].Record.Number != number {
		return nil, os.Remove(path)
	}
	r.record = *entries[0].Record
	stored, err := s.Get(number)
	// An older journal does not tell which of its writes were made, and a restore would skip them all.
	telling := slices.ContainsFunc(entries, func(e entry) bool { return e.Writing != "" })
	landing := err == nil && r.record.Kind == "" && stored.awaitsLanding() && telling
	if err == nil && !landing {
		return nil, os.Remove(path)
	}
	if r.record.Draft {
		r.files = workspace.New(r.record.Folder, "").Files("") // which are only read
	}
	r.replay(entries)
	if landing {
		return stored, s.keepLanding(stored, r.Record())
	}
	if r.window != nil && (!r.record.Draft || r.record.Folder != "") {
		r.take(r.lastCommand())
	}
	return r.End(Outcome{State: event.Failed, Reason: Crashed})
}

// Crashed is the reason of a generation that [Store.Recover] has ended.
const Crashed = "the daemon ended unexpectedly"

func (r *recovery) read(path string) (entries []entry, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	r.lastSign = info.ModTime()
	data, err := os.ReadFile(path)
	for line := range bytes.Lines(data) {
		var e entry
		if json.Unmarshal(line, &e) == nil { // else it was cut off, and what it announced was never begun
			entries = append(entries, e)
		}
	}
	return entries, err
}

func (r *recovery) replay(entries []entry) {
	for i, e := range entries {
		if e.Writing != "" && !slices.ContainsFunc(entries[i:], func(later entry) bool { return later.Written }) {
			e.Changes = r.cutOff(e)
		}
		r.take(e)
		switch w := r.window; {
		case e.Commands != nil && *e.Commands:
			r.window = newWindow(e.Time, r.record.Draft)
		case e.Commands != nil || w == nil:
			r.window = nil
		case !e.Time.IsZero():
			w.ended = e.Time
		default:
			w.know(slices.Concat(e.Changes, e.Saved))
		}
	}
}

// know keeps the scan from taking these changes for a command's.
func (w *window) know(changes []Change) {
	for _, c := range changes {
		if c.Unsure {
			w.claimed[c.Path] = true
		} else if c.Buffer == "" {
			w.saved[c.Path] = c.After
		}
	}
}

// cutOff returns what came of a write that was announced, and whose outcome was not.
func (r *recovery) cutOff(e entry) (made []Change) {
	for i, c := range e.Changes {
		last := i == len(e.Changes)-1 // the others are the folders on its way
		content, err := r.files.OnDisk(c.Path)
		now := versionOf(content)
		exact := last && r.record.Kind != api.KindTurn // a file tool leaves a new file's mode to the umask
		switch {
		case err != nil || !filepath.IsLocal(c.Path) || (e.Writing == toBuffer && last):
			c.Unsure = true
		case now == c.Before:
			continue
		case now == c.After:
		case exact && c.halfMade(now):
			c.Unsure = r.finish(c, content) != nil
		case c.Before.Mode == 0 && alike(now, c.After):
			c.After = now
		default:
			c.Unsure = true
		}
		made = append(made, c)
	}
	return made
}

// halfMade recognises what [workspace.Files.Put] leaves between the steps that it cannot take as one.
func (c Change) halfMade(now version) bool {
	if now.Mode == 0 {
		return c.After.Mode != 0 && (c.Before.Mode.Kind() == workspace.Folder) != (c.After.Mode.Kind() == workspace.Folder)
	}
	return alike(now, c.After) || (alike(now, c.Before) && now.Mode == c.Before.Mode|0o200)
}

// alike reports whether two versions differ in their permissions at most.
func alike(a, b version) bool { return a.ID == b.ID && a.Mode.Kind() == b.Mode.Kind() }

func (r *recovery) finish(c Change, now workspace.Content) error {
	wanted, err := r.store.get(c.After)
	if err == nil {
		_, err = r.files.Put(context.Background(), c.Path, now, wanted)
	}
	return err
}

// lastCommand finds what the commands had done when they ended. What was written later is the user's.
func (r *recovery) lastCommand() entry {
	w := r.window
	if w.ended.IsZero() {
		w.ended = r.lastSign.Add(2 * pulseEvery)
		if last := r.commandsEnded(); last.After(w.ended) && last.Sub(w.ended) < lingering {
			w.ended = last
		}
	}
	unknown := entry{Uncovered: []event.Uncovered{{Path: ".", Reason: "what the last command changed is not known"}}}
	before := r.store.snapshotOf(cmp.Or(r.record.Folder, r.store.root))
	if !before.Known() {
		return unknown
	}
	scanner := before.Scanner(nil, nil)
	defer scanner.Close()
	differences, err := scanner.Scan(context.Background(), snapshot.Scope{})
	if err != nil {
		return unknown
	}
	return w.attribute(differences)
}
