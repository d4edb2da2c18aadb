package agenttools_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"vibed/internal/event"
	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
	"vibed/internal/vibetest/ptytest"
)

const armed = "Waiting for your answer"

func terminal(env *Env, args ...string) *ptytest.Terminal {
	env.T.Helper()
	w := ptytest.Start(env.T, env.Command(args...), 80, 24)
	w.Await("panel ", "›")
	return w
}

// transcribe saves what a terminal shows, if VIBED_SCREENSHOTS names a folder for that.
func transcribe(t *testing.T, name, text string) {
	if folder := os.Getenv("VIBED_SCREENSHOTS"); folder != "" {
		Must(t, os.WriteFile(filepath.Join(folder, name+".txt"), []byte(text+"\n"), 0o600))
	}
}

func TestTheTerminalAnswersQuestions(t *testing.T) {
	env := start(t, nil, ask("Which store?\x1b[2J", "SQLite", "Postgres"), ask("Keep the old API?"), ask("Any notes?"), ask("A name?"))
	w := terminal(env, "Go.")
	transcribe(t, "question", w.Await("┃ Which store?^[[2J", "┃ 2  Postgres", armed))
	w.Say("2")
	w.Await("┃ Keep the old API?", armed)
	w.Say("n")
	w.Await("┃ Any notes?", armed)
	w.Say("/todo")
	w.Await("To do · empty")
	w.Paste("one\ntwo")
	w.Await("Enter answers")
	w.Type("\r")
	w.Await("┃ A name?", armed)
	w.Say("-")
	transcribe(t, "answered", w.Await("turn 1 done", "│ Postgres", "A name? · declined"))
	Contains(t, strings.Join(env.Heard().Results(), "|"), "answered: Postgres|The user answered: n|The user answered: one\ntwo|The user declined")
}

func TestTheTerminalHandsOverAPlan(t *testing.T) {
	env := start(t, nil, propose("Rewrite everything."), propose(plan), Bash("touch made"))
	w := terminal(env, "--mode", "plan", "Plan it.")
	w.Await("┃ Rewrite everything.", armed)
	w.Say("n smaller")
	transcribe(t, "plan", w.Await("┃ 1. Write", "Carry out this plan?", "┃ 2  yes, in auto mode", armed))
	w.Say("2")
	text := w.Await("turn 2 done", "· auto ·", "changes asked for", "plan accepted")
	transcribe(t, "planned", text)
	Same(t, "how often the plan is shown", strings.Count(text, "Leave the"), 1)
	Same(t, "the work being done", env.Exists("made"), true)
}

func TestTheTerminalPinsTheListAndFoldsSubagents(t *testing.T) {
	held, release := Held(scripted.Say("It is alpha."))
	defer release()
	env := start(t, Files{"a.txt": "alpha\n"}, todo("completed Read the issue", "in_progress Study the code", "pending Mend it"), delegate("Study a", "Study the log"))
	env.Model.Play(byTask(map[string][]scripted.Reply{"Study a": {Read("a.txt"), held}, "Study the log": {Bash("git log", "ls"), held}})...)
	env.Model.Play(todo("completed Read the issue", "completed Study the code", "completed Mend it"))
	w := terminal(env, "Go.")
	transcribe(t, "working", w.Await("To do · 1 of 3 done", "▸ Study the code", "○ subagent: Study a\n  │ read a.txt", "│ ls"))
	terminal(env).Await("▸ Study the code", "○ subagent: Study a")
	release()
	text := w.Await("turn 1 done", "✓ subagent: Study the log · 2 calls", "To do · 3 of 3 done")
	Lacks(t, text, "read a.txt", "1 of 3")
	w.Say("/output 2")
	transcribe(t, "worked", w.Await("It is alpha."))
}

func TestPlainLinesShowTheListAndLeaveAPlanUnaccepted(t *testing.T) {
	env := start(t, nil, todo("in_progress Think"), ask("Which?", "This"), propose(plan))
	r := env.Want(0, "--mode", "plan", "Plan it.")
	Contains(t, r.Stdout, "▸ Think", "┃ 1  This", "┃ 1. Write `hello.txt`.", "nobody can answer", "turn 1 done")
	view := env.Attach("test")
	view.AwaitEnd(1)
	Same(t, "the turns", len(view.All(event.TurnQueued)), 1)
}
