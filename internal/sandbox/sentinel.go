package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"vibed/policy"
)

const (
	// dependencyFolders are large, and full of names such as .github that nothing acts on.
	dependencyFolders = "node_modules .venv venv __pycache__"
	// gitControls are the parts of .git that make git run something. The rest changes with every commit.
	gitControls = "config config.worktree commondir hooks"
	// maxStamps bounds the work before and after each command.
	maxStamps    = 200
	maxProtected = 100
)

// A sentinel tells which protected paths change while a command runs. It compares those at the root
// before and after, and learns of deeper ones from the kernel where it can.
type sentinel struct {
	root     string
	watch    *watch
	listings listings

	mu    sync.Mutex
	names map[string]bool
	told  map[string]stamp
}

func newSentinel(root string) *sentinel {
	s := &sentinel{root: root, names: map[string]bool{}, told: map[string]stamp{}}
	s.watch = newWatch(s)
	return s
}

// protectedName reports whether the policy asks before a file of this name is changed, in any mode.
func (s *sentinel) protectedName(name string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	protected, known := s.names[name]
	if !known {
		judge := policy.Policy{Mode: policy.Auto, Root: "/w", Disk: namesOnly{}}
		protected = judge.Write("/w/"+name).Decision != policy.Allowed
		if len(s.names) > 4096 {
			clear(s.names)
		}
		s.names[name] = protected
	}
	return protected
}

func (s *sentinel) protected(relative string) bool {
	if _, inGit, ok := strings.Cut("/"+relative, "/.git/"); ok {
		part, _, _ := strings.Cut(inGit, "/")
		return among(part, gitControls)
	}
	return slices.ContainsFunc(strings.Split(relative, "/"), s.protectedName)
}

// begin is called before a command, and what it returns after it.
func (s *sentinel) begin() (end func() []string) {
	deeper, before := s.watch.begin(), s.stamps()
	return func() []string {
		after, changed := s.stamps(), deeper()
		for _, stamps := range []map[string]stamp{before, after} {
			for path := range stamps {
				// Where the stamps are cut short, a missing one says nothing.
				both := before[path] != stamp{} && after[path] != stamp{}
				if before[path] != after[path] && (both || max(len(before), len(after)) < maxStamps || !strings.Contains(path, "/")) {
					changed = append(changed, path)
				}
			}
		}
		changed = outermost(changed)
		return changed[:min(len(changed), maxProtected)]
	}
}

// A stamp differs once a file has changed. Unlike its other times, a command cannot set this one back.
type stamp struct {
	inode   uint64
	size    int64
	changed int64
}

func (s *sentinel) stamps() map[string]stamp {
	stamps := map[string]stamp{}
	queue := slices.DeleteFunc(s.listings.names(s.root), func(name string) bool { return !s.protectedName(name) })
	for roots := len(queue); len(queue) > 0 && len(stamps) < max(roots, maxStamps); queue = queue[1:] {
		relative, path := queue[0], filepath.Join(s.root, queue[0])
		// What a link leads to is protected as well.
		info, err := os.Stat(path)
		if err != nil {
			if info, err = os.Lstat(path); err != nil {
				continue
			}
		}
		stat := info.Sys().(*syscall.Stat_t)
		if !info.IsDir() {
			stamps[relative] = stamp{stat.Ino, stat.Size, changeTime(stat)}
			continue
		}
		stamps[relative] = stamp{inode: stat.Ino, size: -1}
		names := strings.Fields(gitControls)
		if relative != ".git" {
			names = s.listings.names(path)
		}
		for _, name := range names {
			if relative != ".git/hooks" || !strings.HasSuffix(name, ".sample") {
				queue = append(queue, relative+"/"+name)
			}
		}
	}
	return stamps
}

// namesOnly is a disk without links, on which the policy goes by names alone.
type namesOnly struct{}

func (namesOnly) Resolve(path string) string                        { return filepath.Clean(path) }
func (namesOnly) Stat(string) (exists, folder bool)                 { return false, false }
func (namesOnly) List(string) []fs.DirEntry                         { return nil }
func (namesOnly) Program(_, _ string) string                        { return "" }
func (namesOnly) GitHazard(string) string                           { return "" }
func (namesOnly) Searched(string, []string, func(string) bool) bool { return false }
func (namesOnly) Tracked(string, []string, func(string) bool) bool  { return false }
