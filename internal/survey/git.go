package survey

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"vibed/internal/environ"
	"vibed/internal/textfile"
	"vibed/policy"
)

// GitHazard goes by where settings are kept as well as by what they say, since a file that the
// agent may write can say something else by the time git reads it.
func (d disk) GitHazard(dir string) string {
	repo, hazard := d.discover(dir)
	if hazard != "" {
		return hazard
	}
	home := environ.Get(d.env, "HOME")
	for _, file := range [...]string{
		environ.Get(d.env, "GIT_CONFIG_SYSTEM"),
		environ.Get(d.env, "GIT_CONFIG_GLOBAL"),
		home + "/.gitconfig",
		cmp.Or(environ.Get(d.env, "XDG_CONFIG_HOME"), home+"/.config") + "/git/config",
	} {
		if file != "" && d.writable(from(dir, file)) {
			return d.takesSettings(from(dir, file))
		}
	}
	return d.inspect(repo, map[string]bool{})
}

// repository locates a work tree and its git folder. Outside git, folder is empty.
type repository struct{ tree, folder string }

// discover finds the repository of dir as git does.
func (d disk) discover(dir string) (repo repository, hazard string) {
	if folder := environ.Get(d.env, "GIT_DIR"); folder != "" {
		return repository{tree: dir, folder: from(dir, folder)}, ""
	}
	for tree := dir; ; tree = filepath.Dir(tree) {
		folder := gitFolder(tree)
		if folder != "" && valid(folder) {
			return repository{tree: tree, folder: folder}, ""
		}
		// Git passes over a ".git" that is not whole, but the agent could complete this one.
		if folder != "" && d.writable(folder+"/config") {
			return repository{}, d.takesSettings(folder + "/config")
		}
		if mayBeBare(tree) && d.writable(tree+"/config") {
			return repository{}, fmt.Sprintf("git may take the folder %s for a bare repository and run what its settings name", d.show(tree))
		}
		if mayBeBare(tree) && valid(tree) {
			return repository{tree: tree, folder: tree}, ""
		}
		if tree == filepath.Dir(tree) {
			return repository{tree: dir}, ""
		}
	}
}

// gitFolder returns what the ".git" in a folder is or points to, or "".
func gitFolder(tree string) string {
	entry := filepath.Join(tree, ".git")
	if target, ok := strings.CutPrefix(text(entry), "gitdir: "); ok {
		return from(tree, target)
	}
	if !exists(entry) {
		return ""
	}
	return entry
}

// commonFolder returns where a git folder keeps what all its work trees share.
func commonFolder(folder string) string {
	if common := text(folder + "/commondir"); common != "" {
		return from(folder, common)
	}
	return folder
}

func valid(folder string) bool {
	head, common := text(folder+"/HEAD"), commonFolder(folder)
	named := strings.HasPrefix(head, "ref: refs/") || len(head) >= 40 && strings.Trim(head, "0123456789abcdef") == ""
	return named && exists(common+"/objects") && exists(common+"/refs")
}

func mayBeBare(folder string) bool {
	return exists(folder+"/HEAD") && (exists(folder+"/refs") || exists(folder+"/commondir"))
}

// inspect checks a repository and its submodules, which "git status" and "git diff" enter.
func (d disk) inspect(repo repository, seen map[string]bool) string {
	if repo.folder == "" {
		_, hazard := d.settings(repo)
		return hazard
	}
	if seen[d.Resolve(repo.folder)] {
		return ""
	}
	seen[d.Resolve(repo.folder)] = true
	common := commonFolder(repo.folder)
	for _, file := range [...]string{repo.tree + "/.git", common + "/config", repo.folder + "/config.worktree", repo.folder + "/commondir"} {
		if d.writable(file) {
			return d.takesSettings(file)
		}
	}
	hooks, hazard := d.settings(repo)
	if hazard != "" {
		return hazard
	}
	// Refreshing the index is the one event that a reading command can cause.
	if hook := from(repo.tree, cmp.Or(hooks, common+"/hooks")) + "/post-index-change"; executable(hook) {
		return fmt.Sprintf("git may run the hook %s", d.show(hook))
	}
	for _, tree := range submodules(repo.tree) {
		if folder := gitFolder(tree); folder != "" {
			if hazard := d.inspect(repository{tree: tree, folder: folder}, seen); hazard != "" {
				return hazard
			}
		}
	}
	return ""
}

func submodules(tree string) (trees []string) {
	for line := range strings.Lines(text(tree + "/.gitmodules")) {
		if key, value, ok := strings.Cut(line, "="); ok && strings.EqualFold(strings.TrimSpace(key), "path") {
			trees = append(trees, filepath.Join(tree, strings.Trim(strings.TrimSpace(value), `"`)))
		}
	}
	return trees
}

// writable reports whether a file tool may change a file without asking, under its own name.
func (d disk) writable(file string) bool {
	p := policy.Policy{Mode: policy.Auto, Root: d.root, Disk: d}
	return p.Write(d.Resolve(file)).Decision == policy.Allowed
}

func (d disk) takesSettings(file string) string {
	return fmt.Sprintf("git takes settings, which can name programs to run, from the editable file %s", d.show(file))
}

// show quotes a path for a reason.
func (d disk) show(path string) string {
	name, _ := textfile.Relative(d.Resolve(d.root), d.Resolve(path))
	return fmt.Sprintf("%.100q", name)
}

// from leaves ".." in place, since what it means depends on the links before it.
func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return dir + "/" + path
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// text returns the start of a regular file without its last line ending, or "".
func text(path string) string {
	const most = 1 << 20
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	content, _ := io.ReadAll(io.LimitReader(file, most))
	return strings.TrimRight(string(content), "\r\n")
}
