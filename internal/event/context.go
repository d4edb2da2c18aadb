package event

import (
	"fmt"
	"strings"
)

// A Context is what the user was looking at when they sent a message. Lines count from 1.
type Context struct {
	Path        string       `json:"path"`
	Line        int          `json:"line"`
	EndLine     int          `json:"end_line"`
	Selection   string       `json:"selection,omitempty"`
	Excerpt     string       `json:"excerpt,omitempty"` // whole lines around the selection
	ExcerptLine int          `json:"excerpt_line,omitempty"`
	Diagnostics []Diagnostic `json:"diagnostics,omitempty"`
}

// A Diagnostic is a problem that the editor shows in a [Context]'s file.
type Diagnostic struct {
	Line     int    `json:"line"`
	Severity string `json:"severity,omitempty"`
	Source   string `json:"source,omitempty"`
	Message  string `json:"message"`
}

func (d Diagnostic) String() string {
	return fmt.Sprintf("line %d, %s: %s", d.Line, strings.TrimSpace(d.Source+" "+d.Severity), d.Message)
}

// Showing is the generation that a person was looking at when they typed a message.
type Showing struct {
	Number int      `json:"number"`
	Title  string   `json:"title,omitempty"`
	Files  []string `json:"files,omitempty"` // the first of them, if Total is more
	Total  int      `json:"total,omitempty"`
}
