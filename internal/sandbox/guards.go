package sandbox

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"vibed/policy"
)

// Nested repositories and environment files are looked for in the folders nearest the root, so that a start stays quick.
const (
	searchedFolders = 300
	maxRepositories = 200
)

// guards are the paths that a back end covers with mounts, as commands see them. A mount is lost when
// the host replaces its file, so they are checked before every command.
type guards struct {
	spec Spec
	// repositories are to be read-only: each .git, and what a .git file or link points to.
	repositories []string
	// secrets are the secrets files and folders in the workspace's root, and the nested
	// environment files, that git does not track.
	secrets []string
	nested  []string // the environment files in the searched folders, from the root
	// gitIsLink says that a command could replace .git, since no mount can cover a link.
	gitIsLink bool

	files map[string]os.FileInfo // those that are covered
	held  []*os.File             // the same, kept open so that no successor gets their inode numbers

	listings listings

	mu    sync.Mutex
	known []string // the names in the root that call for no new start
}

func findGuards(spec Spec) *guards {
	g := &guards{spec: spec, files: map[string]os.FileInfo{}}
	g.known = g.sensitiveNames()
	g.findRepositories()
	slices.Sort(g.nested)
	g.nested = slices.Compact(g.nested) // a submodule is searched twice
	g.findSecrets()
	for _, path := range slices.Concat(g.repositories, g.secrets) {
		if info, err := os.Lstat(spec.onHost(path)); err == nil {
			g.files[path] = info
		}
		if file, err := os.OpenFile(spec.onHost(path), os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOFOLLOW, 0); err == nil {
			g.held = append(g.held, file)
		}
	}
	return g
}

func (g *guards) close() {
	for _, file := range g.held {
		file.Close()
	}
}

