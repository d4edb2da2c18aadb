package lsptext

import (
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/protocol"
	"pgregory.net/rapid"
)

func TestOffset(t *testing.T) {
	for _, c := range []struct {
		dialect         Dialect
		text            string
		line, character uint32
		want            int
	}{
		{Dialect{}, "😀é x", 0, 3, 6},
		{Dialect{Bytes: true}, "😀é x", 0, 6, 6},
		{Dialect{}, "😀x", 0, 1, 0},
		{Dialect{}, "ab\r\ncd", 0, 9, 2},
		{Dialect{}, "ab\r\ncd", 1, 1, 5},
		{Dialect{}, "ab\rcd\n", 1, 1, 4},
		{Dialect{}, "ab\n", 7, 7, 3},
		{Dialect{Vim: true}, "ab\rcd\nef\n", 1, 1, 7},
		{Dialect{Vim: true}, "ab\rcd\r", 1, 1, 4},
		{Dialect{Vim: true}, "ab\r\ncd\n", 0, 3, 3},
		{Dialect{Vim: true}, "ab\r\ncd\r\n", 0, 99, 2},
	} {
		if got := c.dialect.Offset(c.text, protocol.Position{Line: c.line, Character: c.character}); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

// long draws a text of several of the blocks that are passed or compared whole.
func long(t *rapid.T, name string) string {
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "é", "😀", "\n", "\r\n", "\r"}), 0, 9)
	return strings.Repeat(strings.Join(pieces.Draw(t, name), ""), rapid.IntRange(0, 900).Draw(t, name+" times"))
}

func TestEveryLineOfALongTextIsFound(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d, text := Dialect{Vim: rapid.Bool().Draw(t, "vim")}, long(t, "start")+long(t, "end")
		for start, line := 0, uint32(0); start < len(text); line++ {
			at := protocol.Position{Line: line}
			if line%7 == 0 && (d.Offset(text, at) != start || d.locator(text).position(start) != at) {
				t.Fatalf("line %d is at %d, not at %d", line, start, d.Offset(text, at))
			}
			_, whole := cut(text[start:], d.breaks(text))
			start += whole
		}
	})
}

func TestEditsAreSmall(t *testing.T) {
	edits := Dialect{}.Edits("a\n😀 = 1\nb\nc\né\n", "a\n😀 = 2\nb\nc\nè\n")
	span := func(line, from, to uint32) protocol.Range {
		return protocol.Range{Start: protocol.Position{Line: line, Character: from}, End: protocol.Position{Line: line, Character: to}}
	}
	if want := []protocol.TextEdit{{Range: span(1, 5, 6), NewText: "2"}, {Range: span(4, 0, 1), NewText: "è"}}; !slices.Equal(edits, want) {
		t.Errorf("got %+v", edits)
	}
}

func TestEditsGiveTheNewText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := Dialect{Bytes: rapid.Bool().Draw(t, "bytes"), Vim: rapid.Bool().Draw(t, "vim")}
		pieces := rapid.SliceOf(rapid.SampledFrom([]string{"a", "b", "é", "è", "😀", "\n", "\r\n", "\r"}))
		before, after := strings.Join(pieces.Draw(t, "before"), ""), strings.Join(pieces.Draw(t, "after"), "")
		if rapid.Bool().Draw(t, "long") {
			above, below := long(t, "above"), long(t, "below")
			before, after = above+before+below, above+after+below
		}
		if d.Vim {
			before, after = before+"z\n", after+"z\n"
		}
		got := before
		for _, edit := range slices.Backward(d.Edits(before, after)) {
			start, end := d.Span(before, edit.Range)
			got = got[:start] + edit.NewText + got[end:]
		}
		if got != after {
			t.Fatalf("got %q", got)
		}
	})
}
