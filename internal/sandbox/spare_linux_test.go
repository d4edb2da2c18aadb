package sandbox

import (
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"
)

// whichShell prints "spare" in one, by its own arguments.
const whichShell = `if tr '\0' ' ' </proc/$$/cmdline | grep -q 'IFS= rea[d]'; then echo spare; else echo new; fi`

func read(t *testing.T, box Sandbox, dir, script string, env ...string) (string, Exit) {
	t.Helper()
	out := newTranscript()
	p, err := box.Start(t.Context(), Command{Script: script, Dir: dir, Env: append([]string{testPath}, env...), Output: out, ReadOnly: true})
	if err != nil {
		t.Fatal(err)
	}
	<-p.Done()
	return out.String(), p.Exit()
}

// withSpare returns a sandbox that has run one read-only command, and the process that waits for the next.
func withSpare(t *testing.T, dir string, env ...string) (*keptAlive, int) {
	t.Helper()
	box := host(t)
	read(t, box, dir, "true", env...)
	for giveUp := time.Now().Add(time.Minute); time.Now().Before(giveUp); runtime.Gosched() {
		table, _ := readTable()
		for _, e := range table {
			if args, _ := os.ReadFile("/proc/" + strconv.Itoa(e.pid) + "/cmdline"); e.parent == box.link.helper.Process.Pid && strings.Contains(string(args), spareScript) {
				return box, e.pid
			}
		}
	}
	t.Fatal("no spare was started")
	return nil, 0
}

func TestASpareDoesWhatANewShellDoes(t *testing.T) {
	dir := t.TempDir()
	for _, script := range []string{
		"echo a; echo b >&2; exit 7", "pwd; echo $0 $#; echo $LINENO\necho $LINENO", "no-such-program", "ls /no/such/file",
		"cat; ls /proc/self/fd", "printf '%s|' 'a\\b' \"  c\t\" $'d\\n' \\\n e\n\n", "cat <<'E'\n $x \\\nE", "false | true", "echo \"[$IFS]\" # comment",
		"echo \"$BASH_EXECUTION_STRING\"", "env | grep -v '^_=' | sort",
	} {
		want, wantExit := read(t, host(t), dir, script)
		box, _ := withSpare(t, dir)
		if got, exit := read(t, box, dir, script); got != want || !reflect.DeepEqual(exit, wantExit) {
			t.Errorf("%q gave %q and %+v in a spare, and %q and %+v in a new shell", script, got, exit, want, wantExit)
		}
	}
}

func TestOnlyALikeCommandGetsTheSpare(t *testing.T) {
	for name, c := range map[string]struct {
		run  func(t *testing.T, box Sandbox, dir string, spare int) string
		want string
	}{
		"the same": {want: "spare\n", run: func(t *testing.T, box Sandbox, dir string, _ int) string {
			out, _ := read(t, box, dir, whichShell)
			return out
		}},
		"one that may write": {want: "new\n", run: func(t *testing.T, box Sandbox, dir string, _ int) string {
			p, out := start(t, box, dir, whichShell)
			<-p.Done()
			return out.String()
		}},
		"other variables": {want: "b\n", run: func(t *testing.T, box Sandbox, dir string, _ int) string {
			out, _ := read(t, box, dir, "echo $A", "A=b")
			return out
		}},
		"another folder": {want: "/\n", run: func(t *testing.T, box Sandbox, _ string, _ int) string {
			out, _ := read(t, box, "/", "pwd")
			return out
		}},
		"a folder that was replaced": {want: "fresh\n", run: func(t *testing.T, box Sandbox, dir string, _ int) string {
			if os.Rename(dir, dir+".old") != nil || os.MkdirAll(filepath.Join(dir, "fresh"), 0o700) != nil {
				t.Fatal("cannot replace", dir)
			}
			out, _ := read(t, box, dir, "ls")
			return out
		}},
		"a script beyond ASCII": {want: "new\n", run: func(t *testing.T, box Sandbox, dir string, _ int) string {
			out, _ := read(t, box, dir, whichShell+" # \xe4")
			return out
		}},
		"a spare that was killed": {want: "new\n", run: func(t *testing.T, box Sandbox, dir string, spare int) string {
			if p, err := os.FindProcess(spare); err != nil || p.Kill() != nil {
				t.Fatal("cannot end the spare")
			}
			awaitReaped(t, spare)
			out, _ := read(t, box, dir, whichShell)
			return out
		}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			box, spare := withSpare(t, dir)
			if got := c.run(t, box, dir, spare); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
			awaitReaped(t, spare)
		})
	}
}

func TestASpareIsNoLeftoverAndEndsWithItsSandbox(t *testing.T) {
	box, spare := withSpare(t, t.TempDir())
	if box.link.busy() {
		t.Error("the spare counts as something that a command left running")
	}
	if err := box.Close(); err != nil {
		t.Fatal(err)
	}
	awaitReaped(t, spare)
}

func TestACommandInASpareCanBeStopped(t *testing.T) {
	dir, out := t.TempDir(), newTranscript()
	box, spare := withSpare(t, dir)
	p, err := box.Start(t.Context(), Command{Script: "setsid tail -f /dev/null & echo $$ $! up; wait", Dir: dir, Env: []string{testPath}, Output: out, ReadOnly: true})
	if err != nil {
		t.Fatal(err)
	}
	out.await(t, "up")
	if err := p.Stop(); err != nil {
		t.Fatal(err)
	}
	pids := strings.Fields(out.String())
	if pids[0] != strconv.Itoa(spare) {
		t.Errorf("it ran in %s, and the spare was %d", pids[0], spare)
	}
	detached, _ := strconv.Atoi(pids[1])
	awaitReaped(t, detached)
}

func TestNoSpareRunsAStartFileEarly(t *testing.T) {
	if s := startSpare(1, Command{Dir: t.TempDir(), Env: []string{testPath, "BASH_ENV=/dev/null"}}); s != nil {
		s.dismiss()
		t.Error("a spare was started under BASH_ENV")
	}
}

func awaitReaped(t *testing.T, pid int) {
	t.Helper()
	for giveUp := time.Now().Add(time.Minute); time.Now().Before(giveUp); runtime.Gosched() {
		if _, there := readEntry(pid); !there {
			return
		}
	}
	t.Fatalf("process %d is still there", pid)
}
