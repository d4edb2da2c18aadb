package session

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"vibed/agent"
	"vibed/agent/tools"
	"vibed/internal/event"
	"vibed/internal/printable"
	"vibed/policy"
)

// overviewNames is the most entries that an overview names, and so the most that are read for it.
const overviewNames = 60

// helpSmallModel is for a model on the user's own machine. docs/evaluation.md has what each help is for.
func (t *turn) helpSmallModel(loop *agent.Turn) {
	loop.Remind = t.setup.Mode != string(policy.Plan)
	for i, tool := range loop.Tools {
		if tool.Name == "read_file" {
			loop.Tools[i] = tools.WholePages(tool)
		}
	}
	t.showWorkspace()
}

// showWorkspace opens a session by saying what the workspace's top folder holds.
func (t *turn) showWorkspace() {
	if step, err := t.hub.Log.LastOf(t.session.id, event.StepStarted, t.hub.Log.Last()+1); err != nil || step.Seq > 0 {
		return
	}
	if names := topNames(t.hub.Root); len(names) > 0 {
		t.Record(event.Event{Type: event.ModelTold, Text: fmt.Sprintf("(The workspace holds: %s)", printable.Line(strings.Join(names, ", ")))})
	}
}

func topNames(root string) (names []string) {
	dir, err := os.Open(root)
	if err != nil {
		return nil
	}
	defer dir.Close()
	entries, _ := dir.ReadDir(overviewNames) // what could be read will do
	for _, entry := range entries {
		if name := entry.Name(); name[0] != '.' && entry.IsDir() {
			names = append(names, name+"/")
		} else if name[0] != '.' {
			names = append(names, name)
		}
	}
	if slices.Sort(names); len(entries) == overviewNames {
		names = append(names, "and more")
	}
	return names
}
