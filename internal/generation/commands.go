package generation

import (
	"context"
	"os"
	"slices"
	"sync"
	"time"

	"vibed/internal/event"
	"vibed/internal/generation/objects"
	"vibed/internal/generation/snapshot"
	"vibed/internal/workspace"
)

// commands is the part of a recorder that finds what commands change. The scan before a command takes
// in what the user has done, and the scan after it finds what the command did.
type commands struct {
	env      []string
	progress func(done, total int)

	turns     sync.Mutex // held while a command starts or ends
	running   int
	stopPulse func()

	mu      sync.Mutex
	scanner *snapshot.Scanner
	window  *window  // from a command's start until its changes are recorded
	found   []Change // in the last window
}

// A window is the time in which one or more commands ran without a pause.
type window struct {
	began, ended time.Time
	inDraft      bool
	scanned      chan struct{}
	claimed      map[string]bool    // the scan has nothing to add about these
	saved        map[string]version // what editors wrote meanwhile
}

func newWindow(began time.Time, inDraft bool) *window {
	return &window{began: began, inDraft: inDraft, scanned: make(chan struct{}), claimed: map[string]bool{}, saved: map[string]version{}}
}

// Command must be called before a command that may write is started, and done once it has ended. What
// changes between the two is the turn's. The turn's first command waits for a scan of all files.
//
// The error is only ever that of ctx. If the files cannot be scanned, the generation says so.
func (r *Recorder) Command(ctx context.Context) (done func(), err error) {
	c := &r.commands
	c.turns.Lock()
	defer c.turns.Unlock()
	if c.running == 0 {
		if err := r.awaitScan(ctx); err != nil {
			return nil, err
		}
		if err := r.openWindow(ctx); ctx.Err() != nil && err != nil {
			return nil, ctx.Err()
		} else if err != nil {
			r.uncover(".", "what a command changed is not known: "+err.Error())
			return func() {}, nil
		}
	}
	c.running++
	return sync.OnceFunc(func() {
		c.turns.Lock()
		defer c.turns.Unlock()
		if c.running--; c.running == 0 {
			r.closeWindow()
		}
	}), nil
}

