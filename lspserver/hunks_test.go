package lspserver

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"vibed/internal/lsptext"
)

func TestLookingNearTheCursorFirstLosesNoHunk(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(rapid.SampledFrom([]string{"", "a", "b", "a longer line"}), 1, 30).Draw(t, "lines")
		from := rapid.IntRange(0, len(lines)-1).Draw(t, "from")
		length := rapid.IntRange(1, len(lines)-from).Draw(t, "length")
		h := hunk{after: strings.Join(lines[from:from+length], "\n"), line: from}
		h.first = rapid.IntRange(0, length).Draw(t, "first") // at length, lines were removed from its end
		h.last = rapid.IntRange(h.first, length).Draw(t, "last")
		ending := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "ending")
		text := strings.Join(lines, ending) + ending
		for line := range len(lines) + 1 {
			everywhere := place{text: text, crlf: ending != "\n", line: line, end: len(text)}
			near := everywhere
			near.start, near.end = lsptext.Dialect{}.Rows(text, uint32(line), uint32(line))
			if h.covers(near) != h.covers(everywhere) {
				t.Fatalf("at line %d, covers is %v", line, h.covers(near))
			}
		}
	})
}
