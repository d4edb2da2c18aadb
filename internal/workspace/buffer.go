package workspace

import (
	"strings"

	"vibed/internal/merge"
)

// A Buffer is a file as an editor holds it.
type Buffer struct {
	Text string `json:"text"`
	// Base is the disk's text when the buffer was opened or saved. LSP has no flag for unsaved text,
	// and some editors never reload, so only this tells the user's changes from the disk's.
	Base     string `json:"base"`
	Revision int    `json:"revision"`
	Edited   bool   `json:"edited"` // by the agent, since it was last saved
	// Misread is Base as vibed decodes the file, if the editor took it to be in another encoding.
	Misread string `json:"misread,omitempty"`
}

// A Wire is a buffer as it is sent. It leaves out a Base that equals Text, so that the largest file still
// fits in a frame. Methods for JSON would do that too, at the price of two more passes over the text.
type Wire struct {
	Buffer
	Base *string `json:"base,omitempty"`
}

// Pack returns a copy to send.
func (b *Buffer) Pack() *Wire {
	if b.Base == b.Text {
		return &Wire{Buffer: *b}
	}
	return &Wire{*b, new(b.Base)}
}

// Unpack returns the buffer that was sent, or nil for nil.
func (w *Wire) Unpack() *Buffer {
	if w == nil {
		return nil
	}
	b := w.Buffer
	if b.Base = b.Text; w.Base != nil {
		b.Base = *w.Base
	}
	return &b
}

// reread returns the disk's text with the letters that the editor sees in it.
func (b *Buffer) reread(disk string) string {
	if b.Misread != "" {
		disk, _ = merge.Text(b.Misread, disk, endedLike(b.Base, disk))
	}
	return disk
}

// Unsaved reports whether the text has changed since the buffer was opened or saved.
func (b *Buffer) Unsaved() bool { return !Same(b.Text, b.Base) }

// over returns what the user would have if the editor took in the disk's changes.
func (b *Buffer) over(disk string) string {
	switch {
	case Same(disk, b.Base) || Same(disk, b.Text):
		return b.Text
	case !b.Unsaved():
		return endedLike(disk, b.Text)
	}
	merged, _ := merge.Text(endedLike(b.Base, b.Text), b.Text, endedLike(disk, b.Text))
	return merged
}

// Same reports whether two texts differ only in what editors change by themselves: the kind of line
// ending, and whether the last line has one.
func Same(a, b string) bool {
	return a == b || strings.TrimSuffix(withLF(a), "\n") == strings.TrimSuffix(withLF(b), "\n")
}

func withLF(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// endedLike gives text the line endings of like, unless like has none or mixes them.
func endedLike(text, like string) string {
	switch crlf, lf := strings.Count(like, "\r\n"), strings.Count(like, "\n"); {
	case lf > 0 && crlf == 0:
		return strings.ReplaceAll(text, "\r\n", "\n")
	case lf > 0 && crlf == lf:
		return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", "\r\n")
	}
	return text
}
