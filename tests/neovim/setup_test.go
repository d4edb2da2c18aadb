package neovim_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"vibed/internal/event"
	. "vibed/internal/vibetest"
	"vibed/internal/vibetest/nvimtest"
)

const servers = `#vim.lsp.get_clients({ name = 'vibed', _uninitialized = true })`

func TestOneServerSeesEveryFileBesideThePluginFreeLines(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.sh": "true\n", "sub/no-type": "one\n"})
	vim := open(env, "a.sh", nvimtest.Snippets(env)[0])
	vim.Open("sub/no-type")
	vim.Open("new.c")
	vim.Keys(":enew | write fresh<CR>")
	vim.AwaitTrue(`vim.fn.bufname() == 'fresh' and #vim.lsp.get_clients({ bufnr = 0 }) == 1`)
	want(t, vim, servers+` .. ' ' .. vim.lsp.get_clients()[1].id`, "1 1")
}

func TestLoadedLateItReplacesThePlainServer(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.sh": "true\n"})
	vim := nvimtest.Start(env, "a.sh")
	vim.Lua(`vim.opt.runtimepath:append(...) vim.cmd.runtime('plugin/vibed.lua')`, nvimtest.InstallPlugin(env))
	vim.AwaitTrue(servers + ` == 1 and vim.b.vibed_workspace ~= nil`)
	vim.Keys(":Vibe fix<CR>")
	vim.Await("Done.")
}

func TestAnotherRepositoryIsAnotherWorkspace(t *testing.T) {
	t.Parallel()
	env, other := Start(t, Files{"a.txt": "one\n"}, Write("made", "")), Start(t, Files{"b.txt": "two\n"})
	t.Cleanup(func() { env.Vibed("stop", "--workspace", other.Root) })
	vim := open(env, "a.txt")
	vim.Open(other.Path("b.txt"))
	vim.Keys(":Vibe fix<CR>")
	vim.Await("Done.")
	other.WantFile("made", "")
	want(t, vim, servers, "1")
}

func TestTheProgramIsFoundBesideThePlugin(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": "one\n"})
	git, err := exec.LookPath("git")
	Must(t, err)
	env.Setenv("PATH", filepath.Dir(git))
	folder := nvimtest.InstallPlugin(env)
	vim := nvimtest.Launch(env, nvimtest.Options{OffPath: true})
	vim.AwaitTrue(`vim.v.vim_did_enter == 1`)
	want(t, vim, `package.loaded['vibed.client'] or package.loaded['vim.lsp']`, "nil")
	vim.Keys(":edit a.txt<CR>:Vibe fix<CR>")
	vim.Await("cannot find vibed")

	env.Write(filepath.Join(folder, "vibed-path"), Binary()+"\n")
	vim.Keys(":Vibe fix<CR>")
	vim.Await("Done.")
}

func TestACommandRestartsAServerThatHasGone(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": "one\n"}, Edit("a.txt", "mine", "ours"))
	vim := open(env, "a.txt")
	vim.Keys("Amine<Esc>")
	vim.Lua(`vim.lsp.get_clients()[1]:stop()`)
	vim.AwaitTrue(servers + ` == 0`)
	vim.Keys(":Vibe fix<CR>")
	vim.AwaitBuffer("oneours\n")
	vim.Await("Done.")

	env.Want(0, "stop")
	vim.Keys(":Vibe ask once more<CR>")
	env.Attach("test").WantEnd(2, event.Completed)
	vim.Await("▌ once more")
}

func TestQuittingTheLastFileLeavesNeovim(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": "one\n"})
	nvimtest.InstallPlugin(env)
	vim := nvimtest.Launch(env, nvimtest.Options{Args: []string{"a.txt"}})
	vim.Keys(":Vibe<CR>")
	vim.Await("Nothing here yet")
	vim.Keys(":q<CR>")
	vim.AwaitExit()
}

func TestBadCommandsAreExplainedAndGoodOnesCompleted(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": "one\n"})
	vim := open(env, "a.txt")
	for command, message := range map[string]string{
		"fixx": "There is no :Vibe fixx", "undo last": "takes the number", "diff 7": "generation 7", "mode wild": "takes one of plan",
		"allow": "Nothing waits", "stop now": "takes nothing more", "problems": "no failing line", "log": "no generations",
	} {
		vim.Keys(":Vibe " + command + "<CR>")
		vim.Await(message)
	}
	for line, words := range map[string]string{
		"Vibe a": "allow answer approval ask", "'<,'>Vibe ex": "explain", "Vibe mode a": "ask auto", "Vibe ask about a.": "a.txt", "Vibe stop ": "",
	} {
		want(t, vim, `table.concat(vim.fn.getcompletion([[`+line+`]], 'cmdline'), ' ')`, words)
	}
}

func TestHealthNamesTheModelAndABadOption(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": "one\n"})
	vim := open(env, "a.txt", `vim.g.vibed = { save = 'yes' }`)
	vim.Keys(":checkhealth vibed<CR>")
	vim.Await("Model custom/scripted")
	vim.Await("save must be a boolean")
	Lacks(t, vim.Screen(), "ERROR")
}

func TestTheHelpHasFreshTagsAndEveryCommand(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": "one\n"})
	doc := filepath.Join(nvimtest.InstallPlugin(env), "doc")
	vim := open(env, "a.txt")
	vim.Keys(":help vibed<CR>")
	vim.Await("vibed.txt")
	shipped, page := env.Read(filepath.Join(doc, "tags")), env.Read(filepath.Join(Source(), "docs", "editors.md"))
	vim.Lua(`vim.cmd.helptags(...)`, doc)
	env.WantFile(filepath.Join(doc, "tags"), shipped)
	for name := range strings.FieldsSeq(vim.Lua(`return table.concat(vim.fn.getcompletion('Vibe ', 'cmdline'), ' ')`).(string)) {
		Contains(t, shipped, ":Vibe-"+name+"\t")
		Contains(t, page, ":Vibe "+name)
	}
}

func TestQuittingWhileTheThreadStreams(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": "one\n"}, Bash("while :; do echo more; sleep 0.01; done"))
	nvimtest.InstallPlugin(env)
	vim := nvimtest.Launch(env, nvimtest.Options{Args: []string{"a.txt"}})
	vim.Keys(":Vibe fix<CR>")
	vim.Await("more lines")
	vim.Keys(":Vibe allow<CR>:qall<CR>")
	vim.AwaitExit()
}
