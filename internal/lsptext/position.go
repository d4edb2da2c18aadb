// Package lsptext converts between places in a text and LSP's positions, and turns a new text into
// small edits. It is pure, and knows nothing of connections or documents.
package lsptext

import (
	"iter"
	"math"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"go.lsp.dev/protocol"
)

// A Dialect is how one editor counts.
type Dialect struct {
	// Bytes is set if characters are counted in UTF-8, and not in UTF-16.
	Bytes bool
	// Vim is set for an editor whose buffer is a list of lines. A lone CR is a character there, and
	// the final line ending is an option of the buffer that no edit can reach.
	Vim bool
}

func (d Dialect) breaks(text string) string {
	if !strings.Contains(text, "\r") || (d.Vim && strings.Contains(text, "\n")) {
		return "\n"
	}
	return "\r\n"
}

// cut returns the length of the first line, without and with its ending. They are equal for the last line.
func cut(text, breaks string) (content, whole int) {
	i := strings.IndexAny(text, breaks)
	switch {
	case i < 0:
		return len(text), len(text)
	case strings.HasPrefix(text[i:], "\r\n"):
		return i, i + 2
	}
	return i, i + 1
}

// Offset returns the byte at a position. One beyond its line or the text means that end, as LSP says,
// and one inside a character means its start.
func (d Dialect) Offset(text string, at protocol.Position) int {
	l := d.locator(text)
	l.leap(int(at.Line), len(text))
	start, breaks := l.start, l.breaks
	for range int(at.Line) - l.line {
		content, whole := cut(text[start:], breaks)
		if start += whole; content == whole {
			return start
		}
	}
	content, _ := cut(text[start:], breaks)
	line, left := text[start:start+content], int(at.Character)
	for i := 0; i < len(line); {
		r, size := utf8.DecodeRuneInString(line[i:])
		if left -= d.width(r, size); left < 0 {
			return start + i
		}
		i += size
	}
	if left > 0 {
		line = strings.TrimSuffix(line, "\r")
	}
	return start + len(line)
}

func (d Dialect) width(r rune, size int) int {
	if d.Bytes {
		return size
	}
	return utf16.RuneLen(r)
}

// A locator finds the positions of rising offsets in one pass.
type locator struct {
	Dialect
	text, breaks string
	line, start  int
}

func (d Dialect) locator(text string) *locator {
	return &locator{Dialect: d, text: text, breaks: d.breaks(text)}
}

// leap passes blocks of whole lines, up to a line and an offset at most. Counting their endings is many
// times quicker than finding each, and every keystroke has to get to its line.
func (l *locator) leap(line, offset int) {
	const block = 2048
	for l.start+block < offset {
		content, whole := cut(l.text[l.start+block:], l.breaks)
		lines := l.text[l.start : l.start+block+whole]
		n := strings.Count(lines, "\n")
		if l.breaks != "\n" {
			n += strings.Count(lines, "\r") - strings.Count(lines, "\r\n")
		}
		if content == whole || l.line+n > line || l.start+len(lines) > offset {
			return
		}
		l.line, l.start = l.line+n, l.start+len(lines)
	}
}

func (l *locator) position(offset int) protocol.Position {
	l.leap(math.MaxInt, offset)
	for {
		content, whole := cut(l.text[l.start:], l.breaks)
		if content == whole || offset < l.start+whole {
			break
		}
		l.line, l.start = l.line+1, l.start+whole
	}
	character := 0
	for i := l.start; i < offset; {
		r, size := utf8.DecodeRuneInString(l.text[i:])
		character, i = character+l.width(r, size), i+size
	}
	return protocol.Position{Line: uint32(l.line), Character: uint32(character)}
}

// Lines yields each line's number and content.
func (d Dialect) Lines(text string) iter.Seq2[uint32, string] {
	return func(yield func(uint32, string) bool) {
		breaks := d.breaks(text)
		for number := uint32(0); text != ""; number++ {
			content, whole := cut(text, breaks)
			if !yield(number, text[:content]) {
				return
			}
			text = text[whole:]
		}
	}
}

// Line returns the range of a line's content, or of the last line's if there are fewer.
func (d Dialect) Line(text string, line uint32) protocol.Range {
	end := d.locator(text).position(d.Offset(text, protocol.Position{Line: line, Character: 1 << 30}))
	return protocol.Range{Start: protocol.Position{Line: end.Line}, End: end}
}

// Rows returns the bytes of the whole lines from one to another, without the last one's ending.
func (d Dialect) Rows(text string, first, last uint32) (start, end int) {
	return d.Span(text, protocol.Range{Start: protocol.Position{Line: first}, End: protocol.Position{Line: last, Character: 1 << 30}})
}

// Apply returns text with a range replaced.
func (d Dialect) Apply(text string, at protocol.Range, with string) string {
	start, end := d.Span(text, at)
	return text[:start] + with + text[end:]
}

// Span returns the bytes of a range, whichever way round it is given.
func (d Dialect) Span(text string, at protocol.Range) (start, end int) {
	if start = d.Offset(text, at.Start); at.Start == at.End {
		return start, start
	}
	end = d.Offset(text, at.End)
	return min(start, end), max(start, end)
}
