package crash_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"vibed/internal/api"
	"vibed/internal/event"
	. "vibed/internal/vibetest"
)

// narrow are the moments at which the disk, the journal and the log disagree. Every round has them.
var narrow = map[string]moment{
	"an edit is announced and not made":  {scene: "edit-again", effect: "rename", path: "/work/a.txt", nth: 1, late: true},
	"a write in place is half made":      {scene: "in-place-write", effect: "pwrite", path: "/work/linked.txt", nth: 2},
	"the baseline is unfinished":         {scene: "baseline", effect: "rename", path: ".pack", nth: 1},
	"the copy for the check is in use":   {scene: "check", effect: "mkdir", path: "many", nth: 1},
	"a turn is stored and not announced": {scene: "record", effect: "unlink", path: "/running/1.json", nth: 1},
	"an undo is stored and not logged":   {scene: "undo", effect: "unlink", path: "/running/2.json", nth: 1},
	"a private file is coming back":      {scene: "undo", effect: "rename", path: "/work/private.txt", nth: 1, finish: true},
	"a read-only file is writable":       {scene: "undo", effect: "chmod", path: "/work/frozen.txt", nth: 2, finish: true},
	"a file is becoming a folder":        {scene: "undo", effect: "mkdir", path: "/work/becomes-file", nth: 1, finish: true},
	"half a draft has landed":            {scene: "landing", effect: "rename", path: "/work/large.txt", nth: 1},
}

func TestWhatACommandWritesOnItsWayOutIsUndone(t *testing.T) {
	t.Parallel()
	for _, sandbox := range []string{"host", "landlock"} {
		env := Start(t, nil, Bash(`trap 'sleep 0.5; echo last words >late.txt; exit' TERM; touch ready; sleep 600 & wait`))
		env.Setenv("VIBED_SANDBOX", sandbox)
		view := env.Attach("test")
		view.Say("Run.")
		env.AwaitFile("ready")
		kill(env, view)
		view = env.Attach("next")
		env.AwaitFile("late.txt")
		_, err := view.Undo(env.Context(), api.Reversal{})
		Must(t, err)
		env.WantNoFile("ready", "late.txt")
		env.Model.Play(Bash("touch on"))
		view.WantEnd(view.Say(goOn), event.Completed)
	}
}

func TestAKeyCommandEndsWithTheDaemon(t *testing.T) {
	t.Parallel()
	env := Start(t, nil)
	env.Setenv("VIBED_API_KEY", "")
	env.Configure(`api_key_command = "touch ~/asked; exec sleep 600"`)
	d := newDaemon(env)
	d.start()
	run := env.Spawn(env.Command("run", "Hello."))
	env.AwaitFile(env.Home + "/asked")
	Must(t, run.Process.Signal(syscall.SIGSTOP)) // so that it neither withdraws its message nor starts a daemon
	d.end()
	d.wantNoProcess()
}

func TestAnMCPServerThatHasNoWatchYetEndsWithTheDaemon(t *testing.T) {
	t.Parallel()
	env := Start(t, nil)
	env.Configure("[mcp.deaf]\ncommand = 'sleep'\nargs = ['600']")
	d := newDaemon(env)
	d.start()
	view := env.Attach("test")
	d.trace(func(effect, _ string) {
		if effect == "spawn" && slices.ContainsFunc(d.descendants(), func(pid int) bool {
			name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
			return strings.HasPrefix(string(name), "sleep")
		}) {
			d.kill()
		}
	})
	_, _ = view.Send(env.Context(), api.Message{Text: "Hello."}) // the kill may come before the answer
	Until(t, "the start of the server's watch", d.doomed.Load)
	d.end()
	d.wantNoProcess()
}

func kill(env *Env, view *View) {
	daemon, err := os.FindProcess(view.Welcome.Pid)
	Must(env.T, err)
	Must(env.T, daemon.Kill())
	Until(env.T, "the daemon's end", func() bool { _, err := view.State(env.Context()); return err != nil })
}
