package session

import (
	"strings"
	"testing"
)

func TestAKeyIsHiddenWhereverItIsCut(t *testing.T) {
	const key, plain = "sk-live-4f9a77c1", "ask sk-li to skip"
	for size := 1; size < 40; size++ {
		for _, text := range []string{"a " + key + " b " + key + "\n", plain} {
			m, out := mask{secrets: secrets{key}}, ""
			for rest := text; rest != ""; rest = rest[min(size, len(rest)):] {
				out += m.next(rest[:min(size, len(rest))])
			}
			hidden := strings.Count(out, hiddenKey) == 2 && !strings.Contains(out, key[:telling]) && !strings.Contains(out, "c1") && strings.Contains(out, " b ")
			if (text == plain && out != plain) || (text != plain && !hidden) {
				t.Errorf("in pieces of %d: %q", size, out)
			}
		}
	}
}
