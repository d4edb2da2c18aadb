package lspserver

import (
	"fmt"
	"path/filepath"
	"strings"

	"go.lsp.dev/protocol"

	"vibed/internal/api"
	"vibed/internal/event"
	"vibed/internal/printable"
	"vibed/internal/textfile"
)

// undoable is what the code actions offer to take back. The server's mutex guards it.
type undoable struct {
	latest int // the last generation that changed files
	title  string
	turn   int               // the last one that was a turn, whose hunks these are
	hunks  map[string][]hunk // by path
}

// A hunk is found by its text, since the user may have typed above it. One that was changed or undone is
// not found, and so not offered.
type hunk struct {
	file        string
	number      int
	after       string // with its context
	line        int    // where that began, from 0
	first, last int    // the changed lines, from the start of after
}

// noteGeneration takes an event that says that a generation changed files.
func (p *project) noteGeneration(e event.Event) {
	if e.Total == 0 {
		return
	}
	p.mu.Lock()
	p.undo.latest, p.undo.title = e.Turn, e.Summary
	p.mu.Unlock()
	if e.Type == event.GenerationRecorded {
		p.background(func() { p.loadHunks(e.Turn) })
	} else {
		p.setFailures(nil) // they were about other files
	}
}

// loadHunks takes 0 for the latest generation.
func (p *project) loadHunks(number int) {
	c := p.link.Attached()
	if c == nil {
		return
	}
	details, err := c.Generation(p.life, api.Selection{Number: number})
	if err != nil || details.Unlanded {
		return // there is none, or nothing of it is in the workspace
	}
	hunks := map[string][]hunk{}
	for _, diff := range details.Diffs {
		path := textfile.Resolve(filepath.Join(p.root, diff.Path))
		for _, h := range diff.Hunks {
			hunks[path] = append(hunks[path], readHunk(diff.Path, h))
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if details.Number >= p.undo.turn {
		p.undo.turn, p.undo.hunks = details.Number, hunks
	}
	if details.Number > p.undo.latest {
		p.undo.latest, p.undo.title = details.Number, details.Title
	}
}

func readHunk(file string, from api.Hunk) hunk {
	h := hunk{file: file, number: from.Number, first: -1}
	header, body, _ := strings.Cut(from.Text, "\n")
	_, now, _ := strings.Cut(header, "+")
	_, _ = fmt.Sscanf(now, "%d", &h.line) // without it, the first match counts
	h.line--
	var after []string
	for line := range strings.Lines(body) {
		if line[0] == '+' || line[0] == '-' {
			if h.last = len(after); h.first < 0 {
				h.first = h.last
			}
		}
		if line[0] == '+' || line[0] == ' ' {
			after = append(after, strings.TrimPrefix(strings.TrimRight(line[1:], "\r\n"), "\ufeff"))
		}
	}
	h.after = strings.Join(after, "\n")
	return h
}

// A place is one line of a text.
type place struct {
	text             string
	crlf             bool
	line, start, end int
}

// covers reports whether the hunk's changed lines, where they are now, include a line. Only a hunk whose
// text touches that line is sought in the whole text.
func (h hunk) covers(p place) bool {
	text, line, after := p.text, p.line, h.after
	if p.crlf {
		after = strings.ReplaceAll(after, "\n", "\r\n")
	}
	reach := len(after) + len("\r\n")
	if !strings.Contains(text[max(p.start-reach, 0):min(p.end+reach, len(text))], after) {
		return false
	}
	distance := func(n int) int { return max(n-h.line, h.line-n) }
	nearest, at := -1, 0
	for tries := 0; after != "" && tries < 100; tries++ {
		i := strings.Index(text, after)
		if i < 0 {
			break
		}
		if at += strings.Count(text[:i], "\n"); nearest < 0 || distance(at) < distance(nearest) {
			nearest = at
		}
		text, at = text[i+1:], at+strings.Count(text[i:i+1], "\n")
	}
	return nearest >= 0 && line >= nearest+h.first && line <= nearest+h.last
}

// undoActions is called with the mutex held.
func (p *project) undoActions(d *document, at protocol.Range) (actions []protocol.Command) {
	if p.undo.latest == 0 || len(p.turns) > 0 || !within(d.path, p.root) {
		return nil
	}
	cursor := place{text: d.Text, crlf: strings.Contains(d.Text, "\r\n"), line: int(at.Start.Line)}
	cursor.start, cursor.end = p.editor.Rows(d.Text, at.Start.Line, at.Start.Line)
	for _, h := range p.undo.hunks[d.path] {
		if h.covers(cursor) {
			title := fmt.Sprintf("vibe: undo this hunk of generation %d", p.undo.turn)
			actions = append(actions, command(title, commandUndo, p.undo.turn, map[string]any{"file": h.file, "hunk": h.number}))
		}
	}
	title := fmt.Sprintf("vibe: undo generation %d: %s", p.undo.latest, printable.Line(printable.Cut(p.undo.title, 50)))
	return append([]protocol.Command{command(title, commandUndo, p.undo.latest)}, actions...)
}
