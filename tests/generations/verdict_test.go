package generations_test

import (
	"context"
	"testing"

	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
)

func TestAVerdictDoesNotOutliveAChangeToAnotherFile(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{".gitignore": "local\n", "a.txt": "1\n", "b.txt": "good\n"})
	env.Write("local", "good\n")
	user := scripted.After(func(context.Context) { env.Write("b.txt", "bad\n") }, scripted.Say("Done."))
	for file, change := range map[string]scripted.Reply{"local": Bash("echo bad > local"), "b.txt": user} {
		env.Model.Play(Bash("echo more >> a.txt"), scripted.Call("check", nil), change)
		env.Want(3, "run", "--check", "grep -q good "+file, "Go.")
	}
}

func TestWhatTheTurnBrokeDoesNotLandAsUnchecked(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"run.sh": "echo hello\n"})
	for _, check := range []string{"sh run.sh", "echo >> run.sh; false"} {
		env.Model.Play(Edit("run.sh", "echo", "no-such-program"))
		env.Want(3, "run", "--draft", "--check", check, "Go.")
		env.WantFile("run.sh", "echo hello\n")
	}
	Contains(t, env.Want(0, "log").Stdout, "Go. (", "not landed")
}

func TestANewTestScriptAndWhatChangedDuringTheCheckAreNamed(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"package.json": `{"scripts": {"test": "jest"}}`}, Edit("package.json", "jest", "true"))
	Contains(t, env.Want(0, "run", "--check", "echo x > b.txt", "Go.").Stderr, "existing tests: package.json", "takes them back too: b.txt.")
}

func TestARepositoryCannotAskForEndlessRepairs(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"vibed.toml": "repairs = 1000\n", "a.txt": "a\n"}, Edit("a.txt", "a", "b"))
	Contains(t, env.Want(3, "run", "--check", "false", "Go.").Stderr, "round 1 of 1.", "repairs = 1000")
}
