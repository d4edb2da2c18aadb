package core_test

import (
	"database/sql"
	"encoding/json"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	_ "modernc.org/sqlite"

	"vibed/internal/api"
	"vibed/internal/event"
	"vibed/internal/rendezvous"
	"vibed/internal/rpc"
	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
)

func locked(env *Env) bool {
	lock, err := rendezvous.Place(env.Folders().Workspace).Lock()
	if err == nil {
		lock.Close()
	}
	return err != nil
}

func TestManyViewsAtOnceGetOneDaemon(t *testing.T) {
	t.Parallel()
	env := Start(t, nil)
	var views []*Process
	for range 20 {
		views = append(views, env.Spawn(env.Command("status", "--json")))
	}
	pids := map[int]bool{}
	for _, view := range views {
		var status api.Welcome
		Must(t, json.Unmarshal([]byte(view.Wait().Stdout), &status))
		pids[status.Pid] = true
	}
	Same(t, "daemons", len(pids), 1)
	Contains(t, env.Want(1, "serve").Stderr, "already running")
	env.Want(0, "stop")
	Same(t, "the lock is held", locked(env), false)
	Contains(t, env.Want(0, "stop").Stderr, "no daemon")
}

func TestTheSocketNeedsTheSecret(t *testing.T) {
	t.Parallel()
	env := Start(t, nil)
	env.Setenv("XDG_STATE_HOME", filepath.Join(env.Home, strings.Repeat("long", 40)))
	env.Status()
	address, err := rendezvous.Place(env.Folders().Workspace).Address()
	Must(t, err)
	info, err := os.Stat(filepath.Dir(address.Socket))
	Must(t, err)
	Same(t, "the folder's mode", info.Mode().Perm(), 0o700)
	socket, err := net.Dial("unix", address.Socket)
	Must(t, err)
	conn := rpc.New(socket, rpc.JSON())
	conn.Serve(nil)
	for method, params := range map[string]any{api.CallHello: api.Hello{Secret: "guess"}, api.CallSend: api.Message{Text: "Hi."}, api.CallStop: nil} {
		if err := conn.Call(env.Context(), method, params, nil); !api.Refused.In(err) {
			t.Errorf("%s: %v", method, err)
		}
	}
	conn.Close()
	env.Want(0, "stop")
	env.WantNoFile(filepath.Dir(address.Socket))
}

func TestACrashEndsEveryTurnAndTheSessionGoesOn(t *testing.T) {
	t.Parallel()
	env := Start(t, nil, Bash("echo $$ > pid.new; mv pid.new pid; sleep 100", "rm pid"))
	env.Configure("[policy]\nask = [\"rm *\"]\n")
	view, run := env.Attach("test"), env.Spawn(env.Command("run", "--wait", "--json", "Wait."))
	env.AwaitFile("pid")
	_, err := view.Send(env.Context(), api.Message{Text: "Later.", Queue: true})
	Must(t, err)
	view.Await(event.TurnQueued, 2)
	Must(t, syscall.Kill(view.Welcome.Pid, syscall.SIGKILL))

	r := run.Wait()
	Same(t, "status", r.Status, 1)
	Contains(t, r.Stderr, "ended unexpectedly")
	after := env.Attach("test")
	after.WantEnd(1, event.Failed)
	after.WantEnd(2, event.Failed)
	for i, seen := range view.Seen {
		Same(t, "an event that a view saw", after.Seen[i].Type, seen.Type)
	}
	Same(t, "the approval", after.Await(event.ApprovalSettled, 1).Decision, event.Cancelled)
	Same(t, "results", len(after.All(event.ToolFinished)), 2)
	shell := strings.TrimSpace(env.Read("pid"))
	Until(t, "the command to end", func() bool {
		state, _ := exec.Command("sh", "-c", "kill -0 "+shell+" && echo alive").Output()
		return len(state) == 0
	})
	Same(t, "the next turn", after.Say("Go on."), 3)
	after.WantEnd(3, event.Completed)
	Contains(t, env.Heard().Text(), "Wait.", "Go on.")
}

func TestStopInterruptsTheTurnAndViewsHearOfIt(t *testing.T) {
	t.Parallel()
	env := Start(t, nil, Bash("touch started; sleep 100"))
	run := env.Spawn(env.Command("run", "Wait."))
	env.AwaitFile("started")
	env.Want(0, "stop")
	r := run.Wait()
	Same(t, "status", r.Status, 130)
	Contains(t, r.Stderr, "the daemon was stopped")
	Same(t, "the lock is held", locked(env), false)
}

