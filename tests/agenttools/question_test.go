package agenttools_test

import (
	"net/http"
	"strings"
	"testing"

	"vibed/internal/api"
	"vibed/internal/event"
	. "vibed/internal/vibetest"
)

func TestEveryKindOfAnswerReachesTheModelInEveryMode(t *testing.T) {
	env := start(t, nil)
	for i, c := range []struct {
		mode         string
		decision     event.Answer
		reason, told string
	}{
		{"auto", event.Allow, "Postgres", "The user answered: Postgres"},
		{"auto", event.AllowTool, "", "without an answer in words"},
		{"plan", event.Deny, "Neither", "The user answered: Neither"},
		{"review", event.Deny, "", "declined to answer"},
		{"ask", event.Allow, "use " + Key, "use [hidden key]"},
	} {
		env.Setenv("VIBED_MODE", c.mode)
		env.Model.Play(ask("Which store?", "SQLite", "Postgres", "SQLite", Key))
		view := env.Attach("test")
		turn := view.Say("Go.")
		opened := answer(env, view, i+1, c.decision, c.reason)
		Same(t, "the question", string(opened.Kind)+": "+opened.Summary+" "+strings.Join(opened.Options, ","), "question: Which store? SQLite,Postgres,[hidden key]")
		view.WantEnd(turn, event.Completed)
		Contains(t, env.Heard().Results()[i], c.told)
	}
}

func TestAGuestCannotAnswerAndAStopWithdrawsTheQuestion(t *testing.T) {
	env := start(t, nil, ask("Which store?"))
	view, panel := env.Attach("test"), env.Status().Panel
	turn := view.Say("Go.")
	address := panel.URL + "/api/approvals/" + view.Await(event.ApprovalOpened, 1).Approval + "?token=" + panel.GuestToken
	request, err := http.NewRequestWithContext(env.Context(), http.MethodPost, address, strings.NewReader(`{"decision":"allow","reason":"Mine"}`))
	Must(t, err)
	response, err := http.DefaultClient.Do(request)
	Must(t, err)
	response.Body.Close()
	Same(t, "the guest's status", response.StatusCode, http.StatusForbidden)
	_, err = view.Interrupt(env.Context(), api.Target{})
	Must(t, err)
	view.WantEnd(turn, event.Interrupted)
	Same(t, "the decision", view.Await(event.ApprovalSettled, 1).Decision, event.Cancelled)
}

func TestAScriptDecidesAloneUnlessItWaits(t *testing.T) {
	env := start(t, nil, ask("Which store?", "SQLite"))
	r := env.Want(0, "run", "Go.")
	Contains(t, r.Stderr, "> ask: Which store?", "the model decides")
	Lacks(t, r.Stderr, "Denied")
	Contains(t, env.Heard().Results()[0], "Decide for yourself")

	env.Model.Play(ask("Which store?", "SQLite"))
	run := env.Spawn(env.Command("run", "--wait", "Go."))
	answer(env, env.Attach("test"), 1, event.Allow, "Files")
	Contains(t, run.Wait().Stderr, "  - SQLite\n", "test answered: Files")
}
