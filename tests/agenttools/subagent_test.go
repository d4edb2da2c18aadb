package agenttools_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"vibed/internal/api"
	"vibed/internal/event"
	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
)

func TestSubagentsRunTogetherAndOnlyTheirReportsComeBack(t *testing.T) {
	env := start(t, Files{"a.txt": "alpha\n", "b.txt": "beta\n"}, delegate("Study a", "Study b"))
	var arrived sync.WaitGroup
	arrived.Add(2)
	together := func(path string) scripted.Reply {
		read := scripted.Calls(scripted.ToolCall{ID: "same", Name: "read_file", Arguments: object{"path": path}})
		return scripted.After(func(context.Context) { arrived.Done(); arrived.Wait() }, scripted.Using(scripted.Usage{Input: 100, Output: 7}, read))
	}
	echo := scripted.From(func(heard scripted.Request) scripted.Reply {
		Same(t, "a subagent's tools", strings.Join(heard.Tools, " "), "read_file grep glob bash")
		Lacks(t, heard.Text(), "The big task.")
		return scripted.Say("Report: " + strings.ToUpper(strings.Join(heard.Results(), "")))
	})
	env.Model.Play(byTask(map[string][]scripted.Reply{"Study a": {together("a.txt"), echo}, "Study b": {together("b.txt"), echo}})...)
	env.Model.Play(Write("a.txt", "unread"))
	r := env.Want(0, "run", "The big task.")
	Same(t, "the answer", r.Stdout, "Done.\n")
	Contains(t, r.Stderr, "> [1] subagent: Study a\n> [2] subagent: Study b\n", "  [1] read a.txt\n", "  [2] read b.txt\n", "  [2] reported\n")
	results := env.Heard().Results()
	Contains(t, results[0], "ALPHA")
	Contains(t, results[1], "BETA")
	Contains(t, results[2], "you have not read it")

	view := env.Attach("test")
	if usage := view.AwaitEnd(1).Usage; usage.Input < 200 || usage.Output < 14 {
		t.Errorf("the turn's usage, %+v, lacks the subagents'", usage)
	}
	env.Want(0, "stop")
	env.Want(0, "run", "--continue", "And now?")
	Same(t, "the results after a restart", len(env.Heard().Results()), 3)
	Lacks(t, env.Heard().Text(), "alpha", "beta")
}

func TestASubagentChangesNothingAndKeepsToThePolicy(t *testing.T) {
	t.Parallel()
	for _, flags := range [][]string{{"--mode", "auto"}, {"--mode", "ask", "--wait"}, {"--draft"}} {
		t.Run(fmt.Sprint(flags), func(t *testing.T) {
			env := start(t, Files{"a.txt": "alpha " + Key + "\n"}, delegate("Try"), Bash("touch made", "cat a.txt", "git log"), Write("made", "x"), delegate("Deeper"),
				scripted.Call("bash", object{"command": "cat a.txt", "background": true}), Read("missing.txt"), scripted.Say("No."))
			configure(env, "[policy]\nallow = [\"touch *\"]\ndeny = [\"git log *\"]\n")
			r := env.Want(0, append([]string{"run", "Go."}, flags...)...)
			Contains(t, r.Stderr, "Denied:\n", "  touch made\n")
			results := env.Model.Requests()[6].Results()
			for i, want := range []string{"known to be read-only", "alpha [hidden key]", "git log *", "no tool", "no tool", "not available", "missing.txt"} {
				Contains(t, results[i], want)
			}
			Lacks(t, strings.Join(results, "\n"), env.Folders().State)
			env.WantNoFile("made")
		})
	}
}

func TestASubagentAsksBeforeItReadsASecret(t *testing.T) {
	env := start(t, Files{".env": "PIN=4711\n"}, delegate("Look"), Read(".env"), scripted.Say("Seen."))
	view := env.Attach("test")
	turn := view.Say("Go.")
	Same(t, "the approval", answer(env, view, 1, event.Allow, "").Summary, "read .env")
	view.WantEnd(turn, event.Completed)
	Contains(t, env.Model.Requests()[2].Text(), "4711")
	Same(t, "its result being kept from guests", view.Await(event.ToolFinished, 1).Secret, true)
}

