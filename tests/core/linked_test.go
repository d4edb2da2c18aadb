package core_test

import (
	"os"
	"path/filepath"
	"testing"

	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
)

func TestTheModelCannotEditSettingsBehindALink(t *testing.T) {
	t.Parallel()
	const project, own = "[policy]\ndeny = ['git push *']\n", "max_steps = 77\n"
	env := Start(t, Files{"notes.txt": project, "dotfiles/mine.txt": own, "other.txt": "max_steps is a setting\n"},
		Edit("notes.txt", "deny", "ask"), Edit("dotfiles/mine.txt", "77", "99"), scripted.Call("grep", Object{"pattern": "max_steps"}))
	Must(t, os.Symlink("notes.txt", env.Path("VIBED.TOML")))
	Must(t, os.MkdirAll(env.Folders().Config, 0o700))
	Must(t, os.Symlink(env.Path("dotfiles/mine.txt"), filepath.Join(env.Folders().Config, "config.toml")))
	Contains(t, env.Want(0, "policy", "list").Stdout, "git push *")

	env.Want(0, "run", "Loosen the rules.")
	env.WantFile("notes.txt", project)
	env.WantFile("dotfiles/mine.txt", own)
	results := env.Heard().Results()
	Contains(t, results[0], "protected path")
	Contains(t, results[1], "vibed's own")
	Contains(t, results[2], "other.txt")
	Lacks(t, results[2], "77")
}
