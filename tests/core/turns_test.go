package core_test

import (
	"strings"
	"testing"

	"vibed/internal/api"
	"vibed/internal/config"
	"vibed/internal/event"
	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
)

func TestSteeringIsReadAtTheNextStep(t *testing.T) {
	t.Parallel()
	last, release := Held(scripted.Say("Finished."))
	env := Start(t, nil, Bash("touch started; until [ -e go ]; do sleep 0.01; done"), last)
	view := env.Attach("test")
	turn := view.Say("Start.")
	env.AwaitFile("started")
	Same(t, "the turn, during a command", view.Say("Use tabs."), turn)
	env.Write("go", "")
	env.AwaitRequests(2)
	Contains(t, env.Heard().Text(), "Use tabs.")
	Same(t, "the turn, during the last reply", view.Say("And spaces."), turn)
	release()
	view.WantEnd(turn, event.Completed)
	if text := env.Heard().Text(); strings.Index(text, "Finished.") > strings.Index(text, "And spaces.") {
		t.Errorf("the steering does not follow the reply:\n%s", text)
	}
}

func TestNoMessageIsDroppedAsTurnsEnd(t *testing.T) {
	t.Parallel()
	env := Start(t, nil)
	view := env.Attach("test")
	var said []string
	turn := 0
	for i := range 60 {
		said = append(said, "message "+strings.Repeat("x", i)+".")
		turn = max(turn, view.Say(said[i])) // the last message may steer a turn that others wait behind
	}
	view.WantEnd(turn, event.Completed)
	Contains(t, env.Heard().Text(), said...)
}

func TestQueuedTurnsWaitAndCanBeWithdrawn(t *testing.T) {
	t.Parallel()
	first, release := Held(scripted.Say("First."))
	env := Start(t, nil, first)
	view := env.Attach("test")
	view.Say("One.")
	for range api.MaxQueued {
		_, err := view.Send(env.Context(), api.Message{Text: "Withdrawn.", Queue: true})
		Must(t, err)
	}
	if _, err := view.Send(env.Context(), api.Message{Text: "Too many.", Queue: true}); !api.Busy.In(err) {
		t.Fatalf("a turn beyond the limit: %v", err)
	}
	for turn := 2; turn <= api.MaxQueued+1; turn++ {
		_, err := view.Interrupt(env.Context(), api.Target{Turn: turn})
		Must(t, err)
	}
	receipt, err := view.Send(env.Context(), api.Message{Text: "Two.", Queue: true})
	Must(t, err)
	env.Write("AGENTS.md", "Written while it waited.\n")
	release()
	view.WantEnd(2, event.Interrupted)
	view.WantEnd(receipt.Turn, event.Completed)
	Lacks(t, env.Model.Requests()[0].Text(), "Two.")
	Lacks(t, env.Heard().Text(), "Withdrawn.")
	Contains(t, env.Heard().Text(), "Written while it waited.", "One.", "First.", "Two.")
}

func TestAnInterruptedTurnKeepsWhatWasSaid(t *testing.T) {
	t.Parallel()
	pieces := make(chan string, 1)
	pieces <- "Half a thought"
	env := Start(t, nil, scripted.Pieces(pieces))
	view := env.Attach("test")
	view.Say("Start.")
	view.Await(event.TextDelta, 1)
	view.Say("Unread.")
	_, err := view.Interrupt(env.Context(), api.Target{})
	Must(t, err)
	view.WantEnd(view.Say("Next."), event.Completed)
	view.WantEnd(1, event.Interrupted)
	Contains(t, env.Heard().Text(), "Half a thought", "Unread.", "Next.")
}

func TestTheHistoryIsTheSameAfterARestart(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": "<a> & é\n"}, scripted.Calls(
		scripted.ToolCall{Name: "bash", Arguments: `{ "command" : "cat a.txt # <é>" }`}, scripted.ToolCall{Name: "bash", Arguments: "{"}))
	env.Want(0, "run", "One.")
	before, _, _ := strings.Cut(string(env.Heard().Body), `}],"`)
	env.Want(0, "stop")
	env.Want(0, "run", "--continue", "Two.")
	if after := string(env.Heard().Body); !strings.HasPrefix(after, before) || !strings.Contains(after, "Two.") {
		t.Errorf("the request does not extend the last one:\n%s\n%s", before, after)
	}
}

