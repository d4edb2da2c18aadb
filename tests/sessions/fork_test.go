package sessions

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"vibed/internal/api"
	"vibed/internal/event"
	"vibed/internal/scripted"
	"vibed/internal/vibetest"
)

func TestSessionsAreListedAndResumedByTheStartOfTheirID(t *testing.T) {
	t.Parallel()
	env := vibetest.Start(t, nil)
	env.Want(0, "run", "about apples")
	env.Want(0, "run", "about pears")
	sessions := list(env)
	apples := sessions[1].Session
	vibetest.Contains(t, env.Want(0, "sessions").Stdout, "* "+sessions[0].Session, "  "+apples, "about apples")
	history := ask(env, apples[:7], "more")
	vibetest.Contains(t, history, "about apples")
	vibetest.Lacks(t, history, "pears")
	vibetest.Contains(t, env.Want(0, "--resume", apples[:7], "and more").Stdout, "› about apples", "turn 4 done")
	vibetest.Same(t, "the first session", fmt.Sprint(list(env)[0].Session, list(env)[0].Turns, list(env)[0].Current), fmt.Sprint(apples, 3, true))

	vibetest.Contains(t, env.Want(2, "run", "--session", "0", "x").Stderr, `there is no session "0"`)
	vibetest.Contains(t, env.Want(2, "--resume", "0").Stderr, `there is no session "0"`)
	vibetest.Contains(t, env.Want(2, "run", "--session", "", "x").Stderr, "empty")
	vibetest.Contains(t, env.Want(2, "run", "--session", apples, "--continue", "x").Stderr, "give one")
	vibetest.Contains(t, env.Want(2, "sessions", "fork", "--at", "2").Stderr, "has no turn 2")
	vibetest.Contains(t, env.Want(2, "sessions", "fork", "--at", "0").Stderr, "number of a turn")

	view, seen := env.Attach("test"), map[byte]bool{}
	for {
		forked, err := view.Fork(env.Context(), api.Target{})
		vibetest.Must(t, err)
		if first := forked.Session[0]; seen[first] {
			vibetest.Contains(t, env.Want(2, "sessions", "export", string(first)).Stderr, "sessions: ", forked.Session)
			break
		}
		seen[forked.Session[0]] = true
	}
}

func TestAForkHasItsOriginsHistoryAcrossCompactionAndRestart(t *testing.T) {
	t.Parallel()
	env := vibetest.Start(t, vibetest.Files{"a.txt": "old\n"},
		vibetest.Edit("a.txt", "old", "new"), scripted.Thinking("Hm.", scripted.Say("Edited.")), scripted.Say("Second answer."))
	env.Model.Summarize(scripted.Say("The summary."))
	env.Want(0, "run", "first")
	origin := list(env)[0].Session
	afterOne := ask(env, origin, "second")
	view := env.Attach("test")
	_, err := view.Compact(env.Context(), api.Target{})
	vibetest.Must(t, err)
	view.WantEnd(3, event.Completed)
	afterThree := ask(env, origin, "fourth")
	vibetest.Contains(t, afterThree, "The summary.")
	whole, exported := fork(env), env.Want(0, "sessions", "export", "--json", origin).Stdout

	early, late := fork(env, origin, "--at", "1"), fork(env, whole, "--at", "3")
	vibetest.Same(t, "the history of a fork before the compaction", ask(env, early, "second"), afterOne)
	env.Want(0, "stop")
	vibetest.Same(t, "the history of a fork's fork after it", ask(env, late, "fourth"), afterThree)
	twin := fork(env, early)
	vibetest.Same(t, "the history of a fork with turns of two sessions", ask(env, twin, "next"), ask(env, early, "next"))
	vibetest.Same(t, "the original", env.Want(0, "sessions", "export", "--json", origin).Stdout, exported)
	fromOrigin := ask(env, origin, "next")
	vibetest.Same(t, "the history of a whole fork", ask(env, whole, "next"), fromOrigin)

	var generations []api.Generation
	vibetest.Must(t, json.Unmarshal([]byte(env.Want(0, "log", "--json").Stdout), &generations))
	changed := 0
	for i, g := range generations {
		if changed += len(g.Files); i > 0 && g.Number <= generations[i-1].Number {
			t.Errorf("generation %d follows %d", g.Number, generations[i-1].Number)
		}
	}
	vibetest.Same(t, "the count of changed files", changed, 1)
	vibetest.Same(t, "the last number", generations[len(generations)-1].Number, 10)
	sessions := list(env)
	listed := sessions[slices.IndexFunc(sessions, func(s api.Session) bool { return s.Session == twin })]
	vibetest.Same(t, "the fork's entry", listed, api.Session{Session: twin, Title: "first", Turns: 3, Time: listed.Time, Origin: early, ForkedAt: 5})
	text := env.Want(0, "sessions", "export", twin).Stdout
	vibetest.Contains(t, text, "## Turn 1", "## Turn 5", "## Turn 7")
	vibetest.Lacks(t, text, "Second answer.", "## Turn 8")
}

func TestAForkHasNeitherGrantsNorOpenTurns(t *testing.T) {
	t.Parallel()
	first, releaseFirst := vibetest.Held(vibetest.Bash("touch one"))
	second, releaseSecond := vibetest.Held(scripted.Say("Late."))
	env := vibetest.Start(t, nil, first, scripted.Say("Touched."), second, vibetest.Bash("touch two"))
	env.Setenv("VIBED_MODE", "ask")
	view := env.Attach("test")
	view.Say("first")
	_, err := view.Send(env.Context(), api.Message{Text: "queued words", Queue: true})
	vibetest.Must(t, err)
	vibetest.Contains(t, env.Want(2, "sessions", "fork").Stderr, "no finished turn")
	releaseFirst()
	view.Decide(view.Await(event.ApprovalOpened, 1), event.AllowTool)
	view.WantEnd(1, event.Completed)
	vibetest.Contains(t, env.Want(1, "sessions", "fork", "--at", "2").Stderr, "turn 2 has not ended")
	forked := fork(env)
	releaseSecond()
	view.WantEnd(2, event.Completed)

	history := ask(env, forked, "again")
	vibetest.Contains(t, history, "Touched.")
	vibetest.Lacks(t, history, "queued words", "Late.")
	env.WantNoFile("two")
	vibetest.Contains(t, env.Want(0, "sessions", "export", forked).Stdout, "touch two`: denied")
}
