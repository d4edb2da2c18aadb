package terminal

import (
	"io"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"

	"vibed/internal/api"
	"vibed/internal/event"
	"vibed/internal/scripted"
	"vibed/internal/vibetest"
	"vibed/internal/vibetest/ptytest"
)

func piped(env *vibetest.Env, input string, args ...string) vibetest.Result {
	cmd := env.Command(args...)
	cmd.Stdin = strings.NewReader(input)
	return env.Spawn(cmd).Wait()
}

// fed starts vibed on a pipe that stays open, with its output in a terminal.
func fed(env *vibetest.Env, args ...string) (w *ptytest.Terminal, feed func(string), end func() error) {
	r, pipe, err := os.Pipe()
	vibetest.Must(env.T, err)
	defer r.Close()
	env.T.Cleanup(func() { pipe.Close() })
	cmd := env.Command(args...)
	cmd.Stdin = r
	return ptytest.Start(env.T, cmd, 200, 50), func(text string) {
		_, err := io.WriteString(pipe, text)
		vibetest.Must(env.T, err)
	}, pipe.Close
}

func TestPipedLinesAreMessages(t *testing.T) {
	t.Parallel()
	env := vibetest.Start(t, nil, vibetest.Write("a.txt", "\x1b[31mx\n"), scripted.Say("**Bold** \x1b[2J"))
	r := piped(env, "/mode ask\n/model\none\r\n\n/queue two\n/queue no newline", "zero")
	if r.Status != 0 {
		t.Errorf("%+v", r)
	}
	vibetest.Contains(t, r.Stdout, "mode     ask", "custom/scripted  in use", "› zero", "+^[[31mx", "**Bold** ^[[2J", "› no newline")
	vibetest.Lacks(t, r.Stdout+r.Stderr, "\x1b", "\r")
	vibetest.Contains(t, env.Heard().Text(), "zero", "one", "two", "no newline")
	if !strings.Contains(r.Stdout[strings.LastIndex(r.Stdout, "─ turn"):], "done") {
		t.Errorf("it left before the end:\n%s", r.Stdout)
	}
}

func TestLinesInThePipeNeverAnswer(t *testing.T) {
	t.Parallel()
	env := vibetest.Start(t, nil, vibetest.Bash("touch made", "touch other"))
	env.Setenv("VIBED_MODE", "ask")
	editor := env.Attach("editor")
	editor.Say("go")
	editor.Await(event.ApprovalOpened, 2)
	r := piped(env, strings.Repeat("y\n", 20))
	vibetest.Contains(t, r.Stdout, "$ touch made", "nobody can approve", "--mode auto", "$ touch other · denied", "turn 1 done")
	env.WantNoFile("made", "other")
}

func TestALineAfterTheQuestionAnswers(t *testing.T) {
	t.Parallel()
	held, release := vibetest.Held(vibetest.Bash("touch early", "touch late", "touch last"))
	env := vibetest.Start(t, nil, held)
	w, feed, end := fed(env, "--mode", "ask", "go")
	env.AwaitRequests(1)
	feed("y")
	release()
	w.Await("┃ $ touch early")
	feed("\n")
	w.Await("› y")
	feed("n not that\n")
	w.Await("┃ $ touch late")
	feed("y\n")
	w.Await("┃ $ touch last")
	vibetest.Must(t, end())
	w.WantExit(0)
	env.WantFile("late", "")
	env.WantNoFile("early", "last")
	vibetest.Contains(t, env.Heard().Text(), "not that")
	vibetest.Lacks(t, w.Raw(), "\x1b")
}

func TestSIGINTIsCtrlC(t *testing.T) {
	t.Parallel()
	held, _ := vibetest.Held(scripted.Say("Never."))
	env := vibetest.Start(t, nil, held)
	w, feed, _ := fed(env, "one")
	env.AwaitRequests(1)
	w.Signal(syscall.SIGINT)
	w.Await("turn 1 interrupted")
	feed("two\n")
	w.Await("turn 2 done")
	w.Signal(syscall.SIGINT)
	w.WantExit(0)
}

func TestADumbTerminalGetsPlainLines(t *testing.T) {
	t.Parallel()
	env := vibetest.Start(t, nil)
	env.Setenv("TERM", "dumb")
	w := ptytest.Start(t, env.Command(), 80, 24)
	w.Type("hello\r" + ptytest.CtrlD)
	w.WantExit(0)
	vibetest.Contains(t, w.Text(), "turn 1 done")
	vibetest.Lacks(t, w.Raw(), "\x1b")
}

func TestWhatIsNotAnsweredShowsInTheStatus(t *testing.T) {
	t.Parallel()
	env := vibetest.Start(t, nil, scripted.Raw(http.StatusUnauthorized, `{"error":{"message":"bad key"}}`))
	if r := piped(env, "go\n"); r.Status != 1 || !strings.Contains(r.Stdout, "turn 1 failed") {
		t.Errorf("after a failed turn: %+v", r)
	}
	r := piped(env, strings.Repeat("x", 2*api.MaxMessage)+"\nshort\n")
	if vibetest.Contains(t, r.Stdout, "limit of 1 MiB", "› short", "turn 2 done"); r.Status != 1 {
		t.Errorf("after a line that is too long, the status is %d", r.Status)
	}
}

func TestPipedInputOutlastsACrash(t *testing.T) {
	t.Parallel()
	held, _ := vibetest.Held(scripted.Say("Never."))
	env := vibetest.Start(t, nil, held)
	p := env.Spawn(env.Command("go"))
	env.AwaitRequests(1)
	vibetest.Must(t, syscall.Kill(env.Status().Pid, syscall.SIGKILL))
	if r := p.Wait(); r.Status != 1 || !strings.Contains(r.Stdout, "turn 1 failed") {
		t.Errorf("%+v", r)
	}
}

func TestAMistypedCommandIsNoTask(t *testing.T) {
	t.Parallel()
	env := vibetest.Start(t, nil)
	for args, want := range map[string]string{
		"stauts": `"status"`, "sto": `"stop"`, "serves": `"serve"`, "Run": `"run"`, "dokter --mode wild": "--mode", "verison": `"version"`,
	} {
		vibetest.Contains(t, env.Want(2, strings.Fields(args)...).Stderr, want)
	}
	help := env.Want(0, "--help").Stdout
	for name := range strings.FieldsSeq("log diff undo restore init doctor mcp acp") {
		if !strings.Contains(help, "\n  "+name+" ") {
			vibetest.Contains(t, env.Want(2, name, "2").Stderr, "no command")
		}
	}
	if len(env.Model.Requests()) > 0 {
		t.Error("the model was asked")
	}
	for _, args := range []string{"hi", "fix", "-- status", "stpo the leak"} {
		env.Want(0, strings.Fields(args)...)
		vibetest.Contains(t, env.Heard().Text(), strings.TrimPrefix(args, "-- "))
	}
}
