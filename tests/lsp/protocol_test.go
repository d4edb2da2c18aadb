package lsp_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"vibed/internal/event"
	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
)

func TestAPromptIsWithdrawnAndALateAnswerLearnsTheDecision(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": "a\n"}, Bash("touch 'made\x1b[2J [x](command:evil)'"))
	env.Setenv("VIBED_MODE", "ask")
	ed, view := env.Editor(nil), env.Attach("elsewhere")
	ed.Open("a.txt", "a\n")
	ed.Pick("a.txt", "vibe: fix this")
	ed.Await("window/showMessageRequest", `"actions":[{"title":"Deny"},{"title":"Allow"}`)
	Lacks(t, ed.Heard("window/showMessageRequest"), `\u001b`, "](command:")
	ed.Await("textDocument/publishDiagnostics", "touch")

	view.Decide(view.Await(event.ApprovalOpened, 1), event.Deny)
	ed.Await("$/cancelRequest", "id")
	ed.Await("textDocument/publishDiagnostics", `"diagnostics":[]`)
	ed.Choose("Allow")
	ed.Await("window/showMessage", "deny, by elsewhere")
	view.WantEnd(1, event.Completed)
	Contains(t, env.Heard().Results()[0], "denied")
}

func TestOnlyTheEditorThatStartedTheTurnIsPrompted(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": "a\n", "b.txt": "b\n"}, Bash("touch made"))
	env.Setenv("VIBED_MODE", "ask")
	quiet, other := env.Editor(Object{"initializationOptions": Object{"prompts": false}}), env.Editor(nil)
	quiet.Open("a.txt", "a\n")
	other.Open("b.txt", "b\n")
	quiet.Pick("a.txt", "vibe: fix this")
	other.Await("window/showMessage", "touch made")
	late := env.Editor(nil)
	late.Open("b.txt", "b\n")
	late.Await("textDocument/publishDiagnostics", "touch made")
	late.Pick("b.txt", "vibe: allow")
	other.Await("vibe/event", `"completed"`)
	env.WantFile("made", "")
	if prompts := quiet.Heard("window/showMessageRequest") + other.Heard("window/showMessageRequest"); prompts != "" {
		t.Errorf("prompted: %s", prompts)
	}
}

func TestAnActionDuringATurnIsQueuedWithWhatWasSeen(t *testing.T) {
	t.Parallel()
	first, release := Held(scripted.Say("First."))
	env := Start(t, Files{"a.txt": "then\n"}, first)
	ed, view := env.Editor(nil), env.Attach("test")
	ed.Open("a.txt", "then\n")
	Must(t, ed.Execute("vibe.ask", "Think."))
	ed.Pick("a.txt", "vibe: fix this")
	ed.Type("a.txt", "now\n")
	view.Await(event.TurnQueued, 2)
	release()
	view.WantEnd(2, event.Completed)
	Contains(t, env.Heard().Text(), "1\tthen")
}

func TestWaysToStop(t *testing.T) {
	t.Parallel()
	for name, stop := range map[string]func(*Editor){
		"the action": func(ed *Editor) { ed.Pick("a.txt", "vibe: stop") },
		"the progress": func(ed *Editor) {
			ed.Await("window/workDoneProgress/create", "vibed-1-1")
			ed.Notify("window/workDoneProgress/cancel", Object{"token": "vibed-1-1"})
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			never, _ := Held(scripted.Say("Never."))
			env := Start(t, Files{"a.txt": "a\n"}, never)
			ed := env.Editor(nil)
			ed.Open("a.txt", "a\n")
			ed.Pick("a.txt", "vibe: fix this")
			stop(ed)
			ed.Await("vibe/event", `"interrupted"`)
		})
	}
}

