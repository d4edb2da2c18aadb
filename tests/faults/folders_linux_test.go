package faults_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"vibed/internal/event"
	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
)

func TestEveryViewIsToldOfADeletedWorkspaceAndGoesOnOnceItIsBack(t *testing.T) {
	t.Parallel()
	for _, door := range []string{"terminal", "lsp", "mcp"} {
		t.Run(door, func(t *testing.T) {
			t.Parallel()
			u := usual(Start(t, nil))
			view, p := u.Attach("test"), u.open(door)
			p.send("Before.")
			awaitServed(view, "Before.")
			Must(t, os.RemoveAll(u.Root))
			awaitEnd(u.Env, view.Welcome.Pid)
			if door == "mcp" { // which hears only when it asks
				p.send("Meanwhile.")
			}
			p.await("the workspace " + u.Root + " was deleted")
			u.WantNoFile(u.Root)

			u.Write("new.txt", "new\n")
			p.send("After.")
			same(t, "the turn", awaitServed(u.Attach("test"), "After."), 2)
			Contains(t, u.Heard().Text(), "Before.")
		})
	}
}

func TestATurnFailsWhenItsWorkspaceGoes(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		meanwhile func(user) error
		then      scripted.Reply
	}{
		"before a write":   {func(u user) error { return os.RemoveAll(u.Root) }, Write("made", "text")},
		"before a command": {func(u user) error { return os.Rename(u.Root, u.Root+".moved") }, Bash("touch made")},
		"for a new one": {func(u user) error {
			_ = os.RemoveAll(u.Root) // else the next fails
			return os.Mkdir(u.Root, 0o755)
		}, Write("made", "text")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := usual(Start(t, Files{"a.txt": "old\n"}))
			u.Model.Play(Edit("a.txt", "old", "new"), scripted.After(func(context.Context) {
				if err := c.meanwhile(u); err != nil {
					t.Error(err)
				}
			}, c.then))
			pid := u.status().Pid
			Contains(t, u.want(1, "run", "Work.").Stderr, "the workspace "+u.Root+" was deleted or moved", "once it is back")
			awaitEnd(u.Env, pid)
			u.WantNoFile("made", u.Root+".moved/made")

			u.Write("a.txt", "new\n")
			Contains(t, u.want(0, "log").Stdout, "failed")
			u.want(0, "undo", "--yes", "1") // git's HEAD went with the workspace
			u.WantFile("a.txt", "old\n")
			u.want(0, "run", "--continue", "Go on.")
		})
	}
}

func TestACommandEndsWithItsWorkspaceAndTheNextSandboxSeesTheNewOne(t *testing.T) {
	t.Parallel()
	Tool(t, "bwrap")
	u := usual(Start(t, Files{"a.txt": "first\n"}, Bash("touch started; sleep 100"), Bash("cat a.txt; touch made")))
	u.Setenv("VIBED_SANDBOX", "bwrap")
	u.Setenv("PATH", filepath.Join(Source(), ".tools", "bin")+":"+os.Getenv("PATH"))
	run := u.Spawn(u.command("run", "Wait."))
	u.AwaitFile("started")
	Must(t, os.RemoveAll(u.Root))
	u.Write("a.txt", "second\n")
	ended := run.Wait()
	same(t, "status", ended.Status, 1)
	Contains(t, ended.Stderr, "was deleted or moved")
	Contains(t, u.want(0, "run", "Again.").Stderr, "changed made")
	Contains(t, u.Heard().Text(), "second")
	u.WantFile("a.txt", "second\n")
}

func TestADeletedStateFolderLeavesOneDaemon(t *testing.T) {
	t.Parallel()
	for name, path := range map[string]func(*Env) string{
		"all of it": func(env *Env) string { return env.Folders().State },
		"the lock":  func(env *Env) string { return place(env).LockFile() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			reply, release := Held(Write("late.txt", "text"))
			u := usual(Start(t, Files{"a.txt": "old\n"}, Edit("a.txt", "old", "new"), reply))
			pid, run := u.status().Pid, u.Spawn(u.command("run", "Work."))
			u.AwaitRequests(2)
			Must(t, os.Rename(path(u.Env), filepath.Join(u.Home, "trash")))
			next := u.Attach("test")
			release()
			ended := run.Wait()
			same(t, "status", ended.Status, 1)
			Contains(t, ended.Stderr, "was deleted or moved", "send the message again")
			awaitEnd(u.Env, pid)
			u.WantFile("a.txt", "new\n")
			u.WantNoFile("late.txt")

			same(t, "the daemon once the old one has ended", u.status().Pid, next.Welcome.Pid)
			next.WantEnd(next.Say("Go on."), event.Completed)
			u.want(0, "stop")
			Contains(t, u.want(0, "events", "--once", "--raw").Stdout, "Go on.")
		})
	}
}

