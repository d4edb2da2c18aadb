// Package docs_test keeps the manual true to the program. After a change to a command or a flag, run
// `go test ./tests/docs -update` to write docs/commands.md again.
package docs_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	. "vibed/internal/vibetest"
)

func TestMain(m *testing.M) { Main(m) }

// A page is a Markdown file, taken apart.
type page struct {
	name, text string // name is from the repository's root
	links      []string
	headings   []string
	spans      []string            // of inline code
	blocks     map[string][]string // by language
}

func read(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(Source(), name))
	Must(t, err)
	return string(data)
}

func pages(t *testing.T) (all []page) {
	names, err := fs.Glob(os.DirFS(Source()), "docs/*.md")
	Must(t, err)
	for _, name := range append(names, "README.md", "CONTRIBUTING.md") {
		all = append(all, parse(t, name))
	}
	return all
}

func parse(t *testing.T, name string) page {
	p := page{name: name, text: read(t, name), blocks: map[string][]string{}}
	source := []byte(p.text)
	tree := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	Must(t, ast.Walk(tree, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := node.(type) {
		case *ast.Link:
			p.links = append(p.links, string(n.Destination))
		case *ast.Image:
			p.links = append(p.links, string(n.Destination))
		case *ast.Heading:
			p.headings = append(p.headings, words(n, source))
		case *ast.CodeSpan:
			p.spans = append(p.spans, strings.ReplaceAll(words(n, source), "\n", " "))
		case *ast.FencedCodeBlock:
			language := string(n.Language(source))
			p.blocks[language] = append(p.blocks[language], string(n.Lines().Value(source)))
		}
		return ast.WalkContinue, nil
	}))
	return p
}

func words(node ast.Node, source []byte) (all string) {
	if leaf, ok := node.(*ast.Text); ok {
		return string(leaf.Value(source))
	}
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		all += words(child, source)
	}
	return all
}

// sources joins the repository's files whose paths match. Tools and what is built from the source are left out.
func sources(t *testing.T, keep func(path string) bool) string {
	var all strings.Builder
	Must(t, fs.WalkDir(os.DirFS(Source()), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != "." && (entry.Name()[0] == '.' || entry.Name() == "node_modules" || entry.Name() == "testdata"):
			return fs.SkipDir
		case entry.Type().IsRegular() && keep(path):
			all.WriteString(read(t, path) + "\n")
		}
		return nil
	}))
	return all.String()
}

// productGo keeps the program's own Go files under a folder.
func productGo(under string) func(string) bool {
	return func(path string) bool {
		return strings.HasPrefix(path, under) && strings.HasSuffix(path, ".go") && !strings.Contains(path, "test")
	}
}

// found returns what the pattern's first group matches, each once. Finding nothing means that the pattern is stale.
func found(t *testing.T, pattern, text string) (all []string) {
	t.Helper()
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		all = append(all, match[1])
	}
	if all == nil {
		t.Fatalf("nothing matches %s", pattern)
	}
	return slices.Compact(slices.Sorted(slices.Values(all)))
}
