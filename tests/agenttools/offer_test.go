package agenttools_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"vibed/internal/event"
	. "vibed/internal/vibetest"
)

var further = []string{"todo", "ask_user", "subagent", "fetch", "propose_plan"}

func offered(env *Env) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(env.Heard().Tools), func(name string) bool { return !slices.Contains(further, name) }), " ")
}

func TestOnlyWhatCanBeUsedIsOffered(t *testing.T) {
	env := start(t, nil)
	say := func() {
		view := env.Attach("test")
		view.WantEnd(view.Say("Go."), event.Completed)
	}
	say()
	Same(t, "with a person", offered(env), "todo ask_user subagent fetch")
	env.Want(0, "run", "Go.")
	Same(t, "with a script", offered(env), "todo ask_user subagent fetch")
	env.Want(0, "run", "--mode", "plan", "--wait", "Go.")
	Same(t, "in a script's plan", offered(env), "todo ask_user subagent")
	env.Setenv("VIBED_MODE", "plan")
	say()
	Same(t, "in plan mode", offered(env), "todo ask_user subagent propose_plan")
	env.Setenv("VIBED_CONTEXT_WINDOW", "8000")
	say()
	Same(t, "in a small window", offered(env), "propose_plan")
}

func TestAllOfThemAddLittleToTheFirstRequest(t *testing.T) {
	env := start(t, nil)
	allowHosts(env, "127.0.0.1:1")
	env.Setenv("VIBED_MODE", "plan")
	view := env.Attach("test")
	view.WantEnd(view.Say("Go."), event.Completed)
	Same(t, "the tools", offered(env), strings.Join(further, " "))
	var request struct{ Tools []json.RawMessage }
	Must(t, json.Unmarshal(env.Heard().Body, &request))
	added := len("Give a plan through propose_plan, not as text.\\n")
	for i, name := range env.Heard().Tools {
		if slices.Contains(further, name) {
			added += len(request.Tools[i]) + len(",")
		}
	}
	if t.Logf("%d of %d bytes", added, len(env.Heard().Body)); added > 1900 {
		t.Errorf("they add %d bytes", added)
	}
}
