package agenttools_test

import (
	"fmt"
	"strings"
	"testing"

	"vibed/internal/api"
	"vibed/internal/event"
	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
)

func TestTheListIsShownAndOutlivesItsPageAndTheDaemon(t *testing.T) {
	env := start(t, Files{"a.txt": "a\n"}, todo("completed Read", "in_progress Use "+Key, "pending Test"))
	var reads []scripted.ToolCall
	for i := range 160 {
		reads = append(reads, scripted.ToolCall{Name: "glob", Arguments: object{"pattern": fmt.Sprint("*", i)}})
	}
	env.Model.Play(scripted.Calls(reads...))
	r := env.Want(0, "run", "Go.")
	Contains(t, r.Stderr, "> to-do list: 1 of 3 done\n  [x] Read\n  [>] Use [hidden key]\n  [ ] Test\n")
	Same(t, "the answer", r.Stdout, "Done.\n")
	Lacks(t, env.Want(0, "events", "--once", "--raw").Stdout, Key)
	env.Want(0, "stop")

	view := env.Attach("test")
	events, page, err := view.Page(env.Context(), api.Page{})
	Must(t, err)
	for _, e := range events {
		Same(t, "the list's event being on the page", e.Type == event.TodoChanged, false)
	}
	Same(t, "the list", fmt.Sprint(page.Todos), "[[x] Read [>] Use [hidden key] [ ] Test]")
	env.Model.Play(todo())
	view.WantEnd(view.Say("Forget it."), event.Completed)
	_, page, err = view.Page(env.Context(), api.Page{})
	Must(t, err)
	Same(t, "the items after an empty list", len(page.Todos), 0)
}

func TestASloppyListIsReadAndABadOneLeavesTheLast(t *testing.T) {
	env := start(t, nil,
		scripted.Call("todo", object{"Todos": `[{"content": "One\ntwo", "status": "In-Progress"}, "Three", {"title": "Four", "status": "done"}]`}),
		todo("maybe Five"), todo("pending "), scripted.Call("todo", object{"todos": 7}), scripted.Call("todo", nil))
	view := env.Attach("test")
	view.WantEnd(view.Say("Go."), event.Completed)
	Same(t, "the changes", len(view.All(event.TodoChanged)), 1)
	Same(t, "the list", fmt.Sprint(view.Await(event.TodoChanged, 1).Todos), "[[>] One two [ ] Three [x] Four]")
	Contains(t, strings.Join(env.Heard().Results(), "\n"), `item 1: the status "maybe"`, "item 1: it has no text", "must be an array", "todos is missing")
}

func TestTheListSurvivesCompaction(t *testing.T) {
	env := start(t, nil, todo("completed Read the parser", "in_progress Mend the lexer"), Bash("seq 4000"), scripted.Say("So far."), scripted.Overflow(16000))
	view := env.Attach("test")
	view.WantEnd(view.Say("Go."), event.Completed)
	view.WantEnd(view.Say("Go on."), event.Completed)
	Same(t, "the compactions", len(view.All(event.Compacted)), 1)
	Contains(t, env.Heard().Text(), "A summary.", "[x] Read the parser\n[>] Mend the lexer")
}
