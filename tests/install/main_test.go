// Package install_test installs vibed as docs/install.md says, outside the checkout, and uses it there.
package install_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	. "vibed/internal/vibetest"
)

func TestMain(m *testing.M) { Main(m) }

// compiling allows for a cold cache, since no other test builds with a release's flags.
const compiling = 12 * time.Minute

const commitDate = "2026-03-04T05:06:07Z"

// documented returns the block of code in docs/install.md that holds part.
func documented(env *Env, part string) string {
	env.T.Helper()
	page := env.Read(filepath.Join(Source(), "docs", "install.md"))
	for _, block := range regexp.MustCompile("(?s)```\\w*\n(.*?)```").FindAllStringSubmatch(page, -1) {
		if strings.Contains(block[1], part) {
			return strings.TrimSpace(block[1])
		}
	}
	env.T.Fatalf("docs/install.md has no block with %q", part)
	return ""
}

// shell runs a script in a folder.
func shell(env *Env, variables []string, dir, script string) Result {
	env.T.Helper()
	cmd := exec.Command("/bin/sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, variables
	return env.Spawn(cmd).WaitFor(compiling)
}

// succeed is [shell] for a script that must not fail. It returns the standard output.
func succeed(env *Env, variables []string, dir, script string) string {
	env.T.Helper()
	r := shell(env, variables, dir, script)
	if r.Status != 0 {
		env.T.Fatalf("%s\nexited with %d:\n%s\n%s", script, r.Status, r.Stdout, r.Stderr)
	}
	return r.Stdout
}

// builder returns the variables of the user with Go, git and Node.js. Go keeps its settings and caches, and fetches nothing.
func builder(env *Env) []string {
	env.T.Helper()
	names := []string{"GOCACHE", "GOMODCACHE", "GOFLAGS", "GOROOT"}
	out, err := exec.Command("go", append([]string{"env"}, names...)...).Output()
	Must(env.T, err)
	variables := append(slices.Clone(env.Vars), "GOPROXY=off", "GOTOOLCHAIN=local", "PATH="+os.Getenv("PATH"), "GIT_COMMITTER_DATE="+commitDate)
	for i, value := range strings.Split(string(out), "\n")[:len(names)] {
		variables = append(variables, names[i]+"="+value)
	}
	return variables
}

// publish commits the working tree, as it is now, to a new repository, and returns that and its commit.
func publish(env *Env) (repository, commit string) {
	env.T.Helper()
	repository = filepath.Join(env.Home, "origin")
	source, err := filepath.EvalSymlinks(Source())
	Must(env.T, err)
	built := []string{".git", ".tools", "dist", "eval-out", "vibed", "vibed.vsix"}
	Must(env.T, fs.WalkDir(os.DirFS(source), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (slices.Contains(built, name) || entry.Name() == "node_modules"):
			return fs.SkipDir
		case slices.Contains(built, name) || !entry.Type().IsRegular():
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		env.Write(filepath.Join(repository, name), env.Read(filepath.Join(source, name)))
		return os.Chmod(filepath.Join(repository, name), info.Mode())
	}))
	commit = succeed(env, builder(env), repository,
		"git init -q; git add .; git -c user.name=test -c user.email=test@example.invalid commit -q -m source; git rev-parse HEAD")
	return repository, strings.TrimSpace(commit)
}

// clone returns a new checkout in the home folder. A script can come first, such as a umask.
func clone(env *Env, repository, name, first string) string {
	env.T.Helper()
	succeed(env, builder(env), env.Home, first+"\ngit clone -q 'file://"+repository+"' '"+name+"'")
	return filepath.Join(env.Home, name)
}
