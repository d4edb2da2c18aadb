// Package survey looks at the disk on behalf of the policy. It keeps nothing between questions,
// since files change, and it runs no program from the workspace.
package survey

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"vibed/internal/environ"
	"vibed/internal/textfile"
	"vibed/policy"
)

// patience bounds a program that is asked a question: a pipe in place of a settings file would
// hold it for ever.
const patience = 5 * time.Second

type disk struct {
	root string
	env  []string
}

// New returns the facts about the workspace at root, for commands that run with env. It does no I/O.
func New(root string, env []string) policy.Disk { return disk{root: root, env: env} }

func (disk) Resolve(path string) string { return textfile.Resolve(path) }

func (disk) Stat(path string) (exists, folder bool) {
	info, err := os.Stat(path)
	return err == nil, err == nil && info.IsDir() && unix.Access(path, unix.X_OK) == nil
}

func (disk) List(folder string) []fs.DirEntry {
	// What was read before an error is what a command would see too.
	entries, _ := os.ReadDir(folder)
	return entries
}

func (d disk) Program(dir, name string) string {
	found := ""
	for entry := range strings.SplitSeq(cmp.Or(environ.Get(d.env, "PATH"), systemPath), ":") {
		file := entry + "/" + name
		if entry == "~" || strings.HasPrefix(entry, "~/") {
			file = environ.Get(d.env, "HOME") + file[1:]
		} else if !filepath.IsAbs(entry) {
			file = dir + "/" + file
		}
		if executable(file) {
			found = file
			// Harden drops a relative entry, so a later one may win instead.
			if filepath.IsAbs(entry) || d.inside(file) {
				break
			}
		}
	}
	return found
}

func executable(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

func (d disk) inside(path string) bool {
	_, inside := textfile.Relative(d.Resolve(d.root), d.Resolve(path))
	return inside
}

// command prepares a program that is installed outside the workspace, or returns nil.
func (d disk) command(ctx context.Context, dir, name string, args ...string) *exec.Cmd {
	file := d.Program(dir, name)
	if file == "" || d.inside(file) {
		return nil
	}
	cmd := exec.CommandContext(ctx, file, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = dir, withoutHooks(d.env), time.Second
	return cmd
}

func (d disk) Searched(dir string, args []string, visit func(path string) bool) bool {
	return d.list(dir, "rg", append([]string{"--no-config", "--no-messages", "--files", "--null"}, args...), visit)
}

func (d disk) Tracked(dir string, pathspecs []string, visit func(path string) bool) bool {
	d.env = Harden(d.env)
	return d.list(dir, "git", append([]string{"--no-pager", "ls-files", "-z", "--"}, pathspecs...), visit)
}

// list visits the names that a program prints, each ended by a zero byte.
func (d disk) list(dir, program string, args []string, visit func(path string) bool) bool {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	cmd := d.command(ctx, dir, program, args...)
	if cmd == nil {
		return false
	}
	output, err := cmd.StdoutPipe()
	if err != nil || cmd.Start() != nil {
		return false
	}
	stopped := false
	for names := bufio.NewReader(output); !stopped; {
		name, err := names.ReadString(0)
		if err != nil {
			break
		}
		if stopped = !visit(strings.TrimSuffix(name, "\x00")); stopped {
			cancel()
		}
	}
	// A failing status means no files, or a folder or option that the search will fail on as well.
	var exit *exec.ExitError
	err = cmd.Wait()
	return stopped || err == nil || errors.As(err, &exit) && exit.Exited()
}
