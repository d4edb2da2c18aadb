package snapshot

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"vibed/internal/generation/objects"
	"vibed/internal/textfile"
	"vibed/internal/workspace"
)

// packFrom is the number of new files from which one pack costs less than a file for each.
const packFrom = 100

// compare returns the paths whose stamps have changed or prove nothing, and how many were known.
func (s *Scanner) compare(ctx context.Context, found []sighting, stirred map[string]bool) (differences []Difference, known int, err error) {
	var mu sync.Mutex
	var present atomic.Int64
	differences = slices.Grow(differences, max(len(found)-len(s.entries), 0)) // at least so many are new
	look := func(f sighting, now Entry) {
		path := f.path
		was, ok := s.entries[path]
		if ok {
			present.Add(1)
		}
		if now.Mode != 0 {
			now.Left = cmp.Or(f.left, now.Left)
		}
		if now.Mode.Kind() == workspace.Folder && now.Left == 0 {
			now.stamp = stamp{} // what it holds speaks for itself
		}
		sameStamp := was.Mode == now.Mode && was.stamp == now.stamp
		if sameStamp && !was.racy && !stirred[path] && (was.Left == now.Left || (now.Left == 0 && was.Left.lasts())) {
			return
		}
		mu.Lock()
		defer mu.Unlock()
		differences = append(differences, Difference{path, lookUp(s.entries, path), now})
	}
	err = inParallel(ctx, found, func(part []sighting) error {
		s.statAll(part, look)
		return nil
	})
	return differences, int(present.Load()), err
}

// lasts reports whether a reason holds for as long as the file is not written.
func (r Reason) lasts() bool { return r == TooLarge || r == OverBudget }

// vanished returns the known paths that a scan should have found.
func (s *Scanner) vanished(found []sighting, covers func(string) bool) (differences []Difference) {
	seen, left := make(map[string]bool, len(found)), map[string]Entry{}
	for _, f := range found {
		if seen[f.path] = true; f.left != 0 {
			left[f.path] = Entry{Version: s.Stat(f.path).Version, Left: f.left}
		}
	}
	for path, was := range s.entries {
		if !seen[path] && covers(path) {
			differences = append(differences, Difference{path, was, lookUp(left, path)})
		}
	}
	return differences
}

// read gives each file and link its ID, or the reason why it has none.
func (s *Scanner) read(ctx context.Context, differences []Difference) error {
	wanted := s.affordable(differences)
	put, finish := s.objects.Put, func() error { return nil }
	if len(wanted) >= packFrom {
		pack, err := s.objects.NewPack()
		if err != nil {
			return err
		}
		defer pack.Discard()
		put, finish = pack.Put, pack.Close
	}
	report := s.reporter(len(wanted))
	err := inParallel(ctx, wanted, func(part []*Difference) error {
		for _, d := range part {
			if err := cmp.Or(ctx.Err(), s.readOne(d, put)); err != nil {
				return err
			}
			report(false)
		}
		return nil
	})
	if err == nil {
		err = finish()
	}
	if err == nil {
		report(true)
	}
	return err
}

// affordable returns the differences whose content is to be read, and marks those that there is no room for.
func (s *Scanner) affordable(differences []Difference) (wanted []*Difference) {
	room := s.budget - s.bytes
	for i := range differences {
		d := &differences[i]
		room += d.Before.weight()
		switch {
		case d.After.Left != 0 || d.After.Mode == 0 || d.After.Mode.Kind() == workspace.Folder:
		case d.After.stamp.size > textfile.MaxSize:
			d.After.Left = TooLarge
		default:
			wanted, room = append(wanted, d), room-d.After.stamp.size
		}
	}
	if room < 0 {
		slices.SortFunc(wanted, func(a, b *Difference) int { return cmp.Compare(a.After.stamp.size, b.After.stamp.size) })
	}
	for room < 0 && len(wanted) > 0 {
		largest := wanted[len(wanted)-1]
		largest.After.Left = OverBudget
		wanted, room = wanted[:len(wanted)-1], room+largest.After.stamp.size
	}
	return wanted
}

// reporter returns what to call after each file, and last of all. A quick scan reports nothing.
func (s *Scanner) reporter(total int) func(finished bool) {
	const interval = 500 * time.Millisecond
	var mu sync.Mutex
	done, last, told := 0, time.Now(), false
	return func(finished bool) {
		mu.Lock()
		defer mu.Unlock()
		if done++; s.progress != nil && ((finished && told) || (done < total && time.Since(last) > interval)) {
			last, told = time.Now(), true
			s.progress(min(done, total), total)
		}
	}
}

var contents = sync.Pool{New: func() any { return new([]byte) }}

// readOne takes the stamp after the content, so that a write during the reading shows in it.
func (s *Scanner) readOne(d *Difference, put func([]byte) (objects.ID, error)) (err error) {
	buffer := contents.Get().(*[]byte)
	defer contents.Put(buffer)
	started, first := time.Now(), d.After
	*buffer, err = readContent(s.root+d.Path, first, *buffer)
	d.After = s.Stat(d.Path)
	switch {
	case d.After.Mode == 0 || d.After.Left != 0:
	case err != nil || d.After.Mode.Kind() != first.Mode.Kind() || d.After.stamp.size != int64(len(*buffer)):
		d.After.Left, d.After.racy = Unreadable, !errors.Is(err, fs.ErrPermission)
	default:
		d.After.racy = d.After.ChangedAfter(started.Add(-d.After.stamp.resolution()))
		d.After.ID, err = put(*buffer)
		return err
	}
	return nil
}

// Tick is the longest that the kernel's clock for files stands still.
const Tick = 10 * time.Millisecond

// resolution allows for file systems that keep whole seconds, or only even ones.
func (s stamp) resolution() time.Duration {
	if s.changed%int64(time.Second) == 0 {
		return 2*time.Second + Tick
	}
	return 2 * Tick
}

// readContent avoids os.Open, which makes several more system calls for each file.
func readContent(path string, e Entry, buffer []byte) ([]byte, error) {
	if e.Mode == workspace.Link {
		target, err := os.Readlink(path)
		return append(buffer[:0], target...), err
	}
	var fd int
	err := retried(func() (err error) {
		fd, err = unix.Open(path, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
		return err
	})
	if err != nil {
		return buffer, err
	}
	defer unix.Close(fd)
	buffer = slices.Grow(buffer[:0], int(e.stamp.size))[:e.stamp.size]
	for done, n := 0, 0; done < len(buffer); done += n {
		if err := retried(func() (err error) { n, err = unix.Read(fd, buffer[done:]); return err }); err != nil || n == 0 {
			return buffer, cmp.Or(err, io.ErrUnexpectedEOF)
		}
	}
	return buffer, nil
}
