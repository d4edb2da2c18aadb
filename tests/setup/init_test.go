package setup_test

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"vibed/internal/version"
	. "vibed/internal/vibetest"
)

const pluginFolder = "site/pack/vibed/start/vibed"

func TestInitWantsOneEditor(t *testing.T) {
	t.Parallel()
	env := machine(t, nil)
	for _, args := range [][]string{{"init"}, {"init", "emacs"}, {"init", "nvim", "helix"}} {
		Contains(t, env.Want(2, args...).Stderr, "nvim, helix, vscode")
	}
	Contains(t, env.Want(2, "init", "nvim", "--vsix", "a.vsix").Stderr, "only for vscode")
}

func TestNeovimLoadsThePlugin(t *testing.T) {
	t.Parallel()
	env := machine(t, []string{"nvim"})
	env.Setenv("XDG_DATA_HOME", filepath.Join(env.Home, "my data"))
	env.Setenv("NVIM_APPNAME", "other")
	dir, link := filepath.Join(env.Home, "my data/other", pluginFolder), filepath.Join(env.Home, "bin/vibed")
	Must(t, os.Symlink(Binary(), link))

	Contains(t, env.Want(0, "init", "nvim", "--print").Stdout, "Would write "+dir+"/plugin/vibed.lua")
	env.WantNoFile(dir)
	Contains(t, env.Want(0, "init", "Neovim").Stdout, "of the plugin's files in "+dir+"\nRestart")
	env.WantFile(dir+"/vibed-path", link+"\n")
	Contains(t, run(env, "nvim", "--headless", "-c", "help vibed", "-c", "echo expand('%:p') getscriptinfo()", "-c", "qa"),
		dir+"/doc/vibed.txt", dir+"/plugin/vibed.lua")
	Contains(t, env.Want(0, "init", "nvim").Stdout, "Already set up")

	env.Write(dir+"/plugin/older.lua", "error()")
	env.Write(filepath.Join(env.Home, "my data/other/lazy/lazy.nvim/README.md"), "")
	Contains(t, env.Want(0, "init", "nvim").Stdout, "Removed "+dir+"/plugin/older.lua", `{ dir = "`+dir+`"`)
	env.WantNoFile(dir + "/plugin/older.lua")
}

func TestNeovimRefusals(t *testing.T) {
	t.Parallel()
	env := machine(t, nil)
	checkout := filepath.Join(env.Home, ".local/share/nvim", pluginFolder, "plugin/vibed.lua")
	env.Write(checkout, "-- mine")
	Contains(t, env.Want(1, "init", "nvim").Stderr, "was not made by `vibed init`")
	env.WantFile(checkout, "-- mine")
	program(env, "nvim", "echo NVIM v0.9.5")
	Contains(t, env.Want(1, "init", "nvim").Stderr, "Neovim 0.9; install 0.11")
}

func writePackage(env *Env, path, name string) {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	manifest, err := archive.Create("extension/package.json")
	Must(env.T, err)
	_, err = manifest.Write([]byte(`{"name":"` + name + `"}`))
	Must(env.T, err)
	Must(env.T, archive.Close())
	env.Write(path, data.String())
}

func TestVSCodeGetsThePackage(t *testing.T) {
	t.Parallel()
	env := machine(t, nil, ping(), ping(), ping())
	Must(t, os.Symlink(Binary(), filepath.Join(env.Home, "bin/vibed")))
	writePackage(env, "vibed.vsix", "vibed")
	Contains(t, env.Want(1, "init", "vscode").Stderr, "make vsix")
	Contains(t, env.Want(1, "init", "vscode", "--vsix", "vibed.vsix").Stderr, "Install from VSIX", env.Path("vibed.vsix"))

	program(env, "codium", `case $1 in --list-extensions) echo a.b@1 "$LISTED" ;; *) echo "$@" >>"$HOME/ran" ;; esac`)
	writePackage(env, "other.vsix", "other")
	env.Write("text.vsix", "no archive")
	for file, want := range map[string]string{"other.vsix": `holds "other"`, "text.vsix": "zip", "gone.vsix": "no such file", "a.b": ".vsix"} {
		Contains(t, env.Want(1, "init", "vscode", "--vsix", file).Stderr, "is not vibed's extension", want)
	}
	beside, ran := filepath.Join(env.Home, "bin/vibed.vsix"), filepath.Join(env.Home, "ran")
	writePackage(env, beside, "vibed")
	Contains(t, env.Want(0, "init", "vscode", "--print").Stdout, "Would run", beside)
	env.WantNoFile(ran)
	env.Want(0, "init", "vscode")
	env.WantFile(ran, "--install-extension "+beside+" --force\n")

	Contains(t, env.Want(0, "doctor").Stdout, "note   vscode    not set up; run `vibed init vscode`")
	env.Setenv("LISTED", "vibed.vibed@"+version.Number)
	Contains(t, env.Want(0, "doctor").Stdout, "ok     vscode    the extension is installed in codium")
	env.Setenv("LISTED", "vibed.vibed@0.0.0")
	Contains(t, env.Want(1, "doctor").Stdout, "BROKEN vscode", "vibed init vscode")

	program(env, "codium", "echo the disk is full; exit 1")
	Contains(t, env.Want(1, "init", "vscode").Stderr, "the disk is full")
}
