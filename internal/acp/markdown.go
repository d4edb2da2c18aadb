package acp

import (
	"strings"

	"vibed/internal/printable"
)

// escaped returns Markdown that shows text as it is, line by line.
func escaped(text string) string {
	var out strings.Builder
	atStart := true
	for _, r := range printable.Text(strings.TrimSpace(text)) {
		switch {
		case r == '\n':
			out.WriteString("  ")
		case strings.ContainsRune("\\`*_[]<>&~|$", r) || (atStart && strings.ContainsRune("#+-=", r)):
			out.WriteByte('\\')
		}
		out.WriteRune(r)
		atStart = r == '\n' || (atStart && (r == ' ' || r == '\t'))
	}
	return out.String()
}

// fenced returns a block of code that no text can end early.
func fenced(language, text string) string {
	fence := printable.Fence(text)
	return fence + language + "\n" + strings.TrimSuffix(printable.Text(text), "\n") + "\n" + fence
}
