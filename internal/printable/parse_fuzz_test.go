package printable

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func FuzzNothingIsObeyed(f *testing.F) {
	f.Add("a\r\n\x1b[2J\u202e\x9b\xff\tb\u2028", uint8(3))
	f.Fuzz(func(t *testing.T, text string, limit uint8) {
		if shown := Text(text); strings.ContainsFunc(shown, obeyed) || !utf8.ValidString(shown) || Text(shown) != shown {
			t.Errorf("as text: %q", shown)
		}
		if line := Line(text) + Prose(text); strings.ContainsFunc(line, unicode.IsControl) {
			t.Errorf("as a line: %q", line)
		}
		if cut := Cut(Text(text), int(limit)+1); utf8.RuneCountInString(cut) > int(limit)+1 || !utf8.ValidString(cut) {
			t.Errorf("cut: %q", cut)
		}
		var before, after string
		line, _ := json.Marshal(text)
		if json.Unmarshal(line, &before) != nil || json.Unmarshal(JSON(line), &after) != nil || before != after {
			t.Errorf("as JSON: %q", JSON(line))
		}
	})
}
