package install_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"vibed/internal/api"
	"vibed/internal/scripted"
	"vibed/internal/version"
	. "vibed/internal/vibetest"
	"vibed/internal/vibetest/nvimtest"
	"vibed/internal/vibetest/ptytest"
)

const (
	buggy = "add() {\n\techo $(($1 - $2))\n}\n"
	fixed = "add() {\n\techo $(($1 + $2))\n}\n"
)

// A user has a project with a bug, and on PATH ~/.local/bin and a few programs, but no Go, git or Node.js.
type user struct{ *Env }

func newUser(t *testing.T) user {
	env := Start(t, Files{"add.sh": buggy, "test.sh": ". ./add.sh\n[ \"$(add 2 3)\" = 5 ]\n"},
		Read("add.sh"), Edit("add.sh", "$1 - $2", "$1 + $2"), scripted.Say("It adds now."))
	env.Configure("check = 'sh test.sh'\n")
	bin := filepath.Join(env.Home, "system")
	Must(t, os.Mkdir(bin, 0o755))
	for _, name := range []string{"sh", "bash", "env", "tar", "gzip", "shasum", "sha256sum", "mkdir", "rm", "touch", "sed", "sort", "grep"} {
		path, err := exec.LookPath(name)
		Must(t, err)
		Must(t, os.Symlink(path, filepath.Join(bin, name)))
	}
	for _, name := range []string{"nvim", "bwrap"} {
		Must(t, os.Symlink(Tool(t, name), filepath.Join(bin, name)))
	}
	env.Setenv("PATH", filepath.Join(env.Home, ".local/bin")+":"+bin)
	env.Setenv("VIBED_SANDBOX", "")
	return user{env}
}

// run runs a script in the project.
func (u user) run(script string) string {
	u.T.Helper()
	return succeed(u.Env, u.Vars, u.Root, script)
}

func (u user) wantVersion(commit string) {
	u.T.Helper()
	want := fmt.Sprintf("vibed version %s (commit %.12s, %s, clean, %s, %s/%s)\n",
		version.Number, commit, commitDate, runtime.Version(), runtime.GOOS, runtime.GOARCH)
	if got := u.run("vibed --version; vibed version"); got != want+want {
		u.T.Errorf("the version is %q, want %q twice", got, want)
	}
}

// work is the main job, in Neovim as `vibed init` leaves it, and then the demo.
func (u user) work() {
	u.run("vibed init nvim")
	vim := nvimtest.Launch(u.Env, nvimtest.Options{OffPath: true, Args: []string{"add.sh"}})
	vim.AwaitTrue(`#vim.lsp.get_clients({ name = 'vibed', bufnr = 0 }) > 0`)
	if program := vim.Lua(`return vim.fn.exepath(vim.lsp.get_clients()[1].config.cmd[1])`); program != filepath.Join(u.Home, ".local/bin/vibed") {
		u.T.Errorf("Neovim started %v", program)
	}
	vim.Keys("2G")
	vim.Pick("vibe: fix this")
	vim.Await("It adds now.")
	vim.Await("The check passed")
	vim.AwaitBuffer(fixed)
	u.WantFile("add.sh", fixed)
	Contains(u.T, u.run("vibed log --json"), `"verdict":"passed"`, `"files":["add.sh"]`)

	u.run("vibed undo")
	vim.AwaitBuffer(buggy)
	Until(u.T, "the undo to be saved", func() bool { return u.Read("add.sh") == buggy })
	vim.Keys(":qa<CR>")
	vim.AwaitExit()

	Contains(u.T, u.run("vibed demo --replay"), "says: FAILED", "says: OK")
}

// upgrade has install replace the program of a running daemon, whose place the new one must take.
func (u user) upgrade(install func()) {
	u.run("vibed stop; touch ~/.local/bin/vibed")
	daemon := func() int {
		var welcome api.Welcome
		Must(u.T, json.Unmarshal([]byte(u.run("vibed status --json")), &welcome))
		return welcome.Pid
	}
	before := daemon()
	if daemon() != before {
		u.T.Error("the daemon was replaced for no reason")
	}
	if install(); daemon() == before {
		u.T.Error("the former daemon still serves")
	}
	Contains(u.T, u.run("vibed log"), "passed")
}

// complete presses Tab in each shell, which must find the installed script by itself or as documented.
func (u user) complete() {
	u.Write("elsewhere/a.txt", "")
	u.Write("elsewhere.txt", "")
	u.Write(filepath.Join(u.Home, ".zshrc"), documented(u.Env, "fpath")+"\n")
	lines := [][2]string{{"--mode rev", "iew"}, {"--sandbox bw", "rap"}, {"--workspace els", "ewhere/"}, {"--model mis", "tral/"}, {"init he", "lix"}}
	for _, argv := range [][]string{{"completing-bash", "-i"}, {"zsh", "-d", "-i"}} {
		cmd := exec.Command(Tool(u.T, argv[0]), argv[1:]...)
		cmd.Dir, cmd.Env = u.Root, append(u.shellVariables(), "TERM=xterm")
		terminal := ptytest.Start(u.T, cmd, 120, 24)
		terminal.Say(`PS1=$(echo GO | sed s/O/o:/)`)
		terminal.Await("Go:")
		for _, line := range lines {
			terminal.Type("vibed " + line[0] + "\t")
			terminal.Await("Go:vibed " + line[0] + line[1])
			terminal.Type("\x15") // clears the line
		}
		terminal.Say("exit 0")
		terminal.Wait()
	}
	for _, line := range lines {
		script := fmt.Sprintf(`'%s' -c 'complete -C "vibed %s"'`, Tool(u.T, "fish"), line[0])
		Contains(u.T, succeed(u.Env, u.shellVariables(), u.Root, script), line[1])
	}
}

// shellVariables add the system's programs, which the shells' own scripts use.
func (u user) shellVariables() []string {
	return append(u.Vars[:len(u.Vars):len(u.Vars)], "PATH="+filepath.Join(u.Home, ".local/bin")+":/usr/bin:/bin")
}

// uninstall must leave only what the manual says it leaves.
func (u user) uninstall() {
	u.run("vibed stop")
	u.run(documented(u.Env, "rm -r"))
	left := succeed(u.Env, builder(u.Env), u.Home, "find .local -type f -path '*vibed*' ! -path '.local/state/*' ! -path '.local/share/nvim/*'")
	if left != "" {
		u.T.Errorf("these are left:\n%s", left)
	}
}