// outdated returns a path that the mounts no longer protect, or "".
func (g *guards) outdated() string {
	for path, then := range g.files {
		if now, err := os.Lstat(g.spec.onHost(path)); err != nil || !os.SameFile(then, now) {
			return path
		}
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, name := range g.sensitiveNames() {
		if !slices.Contains(g.known, name) {
			return filepath.Join(g.spec.Root, name)
		}
	}
	return ""
}

// accept takes note of secrets files that a command made, and so knows already.
func (g *guards) accept(changed []string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, name := range changed {
		if policy.Secret(name) && !slices.Contains(g.known, name) {
			g.known = append(g.known, name)
		}
	}
}

func (g *guards) covers(path string) bool {
	return withinAny(path, g.repositories) || withinAny(path, g.secrets) || within(path, g.spec.Root) && slices.ContainsFunc(g.spec.Hidden,
		func(hidden string) bool { return within(hidden, g.spec.Root) && within(path, hidden) })
}

func (g *guards) sensitiveNames() []string {
	return slices.DeleteFunc(g.listings.names(g.spec.source()), func(name string) bool { return name != ".git" && !policy.Secret(name) })
}

// findSecrets passes over tracked files: git could show them anyway, and would take them for changed.
func (g *guards) findSecrets() {
	// Where there once was no repository, a command may have made the index.
	untrusted := filepath.Join(g.spec.State, "had-no-repository")
	if !slices.Contains(g.known, ".git") {
		_ = os.WriteFile(untrusted, nil, 0o600) // Without a state folder nothing starts.
	}
	index := sync.OnceValue(func() []byte {
		if _, err := os.Stat(untrusted); err == nil || g.gitIsLink {
			return nil
		}
		return readUpTo(filepath.Join(g.spec.onHost(g.gitDir(g.spec.Root)), "index"), 64<<20)
	})
	for _, name := range slices.Concat(g.known, g.nested) {
		// In the index, a path follows its length.
		if name != ".git" && !bytes.Contains(index(), append([]byte{0, byte(len(name))}, name+"\x00"...)) {
			g.secrets = append(g.secrets, filepath.Join(g.spec.Root, name))
		}
	}
}

func (g *guards) findRepositories() {
	root := g.spec.Root
	queue := []string{root}
	for line := range strings.Lines(string(readSmall(filepath.Join(g.spec.source(), ".gitmodules")))) {
		if key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "path" {
			queue = append(queue, filepath.Join(root, strings.Trim(value, " \t\r\n\"")))
		}
	}
	for i, limit := 0, len(queue)+searchedFolders; i < len(queue) && len(g.repositories) < maxRepositories; i++ {
		if !g.direct(queue[i]) {
			continue
		}
		entries, _ := os.ReadDir(g.spec.onHost(queue[i]))
		for _, entry := range entries {
			if entry.Name() == ".git" {
				g.addRepository(queue[i], entry)
			} else if i > 0 && entry.Type().IsRegular() && strings.HasPrefix(entry.Name(), ".env") && policy.Secret(entry.Name()) {
				name, _ := filepath.Rel(root, filepath.Join(queue[i], entry.Name()))
				g.nested = append(g.nested, name)
			} else if entry.IsDir() && len(queue) < limit && !among(entry.Name(), dependencyFolders) {
				queue = append(queue, filepath.Join(queue[i], entry.Name()))
			}
		}
	}
	// A workspace may be a part of a repository. One in the home folder tends to hold its secrets.
	for dir := filepath.Dir(root); !slices.Contains(g.known, ".git") && dir != "/" && !within(g.spec.resolveHome(), dir); dir = filepath.Dir(dir) {
		if info, err := os.Lstat(filepath.Join(dir, ".git")); err == nil && info.IsDir() {
			g.repositories = append(g.repositories, filepath.Join(dir, ".git"))
			break
		}
	}
	g.repositories = outermost(g.repositories)
}

// direct reports whether the path exists in the workspace, with no link on its way.
func (g *guards) direct(path string) bool {
	resolved, _ := filepath.EvalSymlinks(g.spec.onHost(path))
	return within(path, g.spec.Root) && resolved == g.spec.onHost(path)
}

func (g *guards) addRepository(dir string, dotGit os.DirEntry) {
	if dotGit.Type() != os.ModeSymlink {
		g.repositories = append(g.repositories, filepath.Join(dir, ".git"))
	} else if dir == g.spec.Root {
		g.gitIsLink = true
	}
	gitDir := g.gitDir(dir)
	if dotGit.IsDir() || !g.direct(gitDir) && !g.pointsBack(gitDir, dir) {
		return
	}
	for _, path := range []string{gitDir, g.pointer(gitDir, "commondir", "")} {
		// What lies in the workspace may be a command's work, and so cannot vouch for anything outside.
		if g.direct(path) && !within(dir, path) || !within(gitDir, g.spec.Root) && g.spec.resolve(path) != "" {
			g.repositories = append(g.repositories, path)
		}
	}
}

func (g *guards) gitDir(dir string) string {
	dotGit := filepath.Join(dir, ".git")
	if target, err := os.Readlink(g.spec.onHost(dotGit)); err == nil {
		return joinOrAbsolute(dir, target)
	}
	if target := g.pointer(dir, ".git", "gitdir: "); target != "" {
		return target
	}
	return dotGit
}

// pointsBack reports whether a repository outside names dir as its worktree or as a submodule's. A
// command can write a .git file that names any folder.
func (g *guards) pointsBack(gitDir, dir string) bool {
	return g.spec.resolve(gitDir) != "" &&
		(g.pointer(gitDir, "gitdir", "") == filepath.Join(dir, ".git") || g.pointer(gitDir, "config", "worktree = ") == dir)
}

// pointer returns the path that follows the prefix on a line of a file in dir, or "".
func (g *guards) pointer(dir, name, prefix string) string {
	for line := range strings.Lines(string(readSmall(g.spec.onHost(filepath.Join(dir, name))))) {
		if path, ok := strings.CutPrefix(strings.TrimSpace(line), prefix); ok {
			return joinOrAbsolute(dir, path)
		}
	}
	return ""
}

func joinOrAbsolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
