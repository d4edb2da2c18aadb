package terminal

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"vibed/internal/api"
	"vibed/internal/event"
	"vibed/internal/scripted"
	"vibed/internal/vibetest"
	"vibed/internal/vibetest/ptytest"
)

func TestAPasteIsOneMessage(t *testing.T) {
	t.Parallel()
	env := vibetest.Start(t, nil)
	w := open(env)
	w.Paste("one\r\ttwo\r" + strings.Repeat("more\r", 5000))
	w.Type("three\\\rfour" + ptytest.AltEnter + "five")
	w.Await("  five", "more rows in this message")
	w.Type(ptytest.Enter)
	w.Await("turn 1 done")
	want := "one\n\ttwo\n" + strings.Repeat("more\n", 5000) + "three\nfour\nfive"
	if got := env.Attach("test").Await(event.Message, 1).Text; got != want {
		t.Errorf("the message is %.60q", got)
	}
	w.Paste(strings.Repeat("x", api.MaxMessage+1))
	w.Await("limit is 1 MiB")
}

func TestHistoryOutlivesTheTerminal(t *testing.T) {
	t.Parallel()
	env := vibetest.Start(t, nil)
	w := open(env)
	w.Type("the first\rthe second\r not kept\r/new\r" + ptytest.CtrlD)
	w.WantExit(0)
	info, err := os.Stat(filepath.Join(env.Folders().Workspace, "history"))
	vibetest.Must(t, err)
	if info.Mode().Perm() != 0o600 {
		t.Errorf("the history has the mode %v", info.Mode())
	}
	w = open(env)
	w.Type(ptytest.Up + ptytest.Up)
	w.Await("› the second")
	w.Type(ptytest.CtrlU + ptytest.CtrlR + "fir" + ptytest.Enter)
	w.Await("› the first\n  custom/scripted")
}

func TestFileCompletion(t *testing.T) {
	t.Parallel()
	env := vibetest.Start(t, vibetest.Files{"src/parser.go": "", "src/my notes.txt": "", "parser.log": "", ".gitignore": "*.log"})
	w := open(env)
	w.Type("see @pars")
	vibetest.Lacks(t, w.Await("▸ src/parser.go"), "parser.log")
	w.Type(ptytest.Tab + "and @notes")
	w.Await("▸ src/my notes.txt")
	w.Type(ptytest.Enter + ptytest.Enter)
	w.Await("turn 1 done")
	vibetest.Contains(t, env.Heard().Text(), `see @src/parser.go and @"src/my notes.txt"`)
}

func TestFlagsAndCommandsPickTheSettings(t *testing.T) {
	t.Parallel()
	env := vibetest.Start(t, nil)
	w := open(env)
	w.Say("/mode")
	w.Await("▸ auto")
	w.Type(ptytest.Down + ptytest.Enter)
	w.Await("mode     plan")
	w.Say("/model custom/other")
	w.Await("custom/other · plan")
	w.Say("/mode wild")
	w.Await(`"wild"`, "› /mode wild")

	open(env, "--mode", "review", "go").Await("mode     review", "turn 1 done")
	w.Await("custom/other · review")
	if started := env.Attach("test").Await(event.TurnStarted, 1); started.Model != "custom/other" || started.Mode != "review" {
		t.Errorf("the turn ran with %s in %s", started.Model, started.Mode)
	}
}

func TestNewAndResume(t *testing.T) {
	t.Parallel()
	env := vibetest.Start(t, nil, scripted.Say("About apples."), scripted.Say("About pears."))
	w := open(env, "tell of apples")
	w.Await("turn 1 done")
	w.Type("/new\rtell of pears\r")
	w.Await("── new session", "turn 2 done")
	vibetest.Lacks(t, env.Heard().Text(), "apples")
	w.Type("/resume apples")
	w.Await("▸ tell of apples")
	w.Type(ptytest.Enter)
	w.Await("── resumed session")
	w.Say("go on")
	if _, resumed, _ := strings.Cut(w.Await("turn 3 done"), "── resumed"); !strings.Contains(resumed, "About apples.") {
		t.Error("the resumed session's tail is not shown")
	}
	vibetest.Contains(t, env.Heard().Text(), "apples")
	vibetest.Lacks(t, env.Heard().Text(), "pears")
}

func TestExitLeavesAsInAShell(t *testing.T) {
	t.Parallel()
	env := vibetest.Start(t, nil)
	if r := piped(env, "exit\n"); r.Status != 0 || len(env.Model.Requests()) > 0 {
		t.Errorf("the model was asked, or: %+v", r)
	}
	piped(env, " exit\n")
	vibetest.Contains(t, env.Heard().Text(), "exit")
}

func TestWhatIsNoCommand(t *testing.T) {
	t.Parallel()
	env := vibetest.Start(t, nil)
	w := open(env)
	w.Say("/nw")
	w.Await("There is no command /nw; did you mean /new?", "› /nw")
	w.Type(ptytest.CtrlU + "/he\r")
	w.Await("/resume [SESSION]", "Ctrl-D")
	w.Say("/etc/hosts is odd")
	w.Await("turn 1 done")
	w.Say("/quit")
	w.WantExit(0)
	vibetest.Lacks(t, env.Heard().Text(), "/nw", "/he")
}

func TestWithoutAModel(t *testing.T) {
	t.Parallel()
	env := vibetest.Start(t, nil)
	for _, name := range []string{"VIBED_MODEL", "VIBED_BASE_URL", "VIBED_API_KEY"} {
		env.Setenv(name, "")
	}
	if r := piped(env, "hello\n"); r.Status != 2 || !strings.Contains(r.Stderr, "MISTRAL_API_KEY") {
		t.Errorf("with piped input: %+v", r)
	}
	w := open(env, "hello")
	w.Await("model    none", "MISTRAL_API_KEY", "/model PROVIDER/NAME", "› hello")
	env.Configure("base_url = '" + env.Model.URL() + "'")
	w.Type(ptytest.CtrlU + "/model custom/scripted\rhello\r")
	w.Await("model    custom/scripted", "turn 1 done")
}
