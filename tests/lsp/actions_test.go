package lsp_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"go.lsp.dev/uri"

	"vibed/internal/event"
	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
)

func titles(ed *Editor, name string) string {
	var all []string
	for _, action := range ed.Actions(name) {
		all = append(all, action.Title)
	}
	return strings.Join(all, "\n")
}

func TestEachActionAsksItsOwnThing(t *testing.T) {
	t.Parallel()
	const text = "x = 1 // vibe: handle the empty list\r\n"
	env := Start(t, Files{"a.txt": text})
	ed, view := env.Editor(nil), env.Attach("test")
	ed.Open("a.txt", text)
	for i, c := range [][2]string{
		{"vibe: explain this", "Explain this"}, {"vibe: write tests for this", "Write tests"}, {`vibe: do "handle the empty list"`, "handle the empty list\n"},
	} {
		ed.Pick("a.txt", c[0])
		view.WantEnd(i+1, event.Completed)
		messages := env.Heard().Messages
		if last := messages[len(messages)-1].Content; !strings.HasPrefix(last, c[1]) || !strings.Contains(last, "line 1 of a.txt") {
			t.Errorf("%s asked %q", c[0], last)
		}
	}
}

func TestCommentsAreLenses(t *testing.T) {
	t.Parallel()
	env := Start(t, nil)
	ed := env.Editor(nil)
	ed.Open("a.txt", "# vibe: one\n/* vibe: two */\n<!-- vibe: three -->\n  -- vibe:four\r\ns = \"vibe: no\"\n// vibe:\n// not a vibe: no\n// vibe: allow rm\n")
	var lenses []struct {
		Range   struct{ Start struct{ Line int } }
		Command struct{ Title string }
	}
	Must(t, ed.Call("textDocument/codeLens", Object{"textDocument": Object{"uri": ed.URI("a.txt")}}, &lenses))
	const want = `[{{{0}} {vibe: do "one"}} {{{1}} {vibe: do "two"}} {{{2}} {vibe: do "three"}} {{{3}} {vibe: do "four"}} {{{7}} {vibe: do "allow rm"}}]`
	if got := fmt.Sprint(lenses); got != want {
		t.Errorf("got %s", got)
	}
}

func TestAFailedCheckBecomesDiagnosticsWithTheirOwnFix(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": lines}, Write("red", ""), scripted.Say("Done."), Bash("rm red; touch green"))
	env.Configure("repairs = 0\ncheck = \"test ! -e red || { echo 'a.txt:3: three is odd'; exit 1; }\"\n")
	ed := env.Editor(nil)
	ed.Open("a.txt", lines)
	ed.Pick("a.txt", "vibe: fix this")
	ed.Await("window/showMessage", "The check failed")
	ed.Await("textDocument/publishDiagnostics", `"start":{"line":2,"character":0},"end":{"line":2,"character":5}},"severity":1,"source":"vibed check"`)
	Lacks(t, titles(ed, "a.txt"), "failure")

	top := Object{"line": 0, "character": 0}
	ed.Notify("textDocument/didChange", Object{
		"textDocument":   Object{"uri": ed.URI("a.txt"), "version": 2},
		"contentChanges": []Object{{"range": Object{"start": top, "end": top}, "text": "typed\n"}},
	})
	ed.Line = 3
	ed.Pick("a.txt", "vibe: fix this failure: three is odd")
	ed.Await("textDocument/publishDiagnostics", `"diagnostics":[]`)
	Contains(t, env.Heard().Text(), "line 4, vibed check error: three is odd")
}

func TestAHunkAndAGenerationAreUndoneByActions(t *testing.T) {
	t.Parallel()
	text := strings.ReplaceAll("first\n"+lines+lines+"last\n", "\n", "\r\n")
	env := Start(t, Files{"a.txt": text}, Edit("a.txt", "first", "FIRST"), Edit("a.txt", "last", "LAST"))
	ed, view := env.Editor(nil), env.Attach("test")
	ed.Open("a.txt", text)
	ed.Pick("a.txt", "vibe: fix this")
	view.WantEnd(1, event.Completed)
	ed.Type("a.txt", "typed\r\n"+ed.Text("a.txt"))
	ed.Line = 14
	ed.Pick("a.txt", "vibe: undo this hunk")
	view.Await(event.GenerationUndone, 1)
	ed.WantBuffer("a.txt", "typed\r\n"+strings.Replace(text, "first", "FIRST", 1))
	Lacks(t, titles(ed, "a.txt"), "this hunk")
	ed.Pick("a.txt", "vibe: undo generation 2")
	view.Await(event.GenerationUndone, 2)
	Contains(t, ed.Text("a.txt"), "typed", "FIRST", "LAST")
}

func TestALongAnswerOpensOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": "a\n"}, scripted.Say(strings.Repeat("A line.\n", 900)+"vim: set ft=evil"))
	ed := env.Editor(nil)
	ed.Open("a.txt", "a\n")
	ed.Pick("a.txt", "vibe: explain this")
	ed.Await("window/showMessage", "show the answer")
	Lacks(t, ed.Heard("window/showDocument"), "uri")
	ed.Pick("a.txt", "vibe: show the answer")
	ed.Await("window/showDocument", "turn-1.md")
	var shown struct{ URI uri.URI }
	Must(t, json.Unmarshal([]byte(ed.Heard("window/showDocument")), &shown))
	Contains(t, env.Read(shown.URI.FsPath()), strings.Repeat("A line.\n", 900), "evil\n\n\n\n\n\n")
}

