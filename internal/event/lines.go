package event

import (
	"fmt"
	"strings"
)

// VerdictLine says what the check made of a turn that has completed. It is empty if no file changed.
func (e *Event) VerdictLine() string {
	switch {
	case e.State != Completed || (e.Verdict == Unchecked && e.Reason == ""):
		return ""
	case e.Verdict == Unchecked:
		return "Unchecked: " + strings.TrimSuffix(e.Reason, ".") + "."
	}
	return strings.TrimSpace("The check " + e.Verdict + " (" + e.Scope + "). " + e.Reason)
}

// UsageLine says what a step or a turn has spent, or nothing if its provider did not tell.
func (e *Event) UsageLine() string {
	u := e.Usage
	if u.Input == 0 && u.Output == 0 {
		return ""
	}
	line := fmt.Sprintf("Tokens: %d in (%d cached), %d out.", u.Input, u.Cached, u.Output)
	if u.Cost > 0 {
		line += fmt.Sprintf(" Cost: $%.4f.", u.Cost)
	}
	return line
}

// CompactedLine tells of a history.compacted event.
func (e *Event) CompactedLine() string {
	return fmt.Sprintf("Compacted the conversation to about %d tokens, since %s.", e.Filled, e.Reason)
}
