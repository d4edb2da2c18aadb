// Package drafts_test uses drafts and the preview through the built program.
package drafts_test

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
)

func TestMain(m *testing.M) { Main(m) }

const seven = "one\ntwo\nthree\nfour\nfive\nsix\nseven\n"

var done = scripted.Say("Done.")

// everywhere runs a test in a sandbox that shows the draft at the project's path, and in those that cannot.
func everywhere(t *testing.T, files Files, test func(t *testing.T, env *Env)) {
	t.Parallel()
	names := []string{"host", "bwrap", "landlock"}
	if runtime.GOOS == "darwin" {
		names = []string{"host", "seatbelt"}
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			env := Start(t, files)
			if env.Setenv("VIBED_SANDBOX", name); name == "bwrap" {
				bin := filepath.Join(env.Home, "..", "bin")
				Must(t, os.Mkdir(bin, 0o755))
				Must(t, os.Symlink(Tool(t, "bwrap"), filepath.Join(bin, "bwrap")))
				env.Setenv("PATH", bin+":/usr/bin:/bin")
			}
			test(t, env)
		})
	}
}

// meanwhile is a reply before which the user does something.
func meanwhile(user func(), then scripted.Reply) scripted.Reply {
	return scripted.After(func(context.Context) { user() }, then)
}

func results(env *Env) string { return strings.Join(env.Heard().Results(), "\n") }
