package core_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"vibed/internal/event"
	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
)

func TestRunFixesTestsAndAnswers(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"sub/a.txt": "one bug\n", "AGENTS.md": "Mind the heron.\n"},
		scripted.SayAndCall("Looking.", scripted.ToolCall{Name: "read_file", Arguments: Object{"path": "sub/a.txt"}}),
		Edit("sub/a.txt", "bug", "fix"), Bash("tr a-z A-Z < sub/a.txt"), scripted.Say("Fixed."))
	cmd := env.Command("run", "Fix", "it.")
	cmd.Dir = env.Path("sub")
	r := env.Spawn(cmd).Wait()
	Same(t, "status", r.Status, 0)
	Same(t, "the answer", r.Stdout, "Fixed.\n")
	Contains(t, r.Stderr, "Looking.", "> edit sub/a.txt", "> tr a-z")
	Contains(t, env.Heard().Text(), "Fix it.", "heron", "ONE FIX", `in its folder "sub"`)
	Same(t, "git status", env.Git("status", "--porcelain", "--ignored"), " M sub/a.txt\n")
}

func TestRunReadsStandardInputAsPeopleSaveIt(t *testing.T) {
	t.Parallel()
	env := Start(t, nil)
	for _, input := range []string{"café\n", "\ufeffcafé\r\n", "caf\xe9\n", "\xff\xfec\x00a\x00f\x00\xe9\x00\n\x00"} {
		cmd := env.Command("run", "-")
		cmd.Stdin = strings.NewReader(input)
		Same(t, "status", env.Spawn(cmd).Wait().Status, 0)
		Same(t, "the message", strings.TrimSpace(env.Heard().Messages[1].Content), "café")
	}
	cmd := env.Command("run", "-")
	cmd.Stdin = strings.NewReader(strings.Repeat("x", 1<<20+1))
	r := env.Spawn(cmd).Wait()
	Same(t, "status", r.Status, 2)
	Contains(t, r.Stderr, "1 MiB")
}

func TestBadUsageExitsWithTwoAndTakesNoNumber(t *testing.T) {
	t.Parallel()
	env := Start(t, nil)
	for want, args := range map[string][]string{
		"needs TEXT":         {"run"},
		"empty":              {"run", " "},
		"unknown flag":       {"run", "--fast", "Hello."},
		`--mode: "sideways"`: {"run", "--mode", "sideways", "Hello."},
		"--model":            {"run", "--model", "mock", "Hello."},
		"jail":               {"run", "--sandbox", "jail", "Hello."},
		"missing":            {"run", "--workspace", "missing", "Hello."},
		"HOST:PORT":          {"serve", "--listen", "8765"},
		"--since":            {"events", "--since", "-1"},
	} {
		Contains(t, env.Want(2, args...).Stderr, want)
	}
	cmd := env.Command("run", "Hello.")
	cmd.Dir = env.Home
	Contains(t, env.Spawn(cmd).Wait().Stderr, "too wide")
	Same(t, "the first turn", parse(t, env.Want(0, "run", "--json", "Hello.").Stdout)[0].Turn, 1)
}

func TestWithNoModelRunSaysHowToGetOne(t *testing.T) {
	t.Parallel()
	env := Start(t, nil)
	for _, name := range []string{"VIBED_MODEL", "VIBED_BASE_URL", "VIBED_API_KEY"} {
		env.Setenv(name, "")
	}
	Contains(t, env.Want(2, "run", "Hello.").Stderr, "MISTRAL_API_KEY", "Ollama")
	env.Setenv("MISTRAL_API_KEY", Key)
	env.Setenv("VIBED_BASE_URL", env.Model.URL())
	Contains(t, env.Want(0, "run", "Hello.").Stderr, "mistral/")
}

