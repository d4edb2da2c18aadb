package lsp_test

import (
	"strings"
	"syscall"
	"testing"

	"vibed/internal/event"
	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
	"vibed/internal/vibetest/nvimtest"
)

const (
	buggy = "# Adds two numbers.\nadd() {\n\techo $(($1 - $2))\n}\n"
	fixed = "# Adds two numbers.\nadd() {\n\techo $(($1 + $2))\n}\n"
	check = ". ./add.sh\necho ran >> runs\n[ \"$(add 2 3)\" = 5 ] && echo PASSED || echo FAILED\n"
)

// roomy keeps a message from waiting for a key, which would hold up the test's own questions to Neovim.
const roomy = `vim.o.cmdheight = 12`

func fixAndTest(t *testing.T) *Env {
	return Start(t, Files{"add.sh": buggy, "test.sh": check},
		Read("add.sh"), Edit("add.sh", "$1 - $2", "$1 + $2"), Bash("sh test.sh"),
		scripted.From(func(heard scripted.Request) scripted.Reply {
			return scripted.Say("add now adds.\nThe tests said: " + heard.Results()[2])
		}))
}

func TestFixThisInNeovim(t *testing.T) {
	t.Parallel()
	env := fixAndTest(t)
	env.Setenv("VIBED_MODE", "")
	vim := nvimtest.Start(env, "add.sh")

	vim.Keys("3G")
	vim.Pick("vibe: fix this")
	vim.Await("vibe asks: sh test.sh")
	env.WantFile("add.sh", buggy)
	vim.Choose("Allow")
	vim.Await("save add.sh to go on")
	vim.AwaitBuffer(fixed)
	env.WantNoFile("runs")

	vim.Keys(":w<CR>")
	vim.Await("The tests said: PASSED")
	env.WantFile("runs", "ran\n")
	Contains(t, env.Model.Requests()[0].Text(), "line 3 of add.sh", "echo $(($1 - $2))")

	vim.Keys("<CR>u")
	vim.AwaitBuffer(buggy)
}

func TestTestsNeverRunOnAFixThatWasUndone(t *testing.T) {
	t.Parallel()
	for name, keys := range map[string]string{"undone": "u", "closed": ":bd!<CR>", "reloaded": ":e!<CR>"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			env := fixAndTest(t)
			vim, view := nvimtest.Start(env, "add.sh"), env.Attach("test")
			vim.Pick("vibe: fix this")
			vim.Await("save add.sh to go on")
			vim.Keys(keys)
			view.WantEnd(1, event.Completed)
			Contains(t, env.Heard().Results()[2], "not run", "add.sh")
			env.WantNoFile("runs")
			env.WantFile("add.sh", buggy)
		})
	}
}

func TestAClosedPromptLeavesTheActions(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.sh": "true\n"}, Bash("touch made"))
	env.Setenv("VIBED_MODE", "ask")
	vim, view := nvimtest.Start(env, "a.sh"), env.Attach("test")
	vim.Pick("vibe: fix this")
	vim.Await("Type number")
	vim.Await("2: Allow")
	vim.Keys("<Esc>")
	vim.Await("still waiting")
	env.WantNoFile("made")
	vim.Pick("vibe: allow touch made")
	view.WantEnd(1, event.Completed)
	env.WantFile("made", "")
	if by := view.Await(event.ApprovalSettled, 1).By; by != "Neovim" {
		t.Errorf("answered by %q", by)
	}
}

func TestEditsKeepTheBytesThatNeovimSaves(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ before, old, with, after string }{
		"CRLF and a BOM":    {"\ufeffa\r\nb\r\n", "a\nb", "a\nx\nb", "\ufeffa\r\nx\r\nb\r\n"},
		"Latin-1":           {"caf\xe9 = 1\nb\n", "= 1", "= 2", "caf\xe9 = 2\nb\n"},
		"wide characters":   {"😀 é bug 漢\n", "bug", "fix", "😀 é fix 漢\n"},
		"a line at the end": {"a\nb\n", "b\n", "b\nc\n", "a\nb\nc\n"},
		"the last line":     {"a\nb\n", "b\n", "", "a\n"},
		"mixed endings":     {"a\r\nb\nc\rd bug\n", "bug", "fix", "a\r\nb\nc\rd fix\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const file = "odd name #1 é%20.txt"
			env := Start(t, Files{file: c.before}, Edit(file, c.old, c.with), Bash("sh -c true"))
			vim, view := nvimtest.Start(env, file), env.Attach("test")
			vim.Pick("vibe: fix this")
			view.Await(event.ApprovalOpened, 1)
			env.WantFile(file, c.before)
			vim.Keys(":w<CR>")
			view.WantEnd(1, event.Completed)
			env.WantFile(file, c.after)
		})
	}
}