func TestCallsThatChangeThingsKeepTheirOrder(t *testing.T) {
	t.Parallel()
	read := scripted.ToolCall{Name: "read_file", Arguments: Object{"path": "a.txt"}}
	env := Start(t, Files{"a.txt": "first\n"}, scripted.Calls(read, read,
		scripted.ToolCall{Name: "edit", Arguments: Object{"path": "a.txt", "old_string": "first", "new_string": "second"}}, read,
		scripted.ToolCall{Name: "bash", Arguments: Object{"command": "echo third > a.txt"}}, read))
	env.Want(0, "run", "Do it.")
	for i, want := range map[int]string{0: "first", 1: "first", 3: "second", 5: "third"} {
		Contains(t, env.Heard().Results()[i], want)
	}
}

func TestReadOnlyCallsRunTogether(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": "a\n"}, Bash("sleep 100", "cat a.txt"))
	view := env.Attach("test")
	view.Say("Do it.")
	Same(t, "the first result", strings.TrimSpace(view.Await(event.ToolFinished, 1).Output), "a")
}

func TestEachTurnHasItsViewsVariables(t *testing.T) {
	t.Parallel()
	env := Start(t, nil, Bash(`echo "[$WHO]"`), scripted.Say("Done."), Bash(`echo "[$WHO]"`))
	env.Setenv("WHO", "first")
	env.Want(0, "run", "Say.")
	Contains(t, env.Heard().Results()[0], "[first]")
	env.Setenv("WHO", "")
	env.Want(0, "run", "Say.")
	Contains(t, env.Heard().Results()[0], "[]")
}

func TestAScriptsSessionBecomesCurrentButItsLooseningDoesNot(t *testing.T) {
	t.Parallel()
	env := Start(t, nil)
	env.Setenv("VIBED_MODE", "")
	env.Want(0, "run", "--mode", "auto", "From the script.")
	view := env.Attach("person")
	view.WantEnd(view.Say("From a person."), event.Completed)
	Contains(t, env.Heard().Text(), "From the script.")
	Same(t, "the mode", view.Await(event.TurnStarted, 2).Mode, "ask")
}

func TestAScriptLeavesABusySessionCurrent(t *testing.T) {
	t.Parallel()
	first, release := Held(scripted.Say("First."))
	env := Start(t, nil, first)
	view := env.Attach("person")
	view.Say("Mine.")
	run := env.Spawn(env.Command("run", "The script's."))
	view.Await(event.TurnQueued, 2)
	release()
	Same(t, "status", run.Wait().Status, 0)
	Lacks(t, env.Heard().Text(), "Mine.")
	view.WantEnd(view.Say("Mine again."), event.Completed)
	Lacks(t, env.Heard().Text(), "The script's.")
}

func TestPicksBelongToTheSessionAndLast(t *testing.T) {
	t.Parallel()
	env := Start(t, nil)
	view := env.Attach("person")
	_, err := view.Configure(env.Context(), api.Configuration{Choices: config.Choices{Mode: "plan", Model: "custom/picked"}})
	Must(t, err)
	view.WantEnd(view.Say("The first task."), event.Completed)
	first := view.Await(event.TurnStarted, 1).Session
	env.Want(0, "run", "Another session.")
	Same(t, "the script's model", env.Heard().Model, "scripted")
	view.Close()
	env.Want(0, "stop")

	view = env.Attach("person")
	sessions, err := view.Sessions(env.Context())
	Must(t, err)
	if len(sessions) != 2 || !sessions[0].Current || sessions[1].Title != "The first task." {
		t.Fatalf("sessions: %+v", sessions)
	}
	_, err = view.Switch(env.Context(), first)
	Must(t, err)
	view.WantEnd(view.Say("Again."), event.Completed)
	Same(t, "the model", env.Heard().Model, "picked")
	Contains(t, env.Heard().Text(), "plan mode", "The first task.")
	if _, err := view.Switch(env.Context(), "nowhere"); !api.NotFound.In(err) {
		t.Errorf("an unknown session: %v", err)
	}
}
