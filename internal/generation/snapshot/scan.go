package snapshot

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"vibed/internal/ignore"
	"vibed/internal/tree"
	"vibed/internal/workspace"
)

// tempPrefix begins the name of a file that vibed is about to rename into place.
const tempPrefix = ".vibed-write-"

// A Scanner finds the changes during one turn. Its first scan looks at every file. Later ones look
// only where the kernel says that something happened, if it can say so.
type Scanner struct {
	*Snapshot
	env      []string
	progress func(done, total int)
	watcher  *watcher
	rules    *ignore.Folder // as of the last whole scan
	top      fs.FileInfo    // the root, as of the same
	trusted  bool           // the snapshot lacks only what the watcher has heard of
	marked   bool
	since    []Difference
}

// Scanner finds git's settings through env. Progress, if set, is called while many files are read.
func (s *Snapshot) Scanner(env []string, progress func(done, total int)) *Scanner {
	return &Scanner{Snapshot: s, env: env, progress: progress, watcher: newWatcher(s.root)}
}

// Close stops watching, which can take the kernel some milliseconds.
func (s *Scanner) Close() { s.watcher.close() }

// Mark makes [Scanner.SinceMark] start anew.
func (s *Scanner) Mark() { s.marked, s.since = true, nil }

// SinceMark returns the changes that were committed since the mark, if there is one.
func (s *Scanner) SinceMark() []Difference { return s.since }

// Commit makes the result of a scan the known state.
func (s *Scanner) Commit(differences []Difference) error {
	for _, d := range differences {
		if s.marked && d.Touched() {
			s.since = append(s.since, d)
		}
	}
	return s.Snapshot.Commit(differences)
}

// A Scope is where a scan has to look. The zero Scope is everywhere.
type Scope struct{ paths map[string]bool }

// Stirred returns where something has happened since the last call. Each Scope must be scanned and committed.
func (s *Scanner) Stirred() Scope {
	paths, complete := s.watcher.take()
	for path := range paths {
		complete = complete && filepath.Base(path) != ".gitignore"
	}
	// The watches follow a root that is moved away, and all that they had heard of would seem deleted.
	if top, _ := os.Stat(s.root); !complete || !s.trusted || !os.SameFile(top, s.top) {
		return Scope{}
	}
	return Scope{paths}
}

// CatchUp commits all that has changed, including what changes while a scan of all files is under way.
func (s *Scanner) CatchUp(ctx context.Context) error {
	for scope := s.Stirred(); ; {
		started := time.Now()
		differences, err := s.Scan(ctx, scope)
		if err != nil {
			return err
		}
		_ = s.Commit(differences) // only the next daemon needs the snapshot on disk
		if scope.paths != nil || time.Since(started) < Tick || !s.watcher.hears() {
			return nil
		}
		if scope = s.Stirred(); scope.paths == nil {
			s.trusted = false // the next scan has to make up for what was not heard
			return nil
		}
	}
}

// Scan stores the content of what has changed, and returns the differences, sorted by path.
func (s *Scanner) Scan(ctx context.Context, scope Scope) (differences []Difference, err error) {
	s.load()
	s.trusted = false
	var found []sighting
	var covers func(path string) bool
	if scope.paths == nil {
		s.top, _ = os.Stat(s.root) // the walk fails too
		s.rules, covers = ignore.Open(filepath.Clean(s.root), s.env), func(string) bool { return true }
		found, err = s.walk(ctx, covers, covers)
	} else {
		found, covers, err = s.visit(ctx, scope.paths)
	}
	if err != nil {
		return nil, err
	}
	differences, present, err := s.compare(ctx, found, scope.paths)
	if err != nil {
		return nil, err
	}
	if covers != nil && present < len(s.entries) {
		differences = append(differences, s.vanished(found, covers)...)
	}
	if err := s.read(ctx, differences); err != nil {
		return nil, err
	}
	s.trusted = true
	slices.SortFunc(differences, func(a, b Difference) int { return strings.Compare(a.Path, b.Path) })
	return differences, nil
}

