package lsptext

import (
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"go.lsp.dev/protocol"
)

// Edits returns what turns before into after. They cover as little as they can, so that the cursor,
// marks and folds in the rest stay where they are.
func (d Dialect) Edits(before, after string) []protocol.TextEdit {
	where := d.locator(before)
	if d.Vim {
		// An edit behind the final line ending would leave a blank line there.
		before, after = chomp(before), chomp(after)
	}
	var edits []protocol.TextEdit
	head, tail := sharedLines(before, after)
	for _, change := range joined(udiff.Lines(before[head:len(before)-tail], after[head:len(after)-tail])) {
		change.Start, change.End = head+change.Start, head+change.End
		change = narrowed(before, change)
		if change.Start < change.End || change.New != "" {
			at := protocol.Range{Start: where.position(change.Start), End: where.position(change.End)}
			edits = append(edits, protocol.TextEdit{Range: at, NewText: change.New})
		}
	}
	return edits
}

// sharedLines returns how many bytes of whole lines two texts share at their start and at their end.
func sharedLines(a, b string) (head, tail int) {
	const block = 1024
	shorter := min(len(a), len(b))
	for head+block <= shorter && a[head:head+block] == b[head:head+block] {
		head += block
	}
	head = strings.LastIndexByte(a[:head], '\n') + 1
	for head+tail+block <= shorter && a[len(a)-tail-block:len(a)-tail] == b[len(b)-tail-block:len(b)-tail] {
		tail += block
	}
	_, lines, _ := strings.Cut(a[len(a)-tail:], "\n")
	return head, len(lines)
}

func chomp(text string) string {
	return strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r")
}

// joined makes one of changes that touch, whose order editors disagree on.
func joined(changes []udiff.Edit) []udiff.Edit {
	var apart []udiff.Edit
	for _, change := range changes {
		if last := len(apart) - 1; last >= 0 && apart[last].End == change.Start {
			apart[last].End, apart[last].New = change.End, apart[last].New+change.New
		} else {
			apart = append(apart, change)
		}
	}
	return apart
}

// narrowed drops what the old and the new text share at both ends, in whole characters and line endings.
func narrowed(text string, change udiff.Edit) udiff.Edit {
	old, with := text[change.Start:change.End], change.New
	head := 0
	for head < min(len(old), len(with)) && old[head] == with[head] {
		head++
	}
	for splits(old, head) || splits(with, head) {
		head--
	}
	tail := 0
	for head+tail < min(len(old), len(with)) && old[len(old)-1-tail] == with[len(with)-1-tail] {
		tail++
	}
	for splits(old, len(old)-tail) || splits(with, len(with)-tail) {
		tail--
	}
	return udiff.Edit{Start: change.Start + head, End: change.End - tail, New: with[head : len(with)-tail]}
}

func splits(text string, at int) bool {
	return at > 0 && at < len(text) && (!utf8.RuneStart(text[at]) || text[at-1:at+1] == "\r\n")
}