func TestChangesApplyInOrder(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": "\n"}, Read("a.txt"))
	ed := env.Editor(nil)
	ed.Open("a.txt", "\n")
	var want strings.Builder
	for i := range 1500 {
		at, letter := Object{"line": 0, "character": i}, string(rune('a'+i%26))
		want.WriteString(letter)
		ed.Notify("textDocument/didChange", Object{
			"textDocument":   Object{"uri": ed.URI("a.txt"), "version": i + 2},
			"contentChanges": []Object{{"range": Object{"start": at, "end": at}, "text": letter}},
		})
	}
	Must(t, ed.Execute("vibe.ask", "Look."))
	ed.Await("vibe/event", `"completed"`)
	Contains(t, env.Heard().Results()[0], want.String())
}

func TestTheServerSurvivesBadMessages(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": "bug\n"}, Edit("a.txt", "bug", "fix"), scripted.Say("Stuck."), Edit("a.txt", "bug", "fix"))
	ed := env.Editor(Object{"initializationOptions": Object{"events": true, "prompts": "no"}})
	ed.Await("window/showMessage", "initializationOptions")
	ed.Open("a.txt", "bug\n")
	for _, frame := range []string{"{", "[]", "null", `{"jsonrpc":"2.0"}`, `"` + strings.Repeat("x", 33<<20) + `"`} {
		_, err := fmt.Fprintf(ed.Input, "Content-Length: %d\r\n\r\n%s", len(frame), frame)
		Must(t, err)
	}
	_, err := io.WriteString(ed.Input, "Content-Length: many\r\n\r\nnoise\n")
	Must(t, err)
	ed.Notify("$/unknown", nil)
	ed.Notify("textDocument/didOpen", []int{1})
	ed.Notify("textDocument/didClose", Object{"textDocument": Object{"uri": "untitled:1"}})
	for want, err := range map[string]error{
		"does not offer": ed.Call("textDocument/hover", Object{}, nil),
		"no command":     ed.Execute("vibe.nothing"),
		"takes the text": ed.Execute("vibe.ask"),
		"argument 1":     ed.Execute("vibe.ask", 7),
		"allow, deny":    ed.Execute("vibe.answer", "1-1", "perhaps"),
		"URI of a file":  ed.Execute("vibe.fix", Object{"uri": "untitled:1"}),
	} {
		Contains(t, fmt.Sprint(err), want)
	}

	// After a change that cannot be read, the buffer's text is unknown until it comes whole.
	at := Object{"line": -1, "character": 0}
	ed.Notify("textDocument/didChange", Object{
		"textDocument":   Object{"uri": ed.URI("a.txt"), "version": 2},
		"contentChanges": []Object{{"range": Object{"start": at, "end": at}, "text": "x"}},
	})
	ed.Sync()
	env.Want(0, "run", "Fix it.")
	Contains(t, env.Heard().Results()[0], "could not be read")
	ed.Type("a.txt", "the bug\n")
	env.Want(0, "run", "Fix it.")
	ed.WantBuffer("a.txt", "the fix\n")
}

func TestBadSettingsAreShownAndCanBeMended(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": "a\n", "vibed.toml": "\nmode = \"sideways\"\n"})
	ed := env.Editor(nil)
	ed.Open("a.txt", "a\n")
	ed.Await("window/showMessage", "vibed.toml:2")
	env.Write("vibed.toml", "")
	ed.Pick("a.txt", "vibe: fix this")
	ed.Await("window/showMessage", "Done.")
}

func TestFixOnSaveIsOfferedNothing(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": "a\n"})
	ed := env.Editor(nil)
	var actions []Action
	Must(t, ed.Call("textDocument/codeAction", Object{
		"textDocument": Object{"uri": ed.URI("a.txt")}, "context": Object{"only": []string{"source.fixAll"}},
	}, &actions))
	if len(actions) > 0 {
		t.Errorf("offered %v", actions)
	}
}

func TestExitStatus(t *testing.T) {
	t.Parallel()
	env := Start(t, nil)
	for want, shutdown := range []bool{true, false} {
		ed := env.Editor(nil)
		if shutdown {
			Must(t, ed.Call("shutdown", nil, nil))
		}
		ed.Notify("exit", nil)
		if got := ed.Wait().Status; got != want {
			t.Errorf("exited with %d, want %d", got, want)
		}
	}
}
