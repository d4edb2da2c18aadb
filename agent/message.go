package agent

import (
	"fmt"
	"strings"

	"vibed/internal/event"
	"vibed/internal/printable"
)

// withShowing says which generation a message means by "it", since others may land before its turn starts.
func withShowing(text string, g *event.Showing) string {
	if g == nil {
		return text
	}
	text += fmt.Sprintf("\n\nWhen I typed this I was looking at generation %d", g.Number)
	if g.Title != "" {
		text += fmt.Sprintf(" (%q)", g.Title)
	}
	if len(g.Files) > 0 {
		text += ", which changed " + printable.Line(strings.Join(g.Files, ", "))
	}
	if more := g.Total - len(g.Files); more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	return text + "."
}

// withContext adds to a message what the user was looking at.
func withContext(text string, c *event.Context) string {
	if c == nil {
		return text
	}
	var out strings.Builder
	if c.Selection == "" {
		fmt.Fprintf(&out, "%s\n\nMy cursor is on line %d of %s.\n", text, c.Line, c.Path)
	} else {
		fmt.Fprintf(&out, "%s\n\nI have selected this in %s, lines %d to %d:\n%s", text, c.Path, c.Line, c.EndLine, fenced(c.Selection))
	}
	if c.Excerpt != "" {
		var numbered strings.Builder
		number := c.ExcerptLine
		for line := range strings.Lines(c.Excerpt) {
			fmt.Fprintf(&numbered, "%d\t%s\n", number, strings.TrimRight(line, "\r\n"))
			number++
		}
		out.WriteString("The lines around it:\n" + fenced(numbered.String()))
	}
	if len(c.Diagnostics) > 0 {
		out.WriteString("My editor reports:\n")
	}
	for _, d := range c.Diagnostics {
		fmt.Fprintf(&out, "- %s\n", d)
	}
	return strings.TrimSuffix(out.String(), "\n")
}

// fenced uses a fence that is longer than any in the text, so that the text cannot end it.
func fenced(text string) string {
	fence := printable.Fence(text)
	return fence + "\n" + strings.TrimSuffix(text, "\n") + "\n" + fence + "\n"
}
