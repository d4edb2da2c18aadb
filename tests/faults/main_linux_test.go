// Package faults_test lets things go wrong around the built program: views, folders, disks, stores and inputs.
// Each must end in recovery or in one clear message, with nothing deleted. `make soak` runs the long rounds.
package faults_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"vibed/internal/api"
	"vibed/internal/event"
	"vibed/internal/rendezvous"
	"vibed/internal/sandbox"
	. "vibed/internal/vibetest"
)

// builds holds the programs that the tests compile.
var builds string

type suite struct{ *testing.M }

func (s suite) Run() (status int) {
	var err error
	if builds, err = os.MkdirTemp("", "vibed-builds"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(builds)
	return s.M.Run()
}

func TestMain(m *testing.M) {
	sandbox.RunHelper() // for the daemon that runs in this process
	MountingMain(suite{m})
}

// build compiles vibed once, without the race detector, whose own memory no cap leaves room for.
func build(name string, flags ...string) func(testing.TB) string {
	once := sync.OnceValues(func() ([]byte, error) {
		cmd := exec.Command("go", slices.Concat([]string{"build", "-o", filepath.Join(builds, name)}, flags, []string{"./cmd/vibed"})...)
		cmd.Dir = Source()
		return cmd.CombinedOutput()
	})
	return func(t testing.TB) string {
		if out, err := once(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		return filepath.Join(builds, name)
	}
}

var (
	plainBuild = build("plain", "-ldflags=-s")
	olderBuild = build("older", "-ldflags=-s -X vibed/internal/version.Number=0.0.9")
)

// A user runs vibed in one way.
type user struct {
	*Env
	program []string
}

func usual(env *Env) user { return user{env, []string{Binary()}} }

func (u user) command(args ...string) *exec.Cmd {
	cmd := exec.Command(u.program[0], slices.Concat(u.program[1:], args)...)
	cmd.Dir, cmd.Env = u.Root, u.Vars
	return cmd
}

func (u user) vibed(args ...string) Result {
	u.T.Helper()
	return u.Spawn(u.command(args...)).Wait()
}

func (u user) want(status int, args ...string) Result {
	u.T.Helper()
	r := u.vibed(args...)
	if r.Status != status {
		u.T.Fatalf("vibed %.200q exited with %d, want %d:\n%.2000s\n%.2000s", args, r.Status, status, r.Stdout, r.Stderr)
	}
	return r
}

func (u user) status() (welcome api.Welcome) {
	u.T.Helper()
	Must(u.T, json.Unmarshal([]byte(u.want(0, "status", "--json").Stdout), &welcome))
	return welcome
}

// serve starts the daemon in the foreground.
func (u user) serve(flags ...string) *Process {
	u.T.Helper()
	p := u.Spawn(u.command(append([]string{"serve"}, flags...)...))
	Until(u.T, "the daemon's address", func() bool {
		address, _ := place(u.Env).Address()
		return address.Pid == p.Process.Pid
	})
	return p
}

func (u user) events() (events []event.Event) {
	u.T.Helper()
	for line := range strings.Lines(u.want(0, "events", "--once", "--raw").Stdout) {
		var e event.Event
		Must(u.T, json.Unmarshal([]byte(line), &e))
		events = append(events, e)
	}
	return events
}

func place(env *Env) rendezvous.Place { return rendezvous.Place(env.Folders().Workspace) }

// daemons lists the processes that views have started for the workspace.
func daemons(env *Env) (pids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		line, _ := os.ReadFile("/proc/" + entry.Name() + "/cmdline")
		if pid, err := strconv.Atoi(entry.Name()); err == nil && strings.Contains(string(line), "--detached\x00--workspace\x00"+env.Root+"\x00") {
			pids = append(pids, pid)
		}
	}
	return pids
}

func awaitEnd(env *Env, pid int) {
	env.T.Helper()
	Until(env.T, fmt.Sprint("the end of daemon ", pid), func() bool { return !slices.Contains(daemons(env), pid) })
}

// wantRefusal fails the test unless a command ended with one message, which has all the parts.
func wantRefusal(t testing.TB, r Result, parts ...string) {
	t.Helper()
	if lines := strings.Count(r.Stderr, "\n"); lines != 1 || !strings.HasPrefix(r.Stderr, "vibed: ") || (r.Status != 1 && r.Status != 2) {
		t.Errorf("want one message, and got status %d with:\n%.2000s", r.Status, r.Stderr)
	}
	Contains(t, r.Stderr, parts...)
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// contents returns the regular files under a folder, by their paths.
func contents(t testing.TB, dir string) map[string]string {
	files := map[string]string{}
	Must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			data, failed := os.ReadFile(path)
			files[path], err = string(data), failed
		}
		return err
	}))
	return files
}

func same[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}