// A sighting is a path to look at, and what the walk knows against it.
type sighting struct {
	path string
	left Reason
}

// walk lists what wanted accepts, in the folders that enter accepts.
func (s *Scanner) walk(ctx context.Context, enter, wanted func(string) bool) ([]sighting, error) {
	var mu sync.Mutex
	var ignored []string
	s.watcher.add("")
	listing, err := tree.Walk{Root: s.root, Rules: s.rules, Enter: func(folder string) bool {
		if wanted(folder) {
			s.watcher.add(folder) // before it is read, so that nothing falls between the two
		}
		return enter(folder)
	}, Skip: func(path string) {
		if wanted(path) {
			s.watcher.add(path) // if it is a folder, to say that something in it changed
		}
		mu.Lock()
		defer mu.Unlock()
		ignored = append(ignored, path)
	}}.List(ctx)
	readable := slices.DeleteFunc(listing.Folders, func(folder string) bool {
		_, unreadable := slices.BinarySearch(listing.Unreadable, folder)
		return unreadable
	})
	found := make([]sighting, 0, len(listing.Files)+len(listing.Links)+len(readable)+len(ignored))
	add := func(left Reason, lists ...[]string) {
		for _, list := range lists {
			for _, path := range list {
				if wanted(path) && !private(path) {
					found = append(found, sighting{path, left})
				}
			}
		}
	}
	add(0, listing.Files, listing.Links, readable)
	add(Ignored, ignored)
	add(Unreadable, listing.Unreadable)
	return found, err
}

func private(path string) bool {
	name := path[strings.LastIndexByte(path, '/')+1:]
	return name == ".git" || strings.HasPrefix(name, tempPrefix)
}

// visit looks at paths, and at all that is in those that are or were folders. If any was one, inside
// says where files may have vanished.
func (s *Scanner) visit(ctx context.Context, paths map[string]bool) (found []sighting, inside func(string) bool, err error) {
	folders, ways, ignored := map[string]bool{}, map[string]bool{}, map[string]bool{}
	hadFolder := false
	for path := range paths {
		above := s.entries[parent(path)]
		if above.Left == Ignored && !below(paths, path) && !ignored[parent(path)] {
			ignored[parent(path)], found = true, append(found, sighting{parent(path), Ignored})
		}
		if private(path) || below(paths, path) || (parent(path) != "" && (above.Mode.Kind() != workspace.Folder || above.Left != 0)) {
			continue // a watch stays on a folder that was moved away
		}
		was, isFolder := s.entries[path], s.Stat(path).Mode.Kind() == workspace.Folder
		hadFolder = hadFolder || was.Mode.Kind() == workspace.Folder || (isFolder && was.Mode != 0)
		switch {
		case isFolder || was.Mode.Kind() == workspace.Folder:
			for folders[path] = true; path != ""; path = parent(path) {
				ways[path] = true
			}
		case was.Left == Ignored || (was.Mode == 0 && s.rules.Ignores(path, false)):
			found = append(found, sighting{path, Ignored})
		default:
			found = append(found, sighting{path, 0})
		}
	}
	if len(folders) == 0 {
		return found, nil, nil
	}
	inside = func(path string) bool { return folders[path] || below(folders, path) }
	more, err := s.walk(ctx, func(folder string) bool { return ways[folder] || inside(folder) }, inside)
	if !hadFolder {
		inside = nil
	}
	return append(found, more...), inside, err
}

func below(folders map[string]bool, path string) bool {
	for path = parent(path); path != "" && !folders[path]; {
		path = parent(path)
	}
	return path != ""
}

// inParallel calls each for all parts of items, on every core.
func inParallel[T any](ctx context.Context, items []T, each func(part []T) error) error {
	const batch = 64
	n := len(items)
	var next atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range min(runtime.GOMAXPROCS(0), n/batch+1) {
		group.Go(func() error {
			for end := int(next.Add(batch)); end-batch < n && ctx.Err() == nil; end = int(next.Add(batch)) {
				if err := each(items[end-batch : min(end, n)]); err != nil {
					return err
				}
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}
