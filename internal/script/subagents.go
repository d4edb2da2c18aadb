package script

import (
	"fmt"
	"slices"
	"strings"

	"vibed/internal/event"
	"vibed/internal/printable"
)

// subagent writes what a subagent does, and reports whether the event was about one.
func (p *printer) subagent(e event.Event) bool {
	switch {
	case e.Type == event.ToolCalled && e.Tool == "subagent" && e.Parent == "":
		p.aside()
		p.subagents = append(p.subagents, e.Call)
		p.progress("> %s%s", p.label(e.Call), printable.Line(printable.Cut(e.Summary, 500)))
	case e.Type == event.ToolFinished && p.label(e.Call) != "":
		outcome := "reported"
		if e.Error {
			outcome = printable.Line(printable.Cut(gist(e), 300))
		}
		p.progress("  %s%s", p.label(e.Call), outcome)
	case e.Type == event.ToolOutput && p.label(e.Call) != "" && strings.Contains(e.Text, "; trying again"):
		p.progress("  %s%s", p.label(e.Call), printable.Prose(printable.Cut(strings.TrimSpace(e.Text), 500)))
	case e.Type == event.ToolCalled && e.Parent != "":
		p.progress("  %s%s", p.label(e.Parent), printable.Line(printable.Cut(e.Summary, 200)))
	default:
		return e.Parent != ""
	}
	return true
}

// label tells apart the lines of subagents that run side by side. It is empty for any other call.
func (p *printer) label(call string) string {
	if i := slices.Index(p.subagents, call); i >= 0 {
		return fmt.Sprintf("[%d] ", i+1)
	}
	return ""
}
