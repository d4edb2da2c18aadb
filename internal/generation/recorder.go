package generation

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"vibed/internal/api"
	"vibed/internal/event"
	"vibed/internal/workspace"
)

// A Recorder follows one running turn. It is safe for concurrent use.
type Recorder struct {
	store       *Store
	files       *workspace.Files
	stopObserve func()
	commands    commands

	mu      sync.Mutex
	record  Record // without its changes
	series  series
	journal *os.File // nil until something changes
}

// maxUncovered bounds a record's list of what it could not cover.
const maxUncovered = 200

// Begin records what happens to files until [Recorder.End]. It reads and writes nothing. Scans find git's
// settings through env, and call progress, which may be nil, while they read many files.
func (s *Store) Begin(start Start, files *workspace.Files, env []string, progress func(done, total int)) *Recorder {
	r := s.newRecorder(Record{Start: start, Kind: api.KindTurn}, files)
	r.commands.env, r.commands.progress = env, progress
	r.stopObserve = files.Observe(r)
	return r
}

func (s *Store) newRecorder(record Record, files *workspace.Files) *Recorder {
	record.Time, record.State = time.Now().UTC().Truncate(time.Millisecond), api.Running
	return &Recorder{store: s, files: files, record: record, stopObserve: func() {}}
}

// name returns a path from the root, and why it is not recorded if it is not.
func (r *Recorder) name(path string) (name, excuse string) {
	switch name = r.files.Name(path); {
	case filepath.IsAbs(name):
		return name, "outside the workspace"
	case slices.Contains(strings.Split(name, "/"), ".git"):
		return name, "inside .git"
	}
	return name, ""
}

// Replacing implements [workspace.Observer]. Both sides are stored before the write, so that it can be
// undone whenever the daemon dies.
func (r *Recorder) Replacing(rep workspace.Replacement) (done func(made bool), err error) {
	name, excuse := r.name(rep.Path)
	if excuse != "" {
		return func(made bool) {
			if made {
				r.uncover(name, excuse)
			}
		}, nil
	}
	c, folders, to := Change{Path: name}, r.missingFolders(name), toDisk
	if rep.After.Unsaved {
		c.Buffer, c.Disk, to = unsaved, versionOf(rep.Disk), toBuffer
	}
	if err = r.store.prepare(); err == nil {
		err = r.claim(name, rep.Disk)
	}
	if err == nil {
		c.Before, err = r.store.put(rep.Before)
	}
	if err == nil {
		c.After, err = r.store.put(rep.After)
	}
	if err == nil {
		if err = r.note(entry{Changes: append(folders, c), Writing: to}); err != nil {
			r.correct(append(folders, c), false)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("keep a copy of %s for undo: %w; nothing was changed", name, err)
	}
	return func(made bool) { r.correct(append(folders, c), made) }, nil
}

func (r *Recorder) missingFolders(name string) (changes []Change) {
	for dir := filepath.Dir(name); dir != "."; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(r.files.Root(), dir)); !os.IsNotExist(err) {
			break
		}
		changes = append(changes, Change{Path: dir, After: version{Mode: workspace.Folder | 0o755}})
	}
	return changes
}

// correct takes back the changes that were not made, and notes the mode that the umask gave to what is new.
func (r *Recorder) correct(changes []Change, made bool) {
	var corrections []Change
	for _, c := range changes {
		actual := c.After
		if !made {
			actual = c.Before
		} else if c.Before.Mode == 0 {
			if info, err := os.Lstat(filepath.Join(r.files.Root(), c.Path)); err == nil {
				actual.Mode = actual.Mode.Kind() | workspace.Mode(info.Mode().Perm())
			}
		}
		if c.Before, c.After = c.After, actual; c.Before != c.After {
			corrections = append(corrections, c)
		}
	}
	_ = r.note(entry{Changes: corrections, Written: true}) // End stores them, or fails
}

func (r *Recorder) uncover(path, reason string) {
	_ = r.note(entry{Uncovered: []event.Uncovered{{Path: path, Reason: reason}}}) // End stores it, or fails
}

// Record returns the generation so far, without what a scan has yet to find.
func (r *Recorder) Record() *Record {
	r.mu.Lock()
	defer r.mu.Unlock()
	record := r.record
	if record.Draft {
		record.Unlanded = r.series.changes()
	} else {
		record.Changes = r.series.changes()
	}
	return &record
}

// Changed returns the sorted paths, from the root, of the files that the turn has changed so far.
func (r *Recorder) Changed(ctx context.Context) ([]string, error) {
	err := r.awaitScan(ctx)
	return paths(r.Record().made(), all), err
}

// Fingerprint is equal at two moments exactly if the turn has changed the same files, and the user sees
// the same in them.
func (r *Recorder) Fingerprint(ctx context.Context) (string, error) {
	names, err := r.Changed(ctx)
	if err != nil {
		return "", err
	}
	sum, through := sha256.New(), r.files.Many(ctx)
	for _, name := range names {
		content, err := through(name).Look(ctx, name)
		if err != nil {
			return "", fmt.Errorf("read %s: %w", name, err)
		}
		fmt.Fprintf(sum, "%s\x00%o %d\x00%s", name, content.Mode, len(content.Data), content.Data)
	}
	return fmt.Sprintf("%x", sum.Sum(nil)), nil
}

// Before returns what one of the [Recorder.Changed] files held before the turn, and whether it existed.
func (r *Recorder) Before(path string) (data []byte, existed bool, err error) {
	changes := r.Record().made()
	i := slices.IndexFunc(changes, func(c Change) bool { return c.Path == path })
	if i < 0 {
		return nil, false, fmt.Errorf("the turn has not changed %s", path)
	}
	content, err := r.store.get(changes[i].Before)
	return content.Data, hasData(changes[i].Before), err
}

// Reject keeps the present files as an attempt, with what the check said of them.
func (r *Recorder) Reject(ctx context.Context, output string) error {
	if err := r.awaitScan(ctx); err != nil {
		return err
	}
	return r.note(entry{Attempt: &Attempt{Changes: r.Record().made(), Output: output}})
}

// End waits for the last scan and stores the generation. No command of the turn may still be running.
// The record is returned even if it could not be stored.
func (r *Recorder) End(outcome Outcome) (*Record, error) {
	_ = r.awaitScan(context.Background()) // which never ends
	r.stopObserve()
	if scanner := r.commands.scanner; scanner != nil {
		r.store.chores.Go(scanner.Close)
	}
	record := r.Record()
	record.Outcome = outcome
	record.Verdict = cmp.Or(record.Verdict, event.Unchecked)
	err := r.store.save(record)
	if r.closeJournal(); err == nil {
		os.Remove(r.store.path(journals, record.Number))
	}
	return record, err
}
