// Package vibetest lets a test act as a user of the built program: in a private home and workspace,
// with no real key, and with a scripted model on loopback as the only part that is not real.
package vibetest

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"vibed/internal/api"
	"vibed/internal/config"
	"vibed/internal/environ"
	"vibed/internal/model"
	"vibed/internal/scripted"
)

// Key is the model's key in every test.
const Key = "test-key-7c41e9"

// Patience bounds every wait. It only turns a hang into a failure.
const Patience = 60 * time.Second

// An Env is one user's machine. It starts in auto mode on the host.
type Env struct {
	T          testing.TB
	Root, Home string
	Model      *scripted.Server
	Vars       []string
}

// Files are the contents of a workspace, by name.
type Files = map[string]string

// Start makes a git repository that holds files, and a model that plays replies. When the test ends it
// stops the daemon, and fails on a panic, a race, or a history that a strict provider would refuse.
func Start(t testing.TB, files Files, replies ...scripted.Reply) *Env {
	t.Helper()
	top, err := os.MkdirTemp("", "vt") // short, for the socket's sake
	Must(t, err)
	t.Cleanup(func() { os.RemoveAll(top) })
	top, err = filepath.EvalSymlinks(top)
	Must(t, err)
	e := &Env{T: t, Root: filepath.Join(top, "work"), Home: filepath.Join(top, "home")}
	Must(t, os.Mkdir(e.Home, 0o700))
	Must(t, os.Mkdir(e.Root, 0o755))
	e.Model, err = scripted.Start(replies...)
	Must(t, err)
	e.Vars = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + e.Home, "LANG=C.UTF-8", "GIT_CONFIG_NOSYSTEM=1", "GORACE=atexit_sleep_ms=0",
		"VIBED_MODEL=custom/scripted", "VIBED_BASE_URL=" + e.Model.URL(), "VIBED_API_KEY=" + Key, model.NoDiscovery,
		"VIBED_MODE=auto", "VIBED_SANDBOX=host",
	}
	for name, content := range files {
		e.Write(name, content)
	}
	e.Git("init", "-q")
	e.Git("add", ".")
	e.Git("commit", "-q", "--allow-empty", "-m", "start")
	t.Cleanup(e.end)
	return e
}

func (e *Env) end() {
	e.Vibed("stop", "--workspace", e.Root)
	e.Model.Close()
	for _, fault := range e.Model.Faults() {
		e.T.Errorf("the model was sent %s", fault)
	}
	troubles, _ := os.ReadFile(filepath.Join(e.Folders().Workspace, "daemon.log"))
	if broken(string(troubles)) {
		e.T.Errorf("the daemon's log:\n%s", troubles)
	}
	if requests := e.Model.Requests(); e.T.Failed() && len(requests) > 0 {
		e.T.Logf("the model last heard:\n%.6000s", requests[len(requests)-1].Text())
	}
}

func broken(stderr string) bool {
	return strings.Contains(stderr, "DATA RACE") || strings.Contains(stderr, "[running]:")
}

// Setenv sets a variable for what is started from now on. An empty value removes it.
func (e *Env) Setenv(name, value string) {
	if e.Vars = environ.Set(e.Vars, name, value); value == "" {
		e.Vars = e.Vars[:len(e.Vars)-1]
	}
}

// Folders are where vibed keeps this workspace's things.
func (e *Env) Folders() config.Folders {
	folders, err := config.FindFolders(e.Root, e.Vars)
	Must(e.T, err)
	return folders
}

// Command returns vibed with these arguments, ready to start in the workspace.
func (e *Env) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(binary, args...)
	cmd.Dir, cmd.Env = e.Root, e.Vars
	return cmd
}

// A Process is a started command. Its output can be read once [Process.Wait] has returned.
type Process struct {
	*exec.Cmd
	t              testing.TB
	stdout, stderr bytes.Buffer
	done           chan struct{}
}

// A Result is what a command left.
type Result struct {
	Stdout, Stderr string
	Status         int
}

// Spawn starts a command, which is killed when the test ends.
func (e *Env) Spawn(cmd *exec.Cmd) *Process {
	e.T.Helper()
	p := &Process{Cmd: cmd, t: e.T, done: make(chan struct{})}
	if cmd.Stdout == nil {
		cmd.Stdout = &p.stdout
	}
	if cmd.Stderr == nil {
		cmd.Stderr = &p.stderr
	}
	cmd.WaitDelay = 5 * time.Second
	Must(e.T, cmd.Start())
	go func() {
		_ = cmd.Wait()
		close(p.done)
	}()
	e.T.Cleanup(func() {
		_ = cmd.Process.Kill()
		if <-p.done; broken(p.stderr.String()) {
			e.T.Errorf("%v:\n%s", cmd.Args, &p.stderr)
		}
	})
	return p
}

// Wait returns once the command has ended.
func (p *Process) Wait() Result {
	p.t.Helper()
	return p.WaitFor(Patience)
}

// WaitFor is [Process.Wait] for a command that may have to compile.
func (p *Process) WaitFor(patience time.Duration) Result {
	p.t.Helper()
	select {
	case <-p.done:
	case <-time.After(patience):
		_ = p.Process.Kill()
		<-p.done
		p.t.Fatalf("%v did not end:\n%s\n%s", p.Args, &p.stdout, &p.stderr)
	}
	return Result{p.stdout.String(), p.stderr.String(), p.ProcessState.ExitCode()}
}

// Vibed runs vibed to its end.
func (e *Env) Vibed(args ...string) Result {
	e.T.Helper()
	return e.Spawn(e.Command(args...)).Wait()
}

// Want runs vibed and ends the test unless it exits with status.
func (e *Env) Want(status int, args ...string) Result {
	e.T.Helper()
	r := e.Vibed(args...)
	if r.Status != status {
		e.T.Fatalf("vibed %.200q exited with %d, want %d:\n%.3000s\n%.3000s", args, r.Status, status, r.Stdout, r.Stderr)
	}
	return r
}

// Status starts the daemon if need be, lends it the variables, and says how to reach it.
func (e *Env) Status() (welcome api.Welcome) {
	e.T.Helper()
	Must(e.T, json.Unmarshal([]byte(e.Want(0, "status", "--json").Stdout), &welcome))
	return welcome
}

// Context ends with the test, or when its patience does.
func (e *Env) Context() context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	e.T.Cleanup(cancel)
	return ctx
}