// Neovim holds back didChange, skips an edit that is stale by then, and still answers "applied".
func TestTypingThatNeovimHasNotReportedSurvives(t *testing.T) {
	t.Parallel()
	edit, release := Held(Edit("a.txt", "two", "2"))
	env := Start(t, Files{"a.txt": "one\ntwo\n"}, edit)
	vim, view := nvimtest.Start(env, "a.txt", roomy, `
		local apply = vim.lsp.handlers['workspace/applyEdit']
		vim.lsp.handlers['workspace/applyEdit'] = function(...)
			if not typed then typed = true vim.cmd('normal! ggOtyped') end
			return apply(...)
		end`), env.Attach("test")
	vim.Pick("vibe: fix this")
	release()
	view.WantEnd(1, event.Completed)
	vim.AwaitBuffer("typed\none\n2\n")
}

func TestAStaleCleanBufferGetsTheDisksChangesWithTheEdit(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": "one\ntwo\nthree\n"}, Bash("printf '1\\ntwo\\nthree\\n' > a.txt"), Read("a.txt"), Edit("a.txt", "three", "3"))
	vim, view := nvimtest.Start(env, "a.txt", roomy), env.Attach("test")
	vim.Pick("vibe: fix this")
	view.WantEnd(1, event.Completed)
	Lacks(t, env.Heard().Results()[1], "one")
	vim.AwaitBuffer("1\ntwo\n3\n")
}

func TestTheDocumentedExtrasWork(t *testing.T) {
	t.Parallel()
	answer, release := Held(scripted.Say("Seen."))
	env := Start(t, Files{"a.txt": "one\ntwo three\n"}, answer)
	vim, view := nvimtest.Start(env, "a.txt", nvimtest.Snippets(env)[1]), env.Attach("test")
	vim.Lua(`vim.diagnostic.set(vim.api.nvim_create_namespace('lint'), 0, {{ lnum = 1, col = 0, message = 'E12 is wrong', source = 'lint' }})`)
	vim.Keys("jwve")
	vim.Pick("vibe: fix this")
	env.AwaitRequests(1)
	Contains(t, env.Heard().Text(), "line 2, lint error: E12 is wrong", "lines 2 to 2:\n```\nthree\n```")
	vim.Keys("<Esc>:Vibe use digits<CR>")
	view.Await(event.Message, 2)
	release()
	view.WantEnd(1, event.Completed)
	if messages := env.Heard().Messages; !strings.Contains(messages[len(messages)-1].Content, "use digits") {
		t.Errorf("the model last heard %q", messages[len(messages)-1].Content)
	}
}

func TestWithNoModelNeovimIsToldHowToGetOne(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": "one\n"})
	for _, name := range []string{"VIBED_MODEL", "VIBED_BASE_URL", "VIBED_API_KEY"} {
		env.Setenv(name, "")
	}
	vim := nvimtest.Start(env, "a.txt", roomy)
	vim.Await("MISTRAL_API_KEY")
	env.Configure("model = \"custom/scripted\"\nbase_url = \"" + env.Model.URL() + "\"\n")
	vim.Pick("vibe: fix this")
	vim.Await("Done.")
}

func TestNoCommandRunsWhileASuspendedEditorOwesAnEdit(t *testing.T) {
	t.Parallel()
	env := fixAndTest(t)
	vim := nvimtest.Start(env, "add.sh")
	vim.Pick("vibe: fix this")
	vim.Await("save add.sh to go on")
	vim.Keys("u")
	vim.Await("The tests said")
	vim.Keys("<CR>")
	vim.AwaitBuffer(buggy)

	env.Model.Play(Edit("add.sh", "$1 - $2", "$1 + $2"), Bash("sh test.sh"))
	Must(t, vim.Signal(syscall.SIGSTOP))
	env.Vibed("run", "Fix it.")
	Must(t, vim.Signal(syscall.SIGCONT))
	Contains(t, env.Heard().Results()[1], "suspended")
	env.WantNoFile("runs")
	vim.AwaitBuffer(fixed)
}
