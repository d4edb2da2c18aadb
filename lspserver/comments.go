package lspserver

import (
	"regexp"
	"strings"
	"sync"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"vibed/internal/printable"
)

// A comment such as `// vibe: handle the empty list` is free text from an editor without an input box.
// Nothing happens until the user picks it, since anyone may have written it.
type comment struct {
	line uint32
	text string
}

const maxComments = 100

var commentPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^\s*["'*!]|(?:^|\s)(?://+!?|#+|--+|;+|%+|\{?/\*+|<!--|\(\*|\{-))\s*vibe:\s*(.*?)\s*(?:\*+/\}?|-->|\*\)|-\})?\s*$`)
})

// comments costs one search of a text that has none.
func (e editor) comments(text string) (found []comment) {
	if !strings.Contains(text, "vibe:") {
		return nil
	}
	for number, line := range e.Lines(text) {
		if len(line) > 2000 || !strings.Contains(line, "vibe:") {
			continue
		}
		if groups := commentPattern().FindStringSubmatch(line); groups != nil && groups[1] != "" {
			if found = append(found, comment{number, groups[1]}); len(found) == maxComments {
				break
			}
		}
	}
	return found
}

// command's title cannot pass for another action's, whatever the comment says.
func (c comment) command(file uri.URI) protocol.Command {
	start := protocol.Position{Line: c.line}
	title := `vibe: do "` + printable.Line(printable.Cut(c.text, 100)) + `"`
	return command(title, commandDo, c.text, location{URI: file, Range: protocol.Range{Start: start, End: start}})
}

func (s *server) commentActions(d *document, in protocol.Range) (actions []protocol.Command) {
	start, end := s.editor.Rows(d.Text, in.Start.Line, in.End.Line)
	for _, c := range s.editor.comments(d.Text[start:end]) {
		if c.line += in.Start.Line; c.line <= in.End.Line {
			actions = append(actions, c.command(d.uri))
		}
	}
	return actions
}

func (s *server) codeLenses(p *protocol.CodeLensParams) ([]protocol.CodeLens, error) {
	lenses := []protocol.CodeLens{}
	for _, c := range s.editor.comments(s.text(p.TextDocument.URI)) {
		start := protocol.Position{Line: c.line}
		lenses = append(lenses, protocol.CodeLens{Range: protocol.Range{Start: start, End: start}, Command: c.command(p.TextDocument.URI)})
	}
	return lenses, nil
}

// text is empty for a document that is not open, or whose text is not known.
func (s *server) text(file uri.URI) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if d := s.documents[file.String()]; d != nil && !d.lost {
		return d.Text
	}
	return ""
}