func TestASubagentIsToldOfItsLastStepAndThenStopped(t *testing.T) {
	env := start(t, nil, delegate("Wander"))
	for i := range 30 {
		env.Model.Play(scripted.SayAndCall(fmt.Sprint("Note ", i), scripted.ToolCall{Name: "bash", Arguments: object{"command": fmt.Sprint("echo ", i)}}))
	}
	Contains(t, env.Want(0, "run", "Go.").Stderr, "[1] the subagent did not finish within 30 steps")
	Contains(t, env.Model.Requests()[30].Text(), "This is your last step.")
	Contains(t, env.Heard().Results()[0], "Note 29", "30 steps")
}

func TestAFailedSubagentFailsOnlyItsCall(t *testing.T) {
	env := start(t, nil, delegate("Look"), scripted.Raw(401, `{"error":{"message":"no"}}`))
	env.Want(0, "run", "Go.")
	Contains(t, env.Heard().Results()[0], "the subagent failed")
}

func TestAStopEndsTheSubagentsAndTheSessionGoesOn(t *testing.T) {
	held, release := Held(scripted.Say("Late."))
	defer release()
	env := start(t, nil, delegate("One", "Two"), held, held)
	view := env.Attach("test")
	turn := view.Say("Go.")
	env.AwaitRequests(3)
	view.Say("Steering.")
	_, err := view.Interrupt(env.Context(), api.Target{})
	Must(t, err)
	view.WantEnd(turn, event.Interrupted)
	view.WantEnd(view.Say("Again."), event.Completed)
	Same(t, "the results", slices.Equal(env.Heard().Results(), slices.Repeat([]string{"the turn was interrupted"}, 2)), true)
	Contains(t, env.Heard().Text(), "Steering.")
}

func TestASubagentKeepsToTheTurnsBudget(t *testing.T) {
	t.Parallel()
	for name, usage := range map[string]scripted.Usage{"counted": {Input: 9000}, "estimated": {}} {
		t.Run(name, func(t *testing.T) {
			env := start(t, Files{"a.txt": strings.Repeat("some words here\n", 1500)}, scripted.Using(scripted.Usage{Input: 10}, delegate("Look")))
			env.Model.Play(slices.Repeat([]scripted.Reply{scripted.Using(usage, Read("a.txt"))}, 5)...)
			Contains(t, env.Want(1, "run", "--budget-tokens", "5000", "Go.").Stderr, "of its budget of 5000")
			Same(t, "the requests", len(env.Model.Requests()), map[string]int{"counted": 2, "estimated": 3}[name])
		})
	}
}

func TestASubagentCompactsByItself(t *testing.T) {
	env := start(t, nil, delegate("Count the lines"))
	env.Model.Limit(10000)
	env.Setenv("VIBED_CONTEXT_WINDOW", "10000")
	for i := range 8 {
		env.Model.Play(Bash(fmt.Sprintf("seq %d 9000", i)))
	}
	env.Model.Play(scripted.Say("Many."))
	env.Want(0, "run", "Go.")
	requests := env.Model.Requests()
	Contains(t, requests[2].Results()[0], env.Folders().Output())
	Contains(t, requests[9].Text(), "Count the lines", "A summary.")
	Same(t, "overflows", env.Model.Overflows(), 0)
	Same(t, "the turn's results", strings.Join(env.Heard().Results(), "|"), "Many.")
	Lacks(t, env.Heard().Text(), "A summary.")
}

func TestSubagentsShareAnIsolatingSandbox(t *testing.T) {
	Tool(t, "bwrap")
	t.Parallel()
	for _, flags := range []string{"--sandbox bwrap", "--sandbox bwrap --draft"} {
		t.Run(flags, func(t *testing.T) {
			env := start(t, Files{"a.txt": "alpha\n", "b.txt": "beta\n"}, delegate("a", "b"))
			echo := scripted.From(func(heard scripted.Request) scripted.Reply { return scripted.Say(strings.Join(heard.Results(), "")) })
			env.Model.Play(byTask(map[string][]scripted.Reply{"a": {Bash("cat a.txt", "pwd"), echo}, "b": {Bash("cat b.txt", "touch made"), echo}})...)
			env.Want(0, strings.Fields("run Go. "+flags)...)
			Contains(t, env.Heard().Results()[0], "alpha", env.Root)
			Contains(t, env.Heard().Results()[1], "beta", "known to be read-only")
			env.WantNoFile("made")
		})
	}
}
