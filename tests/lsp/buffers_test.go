package lsp_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"go.lsp.dev/uri"

	"vibed/internal/event"
	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
)

const lines = "one\ntwo\nthree\nfour\nfive\nsix\n"

func TestAnEditGoesIntoTheUnsavedBufferAndNotToTheDisk(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": "bee\r\n", "closed.txt": "old\n"},
		Edit("a.txt", "bug", "fix"), Edit("a.txt", "bee", "wasp\nant"), Edit("closed.txt", "old", "new"))
	ed := env.Editor(nil)
	ed.Open("a.txt", "bee\r\n")
	ed.Type("a.txt", "bee\r\n😀 unsaved bug\r\n")
	ed.Pick("a.txt", "vibe: fix this", Object{"message": "E1 is wrong", "severity": 1, "source": "lint", "code": 7}, Object{"message": 5})
	ed.Await("vibe/event", `"completed"`)
	ed.WantBuffer("a.txt", "wasp\r\nant\r\n😀 unsaved fix\r\n")
	env.WantFile("a.txt", "bee\r\n")
	env.WantFile("closed.txt", "new\n")
	Contains(t, env.Model.Requests()[0].Text(), "lint 7 error: E1 is wrong", "unsaved bug")
	Contains(t, ed.Heard("workspace/applyEdit"), `"newText":"fix"`)
	Contains(t, ed.Heard("$/progress"), `"begin"`, "edit a.txt", `"end"`)
}

func TestWhatTheAgentReads(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ typed, disk, want string }{
		"the disk, under a clean buffer": {lines, "1\n" + lines[4:], "1 two three four five six"},
		"both, where both changed":       {lines + "seven\n", "1\n" + lines[4:], "1 two three four five six seven"},
		"the user's side of a conflict":  {"mine\n" + lines[4:], "1\n" + lines[4:], "mine two three four five six"},
		"the disk, where only line endings differ": {
			strings.ReplaceAll(lines, "\n", "\r\n"), "1\n" + lines[4:], "1 two three four five six",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			env := Start(t, Files{"a.txt": lines}, Read("a.txt"))
			ed := env.Editor(nil)
			ed.Open("a.txt", lines)
			ed.Type("a.txt", c.typed)
			env.Write("a.txt", c.disk)
			env.Want(0, "run", "Look.")
			var words []string
			for line := range strings.Lines(env.Heard().Results()[0]) {
				words = append(words, strings.Fields(line)[1])
			}
			if got := strings.Join(words, " "); got != c.want {
				t.Errorf("read %q, want %q", got, c.want)
			}
		})
	}
}

func TestAReloadedBufferIsClean(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": "first\n"}, Read("a.txt"))
	ed := env.Editor(nil)
	ed.Open("a.txt", "first\n")
	env.Write("a.txt", "the second\n")
	ed.Type("a.txt", "the second\n")
	env.Write("a.txt", "and the third\n")
	env.Want(0, "run", "Look.")
	Contains(t, env.Heard().Results()[0], "and the third")
}

func TestTheEditorsEncodingWinsOverAGuess(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": "x\n"}, Edit("a.txt", "bug", "fix"))
	ed := env.Editor(nil)
	ed.Open("a.txt", "x\n")
	ed.Type("a.txt", "日本\nbug\n")
	env.Write("a.txt", "\x93\xfa\x96\x7b\nbug\n") // Shift JIS
	ed.Notify("textDocument/didSave", Object{"textDocument": Object{"uri": ed.URI("a.txt")}})
	ed.Sync()
	env.Want(0, "run", "Fix it.")
	ed.WantBuffer("a.txt", "日本\nfix\n")
}

func TestTheEditorThatStartedTheTurnWins(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": "bug\n"}, Edit("a.txt", "bug", "fix"))
	first, second := env.Editor(nil), env.Editor(nil)
	first.Open("a.txt", "first bug\n")
	second.Open("a.txt", "second bug\n")
	second.Pick("a.txt", "vibe: fix this")
	second.Await("vibe/event", `"completed"`)
	first.WantBuffer("a.txt", "first bug\n")
	second.WantBuffer("a.txt", "second fix\n")
}

