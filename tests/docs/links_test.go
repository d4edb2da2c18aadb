package docs_test

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"

	. "vibed/internal/vibetest"
)

// anchor is the name that GitHub gives a heading.
func anchor(heading string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-' || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r):
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}

func follow(t *testing.T, from, link string) {
	t.Helper()
	file, fragment, _ := strings.Cut(link, "#")
	target := from
	if file != "" {
		target = path.Join(path.Dir(from), file)
	}
	if _, err := os.Stat(filepath.Join(Source(), target)); err != nil {
		t.Errorf("%s links to %s, which is not there", from, link)
	} else if fragment != "" && !slices.ContainsFunc(parse(t, target).headings, func(h string) bool { return anchor(h) == fragment }) {
		t.Errorf("%s links to %s, but there is no such heading", from, link)
	}
}

func TestLinksResolve(t *testing.T) {
	t.Parallel()
	for _, p := range pages(t) {
		for _, link := range p.links {
			if !strings.Contains(link, "://") {
				follow(t, p.name, link)
			}
		}
	}
}

func TestPagesThatTheCodeNamesExist(t *testing.T) {
	t.Parallel()
	code := sources(t, func(name string) bool {
		return slices.Contains([]string{".go", ".ts", ".js", ".lua", ".txt", ".json"}, path.Ext(name)) && !strings.HasSuffix(name, "_test.go") ||
			name == "vscode-extension/README.md"
	})
	for _, link := range found(t, `[^/\w](docs/[a-z-]+\.md(?:#[a-z-]+)?)`, code) {
		follow(t, "a comment or message", link)
	}
}

func TestTheReadmeListsEveryPage(t *testing.T) {
	t.Parallel()
	listed := parse(t, "README.md").links
	for _, p := range pages(t) {
		if p.name != "README.md" && !slices.Contains(listed, p.name) {
			t.Errorf("README.md lacks a link to %s", p.name)
		}
	}
}
