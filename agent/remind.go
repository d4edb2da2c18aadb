package agent

import (
	"slices"
	"strings"

	"vibed/internal/event"
	"vibed/internal/model"
)

// edits follows whether a turn has changed files.
type edits struct{ changed, missed bool }

func (e *edits) note(results []event.Event) {
	for _, result := range results {
		if result.Tool == "edit" || result.Tool == "write_file" {
			e.changed, e.missed = e.changed || !result.Error, result.Error && !result.Denied
		}
	}
}

// reminds reports whether an answer may take for done what is not: it shows a call, or nothing has changed
// although it shows new code or follows a failed edit.
func (c *course) reminds(answer string, request model.Request) bool {
	if c.warned[shownChange] {
		return false
	}
	packed := strings.Join(strings.Fields(answer), "")
	if c.missed && !c.changed || slices.ContainsFunc(request.Tools, func(tool model.Tool) bool { return strings.Contains(packed, `{"name":"`+tool.Name+`",`) }) {
		return true
	}
	parts := strings.Split(answer, "```")
	for i := 1; i < len(parts) && !c.changed; i += 2 {
		if _, code, _ := strings.Cut(parts[i], "\n"); !blank(code) && !quotes(code, request.Messages) {
			return true
		}
	}
	return false
}