func TestAPluginSavesCleanBuffersAndPassesOnNewErrors(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"clean.txt": "old\n", "typed.txt": "old\n"}, Edit("clean.txt", "old", "new"), Bash("cp clean.txt seen"), Edit("typed.txt", "old", "new"))
	ed := env.Editor(Object{"initializationOptions": Object{"events": true, "plugin": true, "messages": false}})
	ed.Answer("vibe/save", func() any {
		ed.Save("clean.txt")
		return nil
	})
	ed.Answer("vibe/diagnostics", func() any {
		return []Object{{"lnum": 0, "severity": 1, "source": "lint", "message": "new is undefined"}}
	})
	ed.Open("clean.txt", "old\n")
	ed.Open("typed.txt", "old and typed\n")
	ed.Pick("clean.txt", "vibe: fix this")
	ed.Await("vibe/event", `"completed"`)
	env.WantFile("seen", "new\n")
	Lacks(t, ed.Heard("vibe/save"), "typed.txt")
	Contains(t, env.Heard().Results()[0], "line 1, lint error: new is undefined")
	Contains(t, ed.Heard("vibe/event"), `"workspace":"`+env.Root+`"`)
	Lacks(t, ed.Heard("window/showMessage"), "vibe")

	var versions struct{ Before, After string }
	Must(t, ed.Call("vibe/call", Object{"method": "versions", "params": Object{"generation": 1, "file": "clean.txt"}}, &versions))
	if versions.Before != "old\n" || versions.After != "new\n" {
		t.Errorf("the versions: %q", versions)
	}
}

func TestTypingRacesTheAgentAndLosesNothing(t *testing.T) {
	t.Parallel()
	const rows = 25
	for seed, ending := range []string{"\n", "\r\n", "\r\n"} {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			var text string
			var edits []scripted.Reply
			for i, row := range random.Perm(rows) {
				text += fmt.Sprintf("😀 [%d] é%s", i, ending)
				edits = append(edits, Edit("a.txt", fmt.Sprintf("[%d]", row), fmt.Sprintf("[%d]漢", row)))
			}
			env := Start(t, Files{"a.txt": text}, edits...)
			ed := env.Editor(nil)
			ed.Open("a.txt", text)
			ed.Pick("a.txt", "vibe: fix this")

			// What the user types is repeated on a text that the agent never touches.
			for typed := 0; !strings.Contains(ed.Heard("vibe/event"), `"turn.ended"`) && typed < 3000; typed++ {
				mark := fmt.Sprintf("[%d]", random.IntN(rows))
				keys := []string{"x", "🎉", "ü", ending}[random.IntN(4)]
				text = strings.Replace(text, mark, keys+mark, 1)
				ed.Change("a.txt", func(now string) string { return strings.Replace(now, mark, keys+mark, 1) })
			}
			ed.Await("vibe/event", `"completed"`)
			applied := 0
			for _, result := range env.Heard().Results() {
				if strings.HasPrefix(result, "Edited") {
					applied++
				}
			}
			got := ed.Text("a.txt")
			if strings.ReplaceAll(got, "]漢", "]") != text || strings.Count(got, "漢") != applied || applied == 0 {
				t.Errorf("after %d edits the buffer holds %q, and the user typed %q", applied, got, text)
			}
		})
	}
}

func TestStopComesEarlyButNotFirst(t *testing.T) {
	t.Parallel()
	held, _ := Held(scripted.Say("Never said."))
	env := Start(t, Files{"a.txt": "a\n"}, held)
	ed := env.Editor(nil)
	ed.Open("a.txt", "a\n")
	ed.Pick("a.txt", "vibe: fix this")
	ed.Await("$/progress", "thinking")
	if got := ed.Actions("a.txt"); got[0].Title != "vibe: fix this" || got[1].Title != "vibe: stop" {
		t.Errorf("the actions are %v", got)
	}
}

func TestARepositoryInsideAnotherIsOfferedOnlyItsOwnUndo(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": "a\n", ".gitignore": "inner\n"}, Edit("a.txt", "a", "b"))
	env.Write("inner/b.txt", "b\n")
	env.Git("init", "-q", "inner")
	t.Cleanup(func() { env.Vibed("stop", "--workspace", env.Path("inner")) })
	ed := env.Editor(nil)
	ed.Open("a.txt", "a\n")
	ed.Pick("a.txt", "vibe: fix this")
	ed.Await("vibe/event", `"completed"`)
	Contains(t, titles(ed, "a.txt"), "undo generation 1")
	ed.Open("inner/b.txt", "b\n")
	Lacks(t, titles(ed, "inner/b.txt"), "undo")
	env.Want(0, "status", "--workspace", env.Path("inner")) // so that the cleanup finds it started
}

func TestAPluginHearsOfANewDaemon(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": "a\n"})
	ed := env.Editor(nil)
	ed.Open("a.txt", "a\n")
	ed.Pick("a.txt", "vibe: fix this")
	ed.Await("vibe/event", `"completed"`)
	env.Want(0, "stop")
	env.Status()
	ed.Await("vibe/attached", env.Root)
}
