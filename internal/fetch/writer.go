package fetch

import (
	"net/url"
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"vibed/internal/printable"
)

// A writer lays out text. It holds back breaks, spaces and opening marks until a word follows them, so
// that an empty element leaves no trace.
type writer struct {
	page, base *url.URL
	out        strings.Builder

	breaks  int
	space   bool
	marks   string
	margin  string // of each line
	bullet  string // the margin of the next line, if it begins an item
	oneLine bool
}

// widestMargin keeps deep nesting from multiplying a page's size.
const widestMargin = 24

func (w *writer) gap(breaks int) {
	if w.oneLine {
		w.space = true
	} else if w.bullet == "" {
		w.breaks = max(w.breaks, breaks)
	}
}

func (w *writer) words(text string) {
	w.space = w.space || strings.TrimLeftFunc(text, unicode.IsSpace) != text
	words := strings.Fields(text)
	if len(words) > 0 {
		w.put(strings.Join(words, " "))
		w.space = strings.TrimRightFunc(text, unicode.IsSpace) != text
	}
}

func (w *writer) put(text string) {
	margin := w.margin
	if w.bullet != "" {
		margin = w.bullet
	}
	switch {
	case w.out.Len() == 0:
		w.out.WriteString(margin)
	case w.breaks > 0:
		w.out.WriteString(strings.Repeat("\n", w.breaks) + margin)
	case w.space:
		w.out.WriteByte(' ')
	}
	w.out.WriteString(w.marks + text)
	w.breaks, w.space, w.marks, w.bullet = 0, false, "", ""
}

// around puts marks around an element's text, if it has any.
func (w *writer) around(opening, closing string, n *html.Node) {
	marks, size := w.marks, w.out.Len()
	w.marks += opening
	if w.children(n); w.out.Len() == size {
		w.marks = marks
	} else {
		w.out.WriteString(closing)
	}
}

func (w *writer) onOneLine(write func()) {
	was := w.oneLine
	w.oneLine = true
	write()
	w.oneLine = was
}

func (w *writer) indented(first, rest string, n *html.Node) {
	margin, bullet, size := w.margin, w.bullet, w.out.Len()
	if !w.oneLine && len(margin) < widestMargin {
		if w.bullet == "" {
			w.bullet = margin
		}
		w.bullet, w.margin = w.bullet+first, margin+rest
	}
	w.children(n)
	if w.margin, w.breaks = margin, min(w.breaks, 1); w.out.Len() == size {
		w.bullet = bullet
	}
}

// code keeps text as it is, within a fence that it cannot end.
func (w *writer) code(text, language string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	fence := printable.Fence(text)
	w.gap(2)
	w.put(strings.ReplaceAll(fence+language+"\n"+strings.Trim(text, "\n")+"\n"+fence, "\n", "\n"+w.margin))
	w.gap(2)
}
