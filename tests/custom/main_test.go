// Package custom_test uses rules, skills, custom commands and hooks through the built program.
package custom_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"vibed/internal/event"
	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
)

func TestMain(m *testing.M) { Main(m) }

func start(t *testing.T, files Files, replies ...scripted.Reply) *Env {
	t.Helper()
	t.Parallel()
	return Start(t, files, replies...)
}

// own writes a file beside the user's config.toml.
func own(env *Env, name, text string) { env.Write(filepath.Join(env.Folders().Config, name), text) }

func link(env *Env, target, name string) {
	Must(env.T, os.MkdirAll(filepath.Dir(env.Path(name)), 0o755))
	Must(env.T, os.Symlink(target, env.Path(name)))
}

// notepad returns a text as Windows saves "Unicode": UTF-16 with a byte-order mark and CRLF.
func notepad(text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"))) {
		data = append(data, byte(unit), byte(unit>>8))
	}
	return string(data)
}

func system(env *Env) string { return env.Heard().Messages[0].Content }

// said is the user's latest message, as the model got it.
func said(env *Env) (text string) {
	for _, m := range env.Heard().Messages {
		if m.Role == "user" {
			text = m.Content
		}
	}
	return text
}

func notices(view *View) (text string) {
	for _, e := range view.All(event.Notice) {
		text += e.Text + "\n"
	}
	return text
}
