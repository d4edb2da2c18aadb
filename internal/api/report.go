package api

import (
	"fmt"
	"strings"
)

// Report says in a few lines what came of an undo or a restore. They hold text from files' names.
func (g Generation) Report() []string {
	changed := "no file"
	if len(g.Files) > 0 {
		changed = Few(g.Files)
	}
	lines := []string{fmt.Sprintf("Generation %d (%s) changed %s.", g.Number, g.Title, changed)}
	if g.Number == 0 {
		lines[0] = fmt.Sprintf("Nothing to do: that %s of generation %d would change no file.", g.Kind, g.Target)
	}
	if len(g.Unsaved) > 0 {
		lines = append(lines, "Not yet saved in your editor: "+Few(g.Unsaved)+".")
	}
	for _, u := range g.Uncovered[:min(len(g.Uncovered), few)] {
		lines = append(lines, fmt.Sprintf("Left as it is, since it was not recorded: %s (%s).", u.Path, u.Reason))
	}
	for _, c := range g.Conflicts {
		line := fmt.Sprintf("Conflict in %s: %s.", c.Path, c.Reason)
		if c.Saved != "" {
			line += " The other side is in " + c.Saved
		}
		lines = append(lines, line)
	}
	return lines
}

const few = 10

// Few lists the first few names, and counts the rest.
func Few(names []string) string { return Some(names, len(names)) }

// Some is [Few] for the first names of a total, as an event has them.
func Some(names []string, total int) string {
	if names = names[:min(len(names), few)]; len(names) == total {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), total-len(names))
}
