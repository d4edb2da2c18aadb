// Package tree lists the files below a folder that git does not ignore. It opens none of them and
// follows no link, and it knows nothing of buffers, tools or generations.
package tree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"vibed/internal/ignore"
)

// A Walk says what to list. Paths are relative to Root.
type Walk struct {
	Root string
	// Env is where git's settings are found: HOME, XDG_CONFIG_HOME and the GIT_CONFIG variables.
	Env []string
	// Rules, if set, are those of Root, so that several walks read them once.
	Rules *ignore.Folder
	// WithIgnored lists ignored files too, though never what is in .git.
	WithIgnored bool
	// Enter, if set, is asked before a subfolder is read, from several goroutines at once.
	Enter func(folder string) bool
	// Skip, if set, is told of each ignored file and folder, from several goroutines at once.
	Skip func(path string)
	// Planned holds files that may not be on disk yet, to be listed as if they were.
	Planned []string
}

// A Listing is what a walk found. Each list is sorted by bytes.
type Listing struct {
	Files      []string // regular files; pipes, sockets and devices are in no list
	Links      []string
	Folders    []string // also those that were not entered
	Unreadable []string // folders whose content is missing from the lists
	Ignored    bool     // whether a rule left anything out
}

// Files returns the sorted paths of the files and links below root that git does not ignore, with
// those in submodules. It leaves out the content of a subfolder that cannot be read; [Walk.List]
// names these.
func Files(ctx context.Context, root string, env []string) ([]string, error) {
	listing, err := Walk{Root: root, Env: env}.List(ctx)
	paths := append(listing.Files, listing.Links...)
	slices.Sort(paths)
	return paths, err
}

// List walks the folders in parallel. It fails only if Root cannot be read or ctx ends.
func (w Walk) List(ctx context.Context) (Listing, error) {
	root, entries, err := readRoot(w.Root)
	if errors.Is(err, fs.ErrNotExist) && len(w.Planned) > 0 {
		root, err = filepath.Abs(w.Root)
	}
	if err != nil {
		return Listing{}, fmt.Errorf("list files: %w", err)
	}
	rules := w.Rules
	if rules == nil && !w.WithIgnored {
		rules = ignore.Open(root, w.Env)
	}
	w.Root = strings.TrimSuffix(root, "/") + "/"
	run := &walker{Walk: w}
	run.group.SetLimit(runtime.GOMAXPROCS(0))
	run.group.Go(func() error { return run.visit(ctx, "", entries, rules) })
	if err := run.group.Wait(); err != nil {
		return Listing{}, err
	}
	found := run.found
	for _, path := range w.Planned {
		if rules == nil || !rules.Ignores(path, false) {
			found.Files = append(found.Files, path)
			for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
				found.Folders = append(found.Folders, dir)
			}
		}
	}
	for _, list := range []*[]string{&found.Files, &found.Links, &found.Folders, &found.Unreadable} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	return found, nil
}

func readRoot(path string) (root string, entries []fs.DirEntry, err error) {
	if root, err = filepath.Abs(path); err != nil {
		return "", nil, err
	}
	if root, err = filepath.EvalSymlinks(root); err != nil {
		return "", nil, err
	}
	entries, err = os.ReadDir(root)
	return root, entries, err
}

type walker struct {
	Walk
	group errgroup.Group

	mu    sync.Mutex
	found Listing
}

// visit takes a prefix that is empty or ends in a slash, and nil rules to ignore nothing.
func (w *walker) visit(ctx context.Context, prefix string, entries []fs.DirEntry, rules *ignore.Folder) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	here := Listing{Files: make([]string, 0, len(entries))}
	for _, entry := range entries {
		switch name, kind := entry.Name(), entry.Type(); {
		case name == ".git":
		case rules != nil && rules.Ignores(name, kind.IsDir()):
			if here.Ignored = true; w.Skip != nil {
				w.Skip(prefix + name)
			}
		case kind.IsRegular():
			here.Files = append(here.Files, prefix+name)
		case kind.IsDir():
			here.Folders = append(here.Folders, prefix+name)
		case kind&fs.ModeSymlink != 0:
			here.Links = append(here.Links, prefix+name)
		}
	}
	w.add(here)
	for _, folder := range here.Folders {
		if w.Enter != nil && !w.Enter(folder) {
			continue
		}
		// Waiting for a free goroutine could deadlock, since all of them may be waiting here.
		if enter := func() error { return w.enter(ctx, folder, rules) }; !w.group.TryGo(enter) {
			if err := enter(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *walker) enter(ctx context.Context, folder string, rules *ignore.Folder) error {
	entries, err := os.ReadDir(w.Root + folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		w.add(Listing{Unreadable: []string{folder}})
	}
	if rules != nil {
		rules = rules.Enter(filepath.Base(folder), entries)
	}
	return w.visit(ctx, folder+"/", entries, rules)
}

func (w *walker) add(more Listing) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.found.Files = append(w.found.Files, more.Files...)
	w.found.Links = append(w.found.Links, more.Links...)
	w.found.Folders = append(w.found.Folders, more.Folders...)
	w.found.Unreadable = append(w.found.Unreadable, more.Unreadable...)
	w.found.Ignored = w.found.Ignored || more.Ignored
}
