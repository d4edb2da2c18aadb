package generation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"vibed/internal/api"
	"vibed/internal/event"
	"vibed/internal/generation/objects"
	"vibed/internal/workspace"
)

// tries bounds how often a file is merged again because the user keeps typing.
const tries = 8

// A result is what a trial run foresees for a path.
type result struct {
	mode      workspace.Mode
	wasFolder bool
}

// Apply merges the plan into the files, as a generation of its own. It calls start for the number only
// once it knows that the store has all that is needed and that there is something to do. If there is
// nothing, the record has the number 0 and is not stored.
func (p *Plan) Apply(ctx context.Context, files *workspace.Files, start func() (Start, error)) (*Record, error) {
	record := Record{Kind: p.kind, Target: p.target, Uncovered: p.uncovered}
	results, err := p.try(ctx, files)
	if err != nil || len(results) == 0 {
		return &record, err
	}
	if record.Start, err = start(); err != nil {
		return nil, err
	}
	record.Title, record.Uncovered = p.title, nil
	r := p.store.newRecorder(record, files)
	err = r.note(entry{Uncovered: p.uncovered})
	if err == nil {
		err = p.write(ctx, r, results)
	}
	outcome := Outcome{State: event.Completed}
	if err != nil {
		outcome = Outcome{State: event.Failed, Reason: err.Error()}
	}
	ended, failed := r.End(outcome)
	return ended, errors.Join(err, failed)
}

// Land merges a draft that has ended into the workspace's files. Its generation then holds what changed
// there. If a conflict is left, the draft is kept as well, and can be restored.
func (s *Store) Land(ctx context.Context, files *workspace.Files, number int) (*Record, error) {
	s.rewriting.Lock()
	defer s.rewriting.Unlock()
	draft, err := s.Get(number)
	if err != nil || !draft.awaitsLanding() {
		return draft, err
	}
	p := s.newPlan(api.KindTurn, number)
	p.forwards(draft, draft.Unlanded)
	results, err := p.try(ctx, files)
	if err != nil {
		return draft, err
	}
	// After a crash, the journal says what has landed, and restoring the draft lands the rest.
	r := s.newRecorder(Record{Start: Start{Number: number}}, files)
	err = p.write(ctx, r, results)
	landed := r.Record()
	r.closeJournal()
	if landed.Head = p.head; err == nil {
		landed.State = event.Completed
	}
	return draft, errors.Join(err, s.keepLanding(draft, landed))
}

func (r *Record) awaitsLanding() bool { return len(r.Unlanded) > 0 && len(r.Changes) == 0 }

// keepLanding stores in a draft's record what its landing has changed.
func (s *Store) keepLanding(draft, landed *Record) error {
	defer os.Remove(s.path(journals, draft.Number))
	byCommand := map[string]bool{}
	for _, c := range draft.Unlanded {
		byCommand[c.Path] = byCommand[c.Path] || c.ByCommand
	}
	for i, c := range landed.Changes {
		landed.Changes[i].ByCommand = byCommand[c.Path]
	}
	draft.Changes, draft.Conflicts, draft.Head = landed.Changes, landed.Conflicts, landed.Head
	if landed.State == event.Completed && len(draft.Conflicts) == 0 {
		draft.Unlanded = nil
	}
	return s.save(draft)
}

// try returns nil if nothing would change or conflict, and fails if a blob is missing. A path that seems
// to need no change is listed too, since where case is ignored the removal of another can take it away.
func (p *Plan) try(ctx context.Context, files *workspace.Files) (map[string]result, error) {
	results, work := map[string]result{}, false
	for path, steps := range p.steps {
		if len(steps) == 0 {
			continue
		}
		if !filepath.IsLocal(path) {
			return nil, fmt.Errorf("a record names %s, which is outside the workspace; nothing was changed", path)
		}
		ours, unseen := files.Look(ctx, path)
		r, err := p.store.resolve(ours, steps)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil:
			return nil, fmt.Errorf("%s cannot be brought back: %w; nothing was changed", path, cmp.Or(p.pruned, err))
		}
		results[path] = result{r.content.Mode, ours.Mode.Kind() == workspace.Folder}
		if results[path] == (result{wasFolder: true}) {
			// A folder that is to go stays for as long as it holds something.
			entries, _ := os.ReadDir(filepath.Join(files.Root(), path))
			work = work || len(entries) == 0
		} else {
			work = work || unseen != nil || r.conflict != "" || versionOf(r.content) != versionOf(ours)
		}
	}
	if !work {
		return nil, nil
	}
	return results, nil
}

// write goes on to its end even if the caller has left, since half an undo helps nobody.
func (p *Plan) write(ctx context.Context, r *Recorder, results map[string]result) error {
	ctx = context.WithoutCancel(ctx)
	for _, path := range ordered(results) {
		steps := p.steps[path]
		res, err := r.merge(ctx, path, steps)
		for try := 1; errors.Is(err, workspace.ErrStale) && try < tries; try++ {
			res, err = r.merge(ctx, path, steps)
		}
		if errors.Is(err, workspace.ErrNotEmpty) && res.content.Mode == 0 {
			continue
		}
		if err != nil {
			res.conflict = "it could not be changed: " + err.Error()
			res.other, _ = p.store.get(steps[len(steps)-1].to) // the trial run has read it
		}
		if res.conflict != "" {
			if err := r.setAside(path, res); err != nil {
				return err
			}
		}
	}
	return nil
}

// merge applies one path's steps, and records that first.
func (r *Recorder) merge(ctx context.Context, path string, steps []step) (res resolution, err error) {
	ours, err := r.files.Look(ctx, path)
	if err != nil {
		return res, err
	}
	if res, err = r.store.resolve(ours, steps); err != nil || versionOf(res.content) == versionOf(ours) {
		return res, err
	}
	c := Change{Path: path}
	if c.Before, err = r.store.put(ours); err != nil {
		return res, err
	}
	if c.After, err = r.store.put(res.content); err != nil {
		return res, err
	}
	changes := []Change{c}
	if c.After.Mode != 0 {
		changes = append(r.missingFolders(path), c)
	}
	inBuffer, to := false, toDisk
	if r.files.IsOpen(ctx, path) {
		to = toBuffer
	}
	if err = r.note(entry{Changes: changes, Writing: to}); err == nil {
		inBuffer, err = r.files.Put(ctx, path, ours, res.content)
	}
	if r.correct(changes, err == nil); err == nil && inBuffer {
		disk, _ := r.files.OnDisk(path)
		_ = r.note(entry{Changes: []Change{{Path: path, Before: c.After, After: c.After, Buffer: unsaved, Disk: versionOf(disk)}}})
	}
	return res, err
}

// setAside keeps the side that lost a conflict as a plain file, which no collection removes.
func (r *Recorder) setAside(path string, res resolution) error {
	conflict := event.Conflict{Path: path, Reason: res.conflict}
	var err error
	if hasData(version{Mode: res.other.Mode}) {
		aside := filepath.Join(r.store.asides, strconv.Itoa(r.record.Number), path)
		if err = objects.WriteFile(aside, res.other.Data); err == nil {
			conflict.Saved = aside
		}
	}
	return errors.Join(err, r.note(entry{Conflicts: []event.Conflict{conflict}}))
}