func TestACommandWaitsOnlyForTheAgentsOwnEdits(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": "bug\n", "b.txt": "b\n"}, Bash("cat b.txt"), Edit("a.txt", "bug", "fix"), Bash("cat a.txt", "cat a.txt"))
	ed, view := env.Editor(nil), env.Attach("test")
	ed.Open("a.txt", "bug\n")
	ed.Open("b.txt", "typed\n")
	ed.Pick("a.txt", "vibe: fix this")
	save := view.Await(event.ApprovalOpened, 1)
	if save.Summary != "save a.txt" {
		t.Fatalf("asked %q", save.Summary)
	}
	Must(t, ed.Execute("vibe.answer", save.Approval, "allow"))
	ed.Await("window/showMessage", "never saves for you")
	ed.Save("a.txt")
	view.WantEnd(1, event.Completed)
	results := env.Heard().Results()
	Contains(t, results[0], "unsaved changes in b.txt")
	Contains(t, results[2], "fix")
	Contains(t, results[3], "fix")
	if n := len(view.All(event.ApprovalOpened)); n != 1 {
		t.Errorf("%d approvals, want 1", n)
	}
	env.WantFile("b.txt", "b\n")
}

func TestAScriptNeverRunsACommandOnTheOldCode(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": "bug\n"}, Edit("a.txt", "bug", "fix"), Bash("cp a.txt seen"))
	env.Editor(nil).Open("a.txt", "bug\n")
	Contains(t, env.Want(0, "run", "Fix it.").Stderr, "Denied:\n  cp a.txt seen")
	env.WantNoFile("seen")
}

func TestBuffersOutliveTheDaemon(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*Env){
		"stopped": func(env *Env) { env.Want(0, "stop") },
		"killed":  func(env *Env) { Must(env.T, syscall.Kill(env.Status().Pid, syscall.SIGKILL)) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			env := Start(t, Files{"a.txt": "old\n"}, scripted.Say("Hello."), Edit("a.txt", "unsaved", "edited"))
			ed := env.Editor(nil)
			ed.Open("a.txt", "unsaved\n")
			Must(t, ed.Execute("vibe.ask", "Hello."))
			ed.Await("vibe/event", `"completed"`)
			end(env)
			ed.Await("window/logMessage", "lost the daemon")
			env.Want(0, "run", "Edit it.")
			ed.WantBuffer("a.txt", "edited\n")
			ed.Await("vibe/event", "Edit it.")
			if n := strings.Count(ed.Heard("vibe/event"), `"turn.ended"`); n > 2 {
				t.Errorf("the editor heard of %d ends", n)
			}
		})
	}
}

func TestEachFolderHasItsOwnWorkspace(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": "a\n"}, Write("made.txt", "here\n"))
	other, link := filepath.Join(env.Home, "other"), filepath.Join(env.Home, "link")
	env.Write(other+"/sub/b.txt", "b\n")
	Must(t, os.Symlink(other, link))
	t.Cleanup(func() { env.Vibed("stop", "--workspace", other) })
	ed := env.Editor(Object{"workspaceFolders": []Object{{"uri": uri.File(env.Root), "name": "w"}, {"uri": uri.File(link), "name": "o"}}})
	ed.Open(link+"/sub/b.txt", "b\n")
	ed.Pick(link+"/sub/b.txt", "vibe: fix this")
	ed.Await("vibe/event", `"completed"`)
	env.WantFile(other+"/made.txt", "here\n")
	Contains(t, env.Heard().Text(), "line 1 of sub/b.txt")
}

func TestAnEditThatWasTakenBackAmongOtherChangesIsMissed(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": lines}, Edit("a.txt", "one", "1"), Bash("touch ran"))
	ed, view := env.Editor(nil), env.Attach("test")
	ed.Open("a.txt", lines)
	ed.Pick("a.txt", "vibe: fix this")
	view.Await(event.ApprovalOpened, 1)
	ed.Type("a.txt", lines+"seven\n")
	ed.Save("a.txt")
	view.WantEnd(1, event.Completed)
	env.WantNoFile("ran")
}
