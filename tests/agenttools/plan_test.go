package agenttools_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"vibed/internal/api"
	"vibed/internal/event"
	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
)

const plan = "# Add a greeting\n\n1. Write `hello.txt`.\n2. Leave the **rest** alone."

func planning(t *testing.T, replies ...scripted.Reply) (*Env, *View) {
	t.Helper()
	env := start(t, nil, replies...)
	env.Setenv("VIBED_MODE", "plan")
	return env, env.Attach("test")
}

func configure(env *Env, settings string) {
	Must(env.T, os.MkdirAll(env.Folders().Config, 0o700))
	Must(env.T, os.WriteFile(filepath.Join(env.Folders().Config, "config.toml"), []byte(settings), 0o600))
}

func TestAPlanIsChangedAndThenCarriedOut(t *testing.T) {
	env, view := planning(t, propose("Rewrite everything."), scripted.Calls(
		scripted.ToolCall{Name: "propose_plan", Arguments: object{"plan": plan}},
		scripted.ToolCall{Name: "write_file", Arguments: object{"path": "early.txt", "content": "x"}},
	), Write("hello.txt", "hello\n"))
	view.Say("Plan a greeting.")
	answer(env, view, 1, event.Deny, "Smaller, please.")
	view.Await(event.ApprovalOpened, 2)
	Contains(t, env.Heard().Results()[0], "wants changes", "Smaller, please.")
	opened := answer(env, view, 2, event.Allow, "")
	Same(t, "the approval", string(opened.Kind)+" "+opened.Summary+" "+strings.Join(opened.Options, ","), "plan Add a greeting ask,auto,review")
	Same(t, "its text", opened.Text, plan)
	view.WantEnd(1, event.Completed)
	view.WantEnd(2, event.Completed)
	Same(t, "the working mode", view.Await(event.TurnStarted, 2).Mode, "ask")
	Same(t, "the title", view.Await(event.TurnQueued, 2).Summary, "Carry out the plan: Add a greeting")
	Contains(t, env.Heard().Text(), "Carry out the plan: Add a greeting\n\n"+plan)
	Lacks(t, env.Heard().Text(), "This is plan mode")
	Same(t, "hello.txt being there", env.Exists("hello.txt"), true)
	env.WantNoFile("early.txt")
}

func TestAPlanInPlainTextCanBeAccepted(t *testing.T) {
	env, view := planning(t, scripted.Say("There are two:\n1. a.go\n2. b.go"), scripted.Say(plan),
		scripted.Say("My plan\n- Rewrite.\n- Test."), scripted.Say(plan), Write("hello.txt", "hello\n"))
	view.WantEnd(view.Say("Which files are there?"), event.Completed)
	turn := view.Say("Plan a greeting.")
	answer(env, view, 1, event.Deny, "")
	view.WantEnd(turn, event.Completed)
	turn = view.Say("Again.")
	Same(t, "the title", answer(env, view, 2, event.Deny, "Smaller, please.").Summary, "My plan")
	Same(t, "the text", answer(env, view, 3, event.Allow, "auto").Text, plan)
	view.WantEnd(turn, event.Completed)
	view.WantEnd(turn+1, event.Completed)
	Contains(t, env.Model.Requests()[3].Text(), "Smaller, please.")
	env.WantFile("hello.txt", "hello\n")
}

func TestTheAnswerPicksTheModeAndTheSettingsItsDefault(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ settings, reason, mode, told string }{
		{"", "auto", "auto", ""}, {`mode = "review"`, "", "review", ""}, {`mode = "auto"`, "plan on tests too", "ask", "plan on tests too"},
	} {
		t.Run(c.mode, func(t *testing.T) {
			env, view := planning(t, propose(plan))
			configure(env, c.settings)
			view.Say("Plan it.")
			answer(env, view, 1, event.Allow, c.reason)
			view.WantEnd(2, event.Completed)
			Same(t, "the mode", view.Await(event.TurnStarted, 2).Mode, c.mode)
			Contains(t, env.Heard().Text(), c.told)
		})
	}
}

func TestOnlyAnAcceptedPlanLeavesPlanMode(t *testing.T) {
	env, view := planning(t, ask("May I leave plan mode?", "auto"), propose(plan), propose(plan), Write("a.txt", "a"))
	view.Say("Plan it.")
	answer(env, view, 1, event.Allow, "auto")
	answer(env, view, 2, event.Deny, "")
	view.WantEnd(1, event.Completed)
	view.Say("Again.")
	view.Await(event.ApprovalOpened, 3)
	_, err := view.Interrupt(env.Context(), api.Target{})
	Must(t, err)
	view.WantEnd(2, event.Interrupted)
	Same(t, "the next turn", view.Say("Write it."), 3)
	view.WantEnd(3, event.Completed)
	Same(t, "its mode", view.Await(event.TurnStarted, 3).Mode, "plan")
	env.WantNoFile("a.txt")
}

func TestWhatWasSaidMeanwhileReachesTheWorkingTurn(t *testing.T) {
	env, view := planning(t, propose(plan))
	view.Say("Plan it.")
	view.Await(event.ApprovalOpened, 1)
	Same(t, "the steered turn", view.Say("In French."), 1)
	answer(env, view, 1, event.Allow, "")
	view.WantEnd(2, event.Completed)
	Contains(t, env.Heard().Text(), "In French.")
}

func TestAScriptPrintsItsPlan(t *testing.T) {
	env := start(t, nil, scripted.Say(plan))
	Same(t, "the output", env.Want(0, "run", "--mode", "plan", "Plan it.").Stdout, plan+"\n")
	Lacks(t, string(env.Heard().Body), "propose_plan")
}
