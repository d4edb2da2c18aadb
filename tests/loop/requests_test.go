package loop_test

import (
	"context"
	"fmt"
	"net/http"
	"testing"

	"vibed/internal/api"
	"vibed/internal/event"
	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
)

func TestTheFirstRequestIsSmall(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"plan", "ask", "auto"} {
		env := Start(t, Files{"go.mod": "module a\n"})
		env.Want(0, "run", "--wait", "--mode", mode, "Hello.")
		if size := len(env.Model.Requests()[0].Body); size >= 8000 {
			t.Errorf("in %s mode it has %d bytes", mode, size)
		}
	}
}

func TestScriptsAndPeopleShareACachedPrefix(t *testing.T) {
	t.Parallel()
	env := Start(t, nil)
	env.Want(0, "run", "From a script.")
	resume(env, "From a person.")
	env.Want(0, "run", "--continue", "From a script again.")
	r := env.Model.Requests()
	Same(t, "each extends the last", extends(t, r[0], r[1]) && extends(t, r[1], r[2]), true)
}

func TestEachRequestExtendsTheLast(t *testing.T) {
	t.Parallel()
	steered, release := Held(Bash("printf 'a\\377<b>\\342\\200\\250'", "false"))
	never, _ := Held(scripted.Say("Never."))
	env := Start(t, Files{"a.txt": "old\n", "a.png": square(t, 3)},
		steered, scripted.Thinking("Hm.", Read("a.png")), scripted.Say(""),
		scripted.Calls(
			scripted.ToolCall{Name: "read_file", Arguments: `{ "path" : "a.txt" }`},
			scripted.ToolCall{Name: "no such", Arguments: `{"a`}),
		scripted.Say(`<tool_call>{'name': 'edit', 'arguments': {'path': 'a.txt', 'old': 'old', 'new': '<é>'}}`))
	env.Model.Play(append(times(4, Read("a.txt")), scripted.Say("One."), never, Bash("touch started; while echo; do sleep 0.1; done"))...)
	view := env.Attach("tester")
	turn := view.Say("First.")
	env.AwaitRequests(1)
	view.Say("And this.")
	release()
	view.WantEnd(turn, event.Completed)
	turn = view.Say("Second.")
	env.AwaitRequests(11)
	_, err := view.Interrupt(env.Context(), api.Target{})
	Must(t, err)
	view.WantEnd(turn, event.Interrupted)
	view.Say("Third.")
	env.AwaitFile("started")
	crash(view, env)
	resume(env, "Fourth.")
	env.Want(0, "stop")
	resume(env, "Fifth.")
	requests := env.Model.Requests()
	Same(t, "requests", len(requests), 14)
	for i := 1; i < len(requests); i++ {
		if !extends(t, requests[i-1], requests[i]) {
			t.Fatalf("request %d does not extend the last:\n%s\n%s", i+1, requests[i-1].Body, requests[i].Body)
		}
	}
}

// begun lets a scripted reply go on with a response that has started.
type begun struct{ http.ResponseWriter }

func (begun) WriteHeader(int) {}

func TestReasoningIsStreamedMaskedAndSentBack(t *testing.T) {
	t.Parallel()
	rest, release := Held(scripted.Thinking(Key[10:]+" it is.", Read("a.txt")))
	env := Start(t, Files{"a.txt": "a\n"}, func(ctx context.Context, w http.ResponseWriter, heard scripted.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "data: {\"choices\":[{\"delta\":{\"reasoning_content\":\"So %s\"}}]}\n\n", Key[:10])
		_ = http.NewResponseController(w).Flush()
		rest(ctx, begun{w}, heard)
	})
	env.Setenv("VIBED_MODEL", "deepseek/deepseek-reasoner")
	view := env.Attach("tester")
	turn := view.Say("Think.")
	Same(t, "the first piece", view.Await(event.ReasoningDelta, 1).Text, "So [hidden key]")
	release()
	view.WantEnd(turn, event.Completed)
	Same(t, "the second piece", view.Await(event.ReasoningDelta, 2).Text, " it is.")
	env.Want(0, "stop")
	env.Want(0, "run", "--continue", "Again.")
	Same(t, "what is sent back", env.Heard().Messages[2].Reasoning, "So [hidden key] it is.")
}
