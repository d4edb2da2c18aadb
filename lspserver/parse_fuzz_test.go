package lspserver

import (
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"vibed/internal/api"
)

func FuzzComments(f *testing.F) {
	f.Add("x // vibe: do it\r\n/* vibe: this too */\n<!-- vibe: -->\n\"vibe: \x1b[2J\"")
	f.Fuzz(func(t *testing.T, text string) {
		var e editor
		lines := map[uint32]string{}
		for number, line := range e.Lines(text) {
			lines[number] = line
		}
		for _, c := range e.comments(text) {
			_, said, marked := strings.Cut(lines[c.line], "vibe:")
			if title := c.command("file:///a").Title; !marked || !strings.Contains(said, c.text) || strings.ContainsAny(title, "\x1b\r\n") {
				t.Errorf("%+v is offered as %q", c, title)
			}
		}
	})
}

func FuzzHunk(f *testing.F) {
	f.Add("a\nb\nc\n", "a\n+B\n@@ x\nc")
	f.Fuzz(func(t *testing.T, before, after string) {
		readHunk("a", api.Hunk{Text: before})
		if strings.ContainsAny(after, "\r\ufeff") {
			return
		}
		for _, text := range strings.Split(udiff.Unified("a", "b", before, after), "\n@@")[1:] {
			if h := readHunk("a", api.Hunk{Text: "@@" + text}); !strings.Contains(after, h.after) {
				t.Errorf("%+v is not in the new text", h)
			}
		}
	})
}