func TestAStateFolderThatCannotBeWrittenIsNamed(t *testing.T) {
	t.Parallel()
	u := usual(Start(t, nil))
	state := mount(u, filepath.Join(u.Home, "state"))
	u.Setenv("XDG_STATE_HOME", state.dir)
	wantRefusals := func(run func(...string) Result, cause string) {
		t.Helper()
		before := contents(t, state.dir)
		for _, args := range [][]string{{"run", "Hello."}, {"status"}, {"log"}, {"serve"}} {
			wantRefusal(t, run(args...), state.dir, cause, "make vibed's state folder writable, or set XDG_STATE_HOME")
		}
		for path, data := range before {
			same(t, path+" is kept", strings.HasPrefix(u.Read(path), data), true)
		}
	}
	for range 2 { // without the workspace's own folder, and with it
		state.remount(syscall.MS_RDONLY)
		wantRefusals(u.vibed, "read-only file system")
		state.remount(0)
		u.want(0, "run", "--continue", "Hello.")
		u.want(0, "stop")
	}

	Must(t, os.Chmod(place(u.Env).EventLog(), 0o400))
	wantRefusals(func(args ...string) Result {
		cmd := u.command(args...)
		ids := []syscall.SysProcIDMap{{ContainerID: 1000, Size: 1}} // not root, who may write anything
		cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER, UidMappings: ids, GidMappings: ids}
		return u.Spawn(cmd).Wait()
	}, "permission denied")
}

func TestAWorkspaceThatIsMovedDuringACommandHasNotLostItsFiles(t *testing.T) {
	t.Parallel()
	u := usual(Start(t, Files{"a.txt": "old\n"}, Edit("a.txt", "old", "new"), Bash("touch a.txt started; sleep 100")))
	pid, run := u.status().Pid, u.Spawn(u.command("run", "Work."))
	u.AwaitFile("started")
	Must(t, os.Rename(u.Root, u.Root+".moved"))
	Contains(t, run.Wait().Stderr, "was deleted or moved", "cannot be undone wholly")
	awaitEnd(u.Env, pid)
	Must(t, os.Rename(u.Root+".moved", u.Root))
	Lacks(t, u.want(0, "diff", "1").Stdout, "/dev/null")
	u.want(0, "undo", "1")
	u.WantFile("a.txt", "old\n")
}

func TestADraftDoesNotLandWhereItsWorkspaceWas(t *testing.T) {
	t.Parallel()
	u := usual(Start(t, nil))
	u.Model.Play(Write("made", "text"), scripted.After(func(context.Context) {
		if err := os.Rename(u.Root, u.Root+".moved"); err != nil {
			t.Error(err)
		}
	}, scripted.Say("Done.")))
	pid := u.status().Pid
	Contains(t, u.vibed("run", "--draft", "Work.").Stderr, "The draft did not land", "was deleted or moved")
	awaitEnd(u.Env, pid)
	u.WantNoFile(u.Root)
	Must(t, os.Rename(u.Root+".moved", u.Root))
	u.want(0, "restore", "--yes", "1")
	u.WantFile("made", "text")
}

func TestAWorkspaceIsKnownUnderAnOddNameAndThroughALink(t *testing.T) {
	t.Parallel()
	u := usual(Start(t, nil, Write("made", "text")))
	root, link := filepath.Join(u.Home, "caf\xe9\xe8"), filepath.Join(u.Home, "link")
	Must(t, os.Mkdir(root, 0o755))
	Must(t, os.Symlink(root, link))
	t.Cleanup(func() { u.vibed("--workspace", root, "stop") })
	u.want(0, "--workspace", link, "run", "Work.")
	u.WantFile(filepath.Join(root, "made"), "text")
	u.want(0, "--workspace", root, "undo")
	u.WantNoFile(filepath.Join(root, "made"))
}

func TestADaemonWaitsForOneWhoseLockWasDeleted(t *testing.T) {
	t.Parallel()
	u := usual(Start(t, nil, Bash("trap '' TERM; touch started; sleep 100")))
	run := u.Spawn(u.command("run", "Work."))
	u.AwaitFile("started")
	Must(t, os.Remove(place(u.Env).LockFile()))
	next := u.Attach("test")
	Contains(t, run.Wait().Stderr, "was deleted or moved")
	Contains(t, next.AwaitEnd(1).Reason, "was deleted or moved")
	next.WantEnd(next.Say("Go on."), event.Completed)
	u.want(0, "undo", "1")
	u.WantNoFile("started")
}