func TestAFailedTurnExitsWithOne(t *testing.T) {
	t.Parallel()
	for want, replies := range map[string][]scripted.Reply{
		"key":                 {scripted.Raw(401, `{"error":{"message":"Unauthorized"}}`)},
		"blank twice":         {scripted.Say(""), scripted.Say(" ")},
		"limit of 3 steps":    {Bash("true"), Bash("true"), Bash("true")},
		"start a new session": {scripted.Raw(400, `{"error":{"type":"exceed_context_size_error","message":"too long"}}`)},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			env := Start(t, nil, replies...)
			env.Configure("max_steps = 3\n")
			r := env.Want(1, "run", "Hello.")
			Contains(t, r.Stderr, want)
			Same(t, "the answer", r.Stdout, "")
			env.Want(0, "run", "--continue", "Again.")
		})
	}
}

func TestRunDeniesWhatWouldAskAndListsIt(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"vibed.toml": "[policy]\nallow = [\"touch *\"]\n"}, Bash("touch made", "ls"))
	r := env.Want(0, "run", "--mode", "ask", "Do it.")
	Contains(t, r.Stderr, "Denied:\n  touch made\nNobody", "--wait", "vibed trust", `vibed.toml:2: policy.allow = "touch *"`)
	Contains(t, env.Heard().Results()[1], "vibed.toml")
	env.WantNoFile("made")
}

func TestRunWaitsForAnotherViewIfTold(t *testing.T) {
	t.Parallel()
	env := Start(t, nil, Bash("touch made"))
	view, run := env.Attach("person"), env.Spawn(env.Command("run", "--wait", "--mode", "ask", "Do it."))
	view.Decide(view.Await(event.ApprovalOpened, 1), event.Allow)
	Contains(t, run.Wait().Stderr, "allow, by person")
	env.WantFile("made", "")
}

func TestASignalEndsTheTurn(t *testing.T) {
	t.Parallel()
	for signal, status := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGTERM: 143, syscall.SIGKILL: -1} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			env := Start(t, nil, Bash("echo partial; touch started; sleep 100", "touch second"))
			view, run := env.Attach("test"), env.Spawn(env.Command("run", "Wait."))
			env.AwaitFile("started")
			Must(t, run.Process.Signal(signal))
			Same(t, "status", run.Wait().Status, status)
			view.WantEnd(1, event.Interrupted)
			env.Want(0, "run", "--continue", "Go on.")
			Contains(t, env.Heard().Results()[0], "partial")
			Contains(t, env.Heard().Results()[1], "not run")
			env.WantNoFile("second")
		})
	}
}

func TestEveryBadCallGetsOneResult(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": "a\n"}, scripted.Calls(
		scripted.ToolCall{Name: "teleport"}, scripted.ToolCall{Name: "bash", Arguments: "{"},
		scripted.ToolCall{Name: "read_file", Arguments: Object{"path": "a.txt"}}, scripted.ToolCall{Name: "edit", Arguments: "[1]"}))
	failed := 0
	for _, e := range parse(t, env.Want(0, "run", "--json", "Do it.").Stdout) {
		if e.Type == event.ToolFinished && e.Error {
			failed++
		}
	}
	Same(t, "failed calls", failed, 3)
	for i, want := range []string{"the tools are read_file", "JSON", "a", "JSON"} {
		Contains(t, env.Heard().Results()[i], want)
	}
}

