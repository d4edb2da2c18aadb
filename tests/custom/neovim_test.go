package custom_test

import (
	"testing"

	"vibed/internal/event"
	. "vibed/internal/vibetest"
	"vibed/internal/vibetest/nvimtest"
)

func TestACommandAndAFormatterInNeovim(t *testing.T) {
	for _, sandbox := range []string{"host", "bwrap"} {
		t.Run(sandbox, func(t *testing.T) {
			Tool(t, "bwrap")
			env := start(t, Files{"a.txt": "one\ntwo\n", ".vibed/commands/tidy.md": "Tidy this."},
				Edit("a.txt", "one", "1 ugly"), Edit("a.txt", "1 neat\ntwo", "1 neat\n2 ugly"))
			env.Configure(formatter)
			env.Setenv("VIBED_SANDBOX", sandbox)
			nvimtest.InstallPlugin(env)
			vim, view := nvimtest.Launch(env, nvimtest.Options{Args: []string{"a.txt"}}), env.Attach("test")
			vim.AwaitTrue(`vim.b.vibed_workspace ~= nil`)
			vim.AwaitTrue(`vim.inspect(vim.lsp.buf_request_sync(0, 'textDocument/codeAction', vim.lsp.util.make_range_params(0, 'utf-8'))):find('/tidy') ~= nil`)
			vim.Pick("vibe: /tidy")
			view.WantEnd(1, event.Completed)
			Contains(t, said(env), "Tidy this.", "a.txt")
			vim.AwaitBuffer("1 neat\n2 neat\n")
			vim.AwaitTrue(`not vim.bo.modified`)
			env.WantFile("a.txt", "1 neat\n2 neat\n")
			Lacks(t, notices(view), "hook")
			vim.Keys(":Vibe undo<CR>")
			vim.AwaitBuffer("one\ntwo\n")
		})
	}
}
