package policy

import (
	"path"
	"slices"
	"strings"
	"testing"
)

func FuzzRule(f *testing.F) {
	for _, seed := range []string{"go test *", `git commit -m "a \"b\" 'c'"`, `a\ b '*' ""`, "server__*", "a; b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r, err := parseRule(text)
		if err != nil || len(r.words) == 0 || toolPattern(strings.TrimSpace(text)) {
			return
		}
		words := make([]word, len(r.words))
		for i, w := range r.words {
			words[i].text = w
		}
		if again, err := parseRule(spell(words)); err != nil || !slices.Equal(again.words, r.words) || again.open {
			t.Errorf("%q is spelled %q and read as %q (%v)", r.words, spell(words), again.words, err)
		}
	})
}

func FuzzShellPattern(f *testing.F) {
	f.Add("*.{go,md}", "a.go")
	f.Add(`[!a-c]?\*`, "d1*")
	f.Fuzz(func(t *testing.T, pattern, name string) {
		braces(pattern)
		if escaped := escape(name); unescape(escaped) != name || wild(escaped) {
			t.Errorf("it is escaped as %q", escaped)
		}
		plain := !strings.ContainsFunc(pattern+name, func(c rune) bool { return c >= 0x80 || strings.ContainsRune("[]/.(\\\x00", c) })
		want, _ := path.Match(pattern, name)
		if got, ok := match(pattern, name); plain && ok && want && !got {
			t.Error("a file that the shell would pass is missed")
		}
	})
}
