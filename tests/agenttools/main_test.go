// Package agenttools_test uses the to-do list, questions, subagents, plans and fetching through the built program.
package agenttools_test

import (
	"slices"
	"strings"
	"testing"

	"vibed/internal/api"
	"vibed/internal/event"
	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
)

func TestMain(m *testing.M) { Main(m) }

type object = map[string]any

func start(t *testing.T, files Files, replies ...scripted.Reply) *Env {
	t.Helper()
	t.Parallel()
	return Start(t, files, replies...)
}

// Each item of a list is given as its status, a space and its text.
func todo(items ...string) scripted.Reply {
	todos := []object{}
	for _, item := range items {
		status, text, _ := strings.Cut(item, " ")
		todos = append(todos, object{"text": text, "status": status})
	}
	return scripted.Call("todo", object{"todos": todos})
}

func ask(question string, options ...string) scripted.Reply {
	return scripted.Call("ask_user", object{"question": question, "options": options})
}

func propose(plan string) scripted.Reply { return scripted.Call("propose_plan", object{"plan": plan}) }

func fetch(address string) scripted.Reply { return scripted.Call("fetch", object{"url": address}) }

func delegate(tasks ...string) scripted.Reply {
	var calls []scripted.ToolCall
	for _, task := range tasks {
		calls = append(calls, scripted.ToolCall{Name: "subagent", Arguments: object{"task": task}})
	}
	return scripted.Calls(calls...)
}

// byTask gives each subagent its own script, in whatever order they ask.
func byTask(scripts map[string][]scripted.Reply) (replies []scripted.Reply) {
	next := scripted.From(func(heard scripted.Request) scripted.Reply {
		steps := slices.DeleteFunc(slices.Clone(heard.Messages), func(m scripted.Message) bool { return m.Role != "assistant" })
		return scripts[heard.Messages[1].Content][len(steps)]
	})
	for _, script := range scripts {
		replies = append(replies, slices.Repeat([]scripted.Reply{next}, len(script))...)
	}
	return replies
}

func answer(env *Env, view *View, nth int, decision event.Answer, reason string) event.Event {
	env.T.Helper()
	opened := view.Await(event.ApprovalOpened, nth)
	_, err := view.Answer(env.Context(), api.Answer{Approval: opened.Approval, Decision: decision, Reason: reason})
	Must(env.T, err)
	return opened
}
