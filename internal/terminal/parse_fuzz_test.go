package terminal

import (
	"slices"
	"strings"
	"testing"

	"vibed/internal/event"
)

func FuzzTypedLine(f *testing.F) {
	for _, seed := range []string{"y", "Yes.", "no need", "n why", "a", "2", "/undo 3 --file a b --hunk=2 --yes", "/usr/bin x", "-"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		opened := event.Event{Approval: "1-1", Answers: []event.Answer{event.Allow, event.Deny}}
		word := strings.ToLower(strings.TrimRight(strings.TrimSpace(line), ",:."))
		if a, ok := parseAnswer(opened, line); ok && (!slices.Contains(opened.Answers, a.Decision) || a.Decision.Allows() != (word == "y" || word == "yes")) {
			t.Errorf("it answers %+v", a)
		}
		opened.Kind = event.Question
		c, argument := parseCommand(line)
		if _, answers := parseAnswer(opened, line); !strings.HasPrefix(line, c.name) || (answers && c.run != nil) {
			t.Errorf("it is the command %q, and an answer: %v", c.name, answers)
		}
		if w, err := parseWish(argument); err == nil && (w.Hunk < 0 || w.Attempt < 0 || (w.Yes && !strings.Contains(line, "--yes"))) {
			t.Errorf("it wishes %+v", w)
		}
	})
}