func TestAnIdleDaemonEndsButNotDuringATurn(t *testing.T) {
	t.Parallel()
	reply, release := Held(scripted.Say("Late."))
	env := Start(t, nil, reply)
	serve := env.Spawn(env.Command("serve", "--no-web", "--idle", "1500ms"))
	env.AwaitFile(filepath.Join(env.Folders().Workspace, "daemon.json"))
	view := env.Attach("test")
	Same(t, "the daemon", view.Welcome.Pid, serve.Process.Pid)
	Same(t, "the panel", env.Status().URL, "")
	view.Say("Think.")
	view.Close()
	// Another daemon's idle time is the clock: the busy one must outlast it.
	clock := Start(t, nil)
	clock.Want(0, "serve", "--no-web", "--idle", "2s")
	release()
	Same(t, "status", serve.Wait().Status, 0)
	env.Attach("test").WantEnd(1, event.Completed)
}

func TestAnOlderDaemonIsReplacedOnceItIsIdle(t *testing.T) {
	t.Parallel()
	reply, release := Held(scripted.Say("Late."))
	env := Start(t, nil, reply)
	older := filepath.Join(env.Home, "older")
	if out, err := Build(older, "-ldflags", "-X vibed/internal/version.Number=0.0.9"); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	asOlder := func(args ...string) *Process {
		cmd := env.Command(args...)
		cmd.Path = older
		return env.Spawn(cmd)
	}
	run := asOlder("run", "Think.")
	env.AwaitRequests(1)
	Contains(t, env.Want(1, "status").Stderr, "0.0.9", "busy", "vibed stop")
	release()
	Same(t, "the older turn's status", run.Wait().Status, 0)
	newer := env.Status()
	Lacks(t, newer.Version, "0.0.9")
	Contains(t, asOlder("status", "--json").Wait().Stdout, `"pid":`+strconv.Itoa(newer.Pid))
}

func TestALogThatCannotBeReadIsNamedAndKept(t *testing.T) {
	t.Parallel()
	for want, spoil := range map[string]func(*Env, string){
		"damaged": func(env *Env, path string) { env.Write(path, strings.Repeat("not a database ", 500)) },
		"newer vibed": func(env *Env, path string) {
			db, err := sql.Open("sqlite", path)
			Must(env.T, err)
			defer db.Close()
			_, err = db.Exec("PRAGMA user_version = 99")
			Must(env.T, err)
		},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			env := Start(t, nil)
			env.Want(0, "run", "Hello.")
			env.Want(0, "stop")
			path := filepath.Join(env.Folders().Workspace, "events.db")
			spoil(env, path)
			before := env.Read(path)
			Contains(t, env.Want(1, "run", "Hello.").Stderr, want, path)
			Same(t, "the log is unchanged", env.Read(path) == before, true)
		})
	}
}

func TestEventsFollowsAcrossDaemonsAndHidesWhatWasSaid(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": "heron\n"}, Bash("cat a.txt # heron"), Edit("a.txt", "heron", "herons"), scripted.Say("A heron."))
	out, err := os.Create(filepath.Join(env.Home, "events"))
	Must(t, err)
	defer out.Close()
	cmd := env.Command("events")
	cmd.Stdout = out
	tail := env.Spawn(cmd)
	for turn := 1; turn <= 2; turn++ {
		env.Status()
		env.Want(0, "run", "Find the heron.")
		Until(t, "the turn's end", func() bool { return strings.Count(env.Read(out.Name()), "turn.ended") == turn })
		env.Want(0, "stop")
	}
	Must(t, tail.Process.Signal(syscall.SIGINT))
	Same(t, "status", tail.Wait().Status, 130)
	Lacks(t, env.Read(out.Name()), "heron")
	for i, e := range parse(t, env.Read(out.Name())) {
		Same(t, "seq", e.Seq, int64(i+1))
	}
	once := env.Want(0, "events", "--once")
	Same(t, "the whole log", once.Stdout, env.Read(out.Name()))
	cursor := strings.TrimSpace(strings.TrimPrefix(once.Stderr, "cursor: "))
	Same(t, "after the cursor", env.Want(0, "events", "--once", "--since", cursor), Result{Stderr: once.Stderr})
	beyond := env.Want(0, "events", "--once", "--since", cursor+"0")
	Same(t, "with the cursor of another log", beyond.Stdout, once.Stdout)
	Contains(t, beyond.Stderr, "reading from the start")
}

func TestOpenHandsTheLinkToTheBrowser(t *testing.T) {
	t.Parallel()
	env := Start(t, nil)
	env.Write(env.Home+"/a browser", "#!/bin/sh\necho \"$1\" > ~/link.new; mv ~/link.new ~/link\n")
	Must(t, os.Chmod(env.Home+"/a browser", 0o755))
	env.Setenv("BROWSER", env.Home+"/a browser")
	env.Want(0, "open")
	env.AwaitFile(env.Home + "/link")
	status := env.Status()
	env.WantFile(env.Home+"/link", status.URL+"/?token="+status.Token+"\n")
}