func TestKeysAndTokensStayOutOfCommandsAndTheLog(t *testing.T) {
	t.Parallel()
	const other, vault = "other-key-91b07d", "vault-key-3e8a55"
	env := Start(t, Files{"leak.txt": other + " " + vault + "\n"},
		Bash("env", "cat leak.txt; seq 100000", Binary()+" status --json"), Read("leak.txt"), Write("leak.txt", "[hidden key]\n"))
	env.Setenv("VIBED_API_KEY", "")
	env.Setenv("OPENAI_API_KEY", other)
	env.Setenv("COPY", "Bearer "+other)
	env.Write(env.Home+"/vault", vault)
	env.Configure(`api_key_command = "echo asked >> ~/asked; cat ~/vault"`)
	token := env.Status().Token
	r := env.Want(0, "run", "--json", "Use "+other+".")
	env.Want(0, "run", "--continue", "Again.")
	Same(t, "the header", env.Heard().Header.Get("Authorization"), "Bearer "+vault)
	env.WantFile("leak.txt", other+" "+vault+"\n")
	env.WantFile(env.Home+"/asked", "asked\n")
	Contains(t, env.Heard().Text(), "PATH=", "watch_token")
	Lacks(t, env.Heard().Text()+r.Stdout, other, vault, token, "COPY=")
	Must(t, filepath.WalkDir(env.Folders().State, func(path string, entry fs.DirEntry, err error) error {
		if entry.Name() == "objects" {
			return fs.SkipDir // the copies of the user's own files, for undo
		}
		if data, _ := os.ReadFile(path); entry.Type().IsRegular() && (strings.Contains(string(data), other) || strings.Contains(string(data), vault)) {
			t.Errorf("%s holds a key", path)
		}
		return err
	}))
}

func TestAgentsFileCannotBeALinkToASecret(t *testing.T) {
	t.Parallel()
	env := Start(t, nil)
	env.Write(env.Home+"/private", "the heron's password")
	Must(t, os.Symlink(env.Home+"/private", env.Path("AGENTS.md")))
	env.Want(0, "run", "Hello.")
	Lacks(t, env.Heard().Text(), "heron")
}

func TestTextIsShownAndNeverObeyed(t *testing.T) {
	t.Parallel()
	const hostile = "a\x1b[2Jb\u009b1mc\u202ed"
	env := Start(t, nil)
	for _, flags := range [][]string{{"run"}, {"run", "--json"}} {
		env.Model.Play(Bash("echo '"+hostile+"'; false"), scripted.Say(hostile))
		r := env.Want(0, append(flags, "Hello.")...)
		Lacks(t, r.Stdout+r.Stderr, "\x1b", "\u009b", "\u202e")
		Contains(t, r.Stdout, "2Jb")
	}
	all := env.Want(0, "events", "--once", "--raw").Stdout
	Lacks(t, all, "\x1b", "\u009b", "\u202e")
	events := parse(t, all)
	Same(t, "the text in JSON", events[len(events)-3].Text, hostile)
}

func TestTheDemo(t *testing.T) {
	t.Parallel()
	t.Run("replays without a model", func(t *testing.T) {
		t.Parallel()
		env := Start(t, nil)
		env.Setenv("TMPDIR", env.Home)
		for _, name := range []string{"VIBED_MODEL", "VIBED_BASE_URL", "VIBED_API_KEY"} {
			env.Setenv(name, "")
		}
		Contains(t, env.Want(0, "demo").Stdout, "This is a replay", "says: FAILED", "The tests said: OK", "says: OK")
		if left, _ := os.ReadDir(env.Home); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
	})
	t.Run("needs no Python", func(t *testing.T) {
		t.Parallel()
		env := Start(t, nil)
		env.Write(env.Home+"/bin/python3", "#!/bin/sh\nexit 1\n")
		Must(t, os.Chmod(env.Home+"/bin/python3", 0o755))
		env.Setenv("PATH", env.Home+"/bin:"+os.Getenv("PATH"))
		Contains(t, env.Want(0, "demo", "--replay").Stdout, "stats.sh", "says: FAILED", "says: OK")
	})
	t.Run("does not take a model's word", func(t *testing.T) {
		t.Parallel()
		env := Start(t, nil, Bash("touch made"), scripted.Say("All tests pass."))
		r := env.Want(1, "demo")
		Contains(t, r.Stdout, "Model: custom/scripted", "Denied:")
		Lacks(t, r.Stdout, "This is a replay")
		Contains(t, r.Stderr, "still fail")
	})
}
