package core_test

import (
	"encoding/base64"
	"os"
	"strings"
	"testing"

	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
)

// testdata/format-1 is what the first release stored for three turns and an undo, with that user's
// settings. It is never made anew: every later release must open it.
func TestWhatTheFirstReleaseStoredOpensWhole(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": "bee\n", "dir/né.txt": "new\r\n", "vibed.toml": "check = \"grep -q bee a.txt\"\n"},
		Bash("touch again.txt"), scripted.Say("Went on."))
	settings, err := os.ReadFile("testdata/format-1/config.toml")
	Must(t, err)
	env.Configure(string(settings))
	Must(t, os.RemoveAll(env.Path(".git"))) // that workspace had none
	Must(t, os.CopyFS(env.Folders().Workspace, os.DirFS("testdata/format-1/state")))
	env.Setenv("VIBED_MODE", "")
	env.Setenv("VIBED_MODEL", "")

	Contains(t, env.Want(0, "log").Stdout, "passed     1 file  [swap] Swap the ant.", "Make a file.", "Write another.", "undo 2")
	Contains(t, env.Want(0, "diff", "1").Stdout, "-ant\n+bee\n")
	Contains(t, env.Want(0, "events", "--once", "--raw").Stdout, `"decision":"allow_rule"`, "Swapped the ant.")
	Contains(t, env.Want(0, "policy", "list").Stdout, "go test *", "git push *", "*.example.org:443", "touch *  (remembered)")

	run := env.Want(0, "run", "--continue", "Go on.")
	Contains(t, run.Stderr, "Generation 5 changed again.txt", "The check passed")
	Lacks(t, run.Stderr, "config.toml", "trust")
	Contains(t, env.Heard().Text(), "Swap the ant.", "Swapped the ant.", "Made it.", "Wrote it.", "Go on.")

	env.Want(0, "undo", "3")
	env.Want(0, "undo", "1")
	env.WantFile("a.txt", "ant\n")
	env.WantNoFile("dir/né.txt")
	env.Want(0, "restore", "3")
	env.WantFile("dir/né.txt", "new\r\n")
}

// testdata/format-1-sessions is what the first release stored for a session with a compaction, an image and a
// fork, and for trust in the files of work/. Its MCP login is opened by tests/mcpclient. It is never made anew either.
func TestTheFirstReleasesSessionsAndTrustOpenWhole(t *testing.T) {
	t.Parallel()
	const stored, origin, fork = "testdata/format-1-sessions/", "usl6etdicl", "h4cc2ngf7r"
	env := Start(t, nil, Bash("touch again.txt && mkdir again"))
	Must(t, os.CopyFS(env.Root, os.DirFS(stored+"work")))
	Must(t, os.CopyFS(env.Folders().Workspace, os.DirFS(stored+"state")))
	env.Setenv("VIBED_MODE", "")
	image := "data:image/png;base64," + base64.StdEncoding.EncodeToString([]byte(env.Read("shot.png")))
	Must(t, os.Remove(env.Path("shot.png"))) // so that only the store has it

	Contains(t, env.Want(0, "sessions").Stdout, "* "+origin, fork, "fork of "+origin+" at turn 4")
	Contains(t, env.Want(0, "sessions", "export", fork).Stdout, "Noted the apples.", "shot.png", "Noted the pears.")

	run := env.Want(0, "run", "--session", fork, "Go on.")
	Contains(t, run.Stderr, "Generation 6 changed again.txt", "test -f shot.png", `"local" is not available`, `"shared" is not available`)
	Lacks(t, run.Stderr, "trust")
	heard := env.Model.Requests()[0]
	Contains(t, heard.Text(), "The talk was of fruit.", "Remember the plums.", "A grey picture.", "Noted the pears.", "hooked")
	Lacks(t, heard.Text(), "Noted the apples.")
	Same(t, "images", strings.Join(heard.Images(), " "), image)

	env.Want(0, "run", "--session", origin, "And here?")
	Contains(t, env.Heard().Text(), "The talk was of fruit.", "A grey picture.")
	Lacks(t, env.Heard().Text(), "pears")
}