func (r *Recorder) openWindow(ctx context.Context) error {
	c := &r.commands
	if err := r.store.prepare(); err != nil {
		return err
	}
	w := newWindow(time.Now(), r.record.Draft)
	c.mu.Lock()
	if c.scanner == nil {
		c.scanner = r.store.snapshotOf(r.files.Root()).Scanner(c.env, c.progress)
	}
	c.window = w // already, since an editor may save a file that the scan has passed
	c.mu.Unlock()
	err := c.scanner.CatchUp(ctx)
	if err == nil {
		err = r.note(entry{Commands: new(true), Time: w.began})
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil {
		c.window = nil
		return err
	}
	for name, saved := range w.saved {
		if c.scanner.Current(name) {
			delete(w.saved, name) // the scan has seen that, or something later
		} else {
			r.noteSaved(Change{Path: name, After: saved})
		}
	}
	c.stopPulse = pulse(r.store.path(journals, r.record.Number))
	return nil
}

// closeWindow leaves the scan running behind the model's thinking. It waits for one tick of the
// clock at most, after which a file's time tells whether it was written after the command.
func (r *Recorder) closeWindow() {
	c := &r.commands
	c.stopPulse()
	c.mu.Lock()
	w := c.window
	w.ended = time.Now()
	c.mu.Unlock()
	_ = r.note(entry{Time: w.ended}) // only a crash makes it matter
	scope := c.scanner.Stirred()
	go func() {
		defer close(w.scanned)
		r.scanWindow(w, scope)
	}()
	select {
	case <-w.scanned:
	case <-time.After(snapshot.Tick):
	}
}

func (r *Recorder) scanWindow(w *window, scope snapshot.Scope) {
	c := &r.commands
	differences, err := c.scanner.Scan(context.Background(), scope)
	c.mu.Lock()
	defer c.mu.Unlock()
	found := w.attribute(differences)
	if err != nil {
		found.Uncovered = []event.Uncovered{{Path: ".", Reason: "what a command changed is not known: " + err.Error()}}
	}
	found.Commands = new(false)
	_ = r.note(found) // End stores it, or fails
	_ = c.scanner.Commit(differences)
	c.window, c.found = nil, found.Changes
}

// attribute says what the commands did. In doubt a change is the user's, and is named.
func (w *window) attribute(differences []snapshot.Difference) (found entry) {
	onlyCopy := w.movedIn(differences)
	for _, d := range differences {
		if saved, ok := w.saved[d.Path]; ok {
			if d.Before = (snapshot.Entry{Version: saved}); d.After.Left != 0 {
				continue
			}
		}
		uncover := func(reason string) {
			found.Uncovered = append(found.Uncovered, event.Uncovered{Path: d.Path, Reason: reason})
		}
		switch {
		case w.claimed[d.Path] || !d.Touched():
		case d.After.Left != 0:
			uncover(d.After.Left.String())
		case d.Before.Left != 0:
			uncover(d.Before.Left.String())
		case d.After.ChangedAfter(w.ended):
			uncover("written after the command had ended")
		case onlyCopy(d):
			uncover("perhaps moved here from a path that is not recorded")
		default:
			found.Changes = append(found.Changes, Change{Path: d.Path, Before: d.Before.Version, After: d.After.Version, ByCommand: true})
		}
	}
	return found
}

// movedIn recognises a new file that may be one that was ignored, under another name. An undo would
// delete it, and could not put it back where it was. In a draft it is a copy, and the original stays.
func (w *window) movedIn(differences []snapshot.Difference) func(snapshot.Difference) bool {
	possible, known := false, map[objects.ID]bool{}
	for _, d := range differences {
		possible = possible || (d.Before.Left != 0 && d.Before.Mode != 0 && d.Touched())
		known[d.Before.ID] = true
	}
	return func(d snapshot.Difference) bool {
		return possible && !w.inDraft && d.Before.Mode == 0 && !known[d.After.ID] && d.After.Mode.Kind() == workspace.File && d.After.Predates(w.began)
	}
}

// awaitScan returns once all that ended commands did is recorded.
func (r *Recorder) awaitScan(ctx context.Context) error {
	c := &r.commands
	c.mu.Lock()
	w := c.window
	scanning := w != nil && !w.ended.IsZero()
	c.mu.Unlock()
	if !scanning {
		return nil
	}
	select {
	case <-w.scanned:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// claim records what the last commands did to a file that is about to be edited, so that the edit need
// not wait for their scan.
func (r *Recorder) claim(name string, disk workspace.Content) (err error) {
	c := &r.commands
	c.mu.Lock()
	defer c.mu.Unlock()
	w := c.window
	if w == nil || w.ended.IsZero() || w.claimed[name] {
		return nil
	}
	now := c.scanner.Stat(name)
	if now.Version, err = r.store.put(disk); err != nil {
		return err
	}
	found := w.attribute([]snapshot.Difference{{Path: name, Before: c.scanner.Get(name), After: now}})
	w.claimed[name] = true
	return r.note(found)
}

// Saved implements [workspace.Observer].
func (r *Recorder) Saved(path string) {
	c := &r.commands
	name, excuse := r.name(path)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.scanner == nil || excuse != "" {
		return
	}
	if c.scanner.Get(name).Left != 0 {
		if c.window != nil {
			c.window.claimed[name] = true
			r.noteSaved(Change{Path: name, Unsure: true})
		}
		return
	}
	// The scan waits for the answer, since without it the user's text would pass for a command's.
	content, err := r.files.LastSaved(context.Background(), path)
	var saved version
	if err == nil {
		saved, err = r.store.put(content)
	}
	switch {
	case c.window != nil && err != nil:
		c.window.claimed[name] = true
		r.noteSaved(Change{Path: name, Unsure: true})
	case c.window != nil:
		c.window.saved[name] = saved
		r.noteSaved(Change{Path: name, After: saved})
	}
	// The news may come after the scan, which then took this very write for a command's.
	if i := slices.IndexFunc(c.found, func(f Change) bool { return f.Path == name && f.After == saved }); i >= 0 && c.scanner.Current(name) {
		_ = r.note(entry{Changes: []Change{{Path: name, Before: saved, After: c.found[i].Before}}}) // End stores it, or fails
		c.found = slices.Delete(c.found, i, i+1)
	}
}

// noteSaved keeps a save from passing for a command's work after a crash.
func (r *Recorder) noteSaved(c Change) { _ = r.note(entry{Saved: []Change{c}}) }

// pulseEvery bounds how well the moment of a crash is known.
const pulseEvery = 100 * time.Millisecond

// pulse keeps a file's time current until stop is called.
func pulse(path string) (stop func()) {
	stopped, ticker := make(chan struct{}), time.NewTicker(pulseEvery)
	var beating sync.WaitGroup
	beating.Go(func() {
		for {
			select {
			case now := <-ticker.C:
				_ = os.Chtimes(path, now, now)
			case <-stopped:
				return
			}
		}
	})
	return func() {
		ticker.Stop()
		close(stopped)
		beating.Wait()
	}
}
