package generation

import (
	"testing"

	"vibed/internal/api"
	"vibed/internal/event"
	"vibed/internal/workspace"
)

const lines = "1\n2\n3\n4\n5\n6\n7\n"

// announce is an edit as far as the daemon got, had it died just before the write.
func (t turn) announce(name, text string) turn {
	before, err := t.files.Look(ctx, name)
	must(t.t, err)
	disk, err := t.files.OnDisk(name)
	must(t.t, err)
	after := workspace.Content{Mode: workspace.NewFile, Data: []byte(text), Unsaved: t.buffer(name) != nil}
	_, err = t.Replacing(workspace.Replacement{Path: t.path(name), Before: before, After: after, Disk: disk})
	must(t.t, err)
	return t
}

// crashDuring is a command that the daemon does not see the end of.
func (t turn) crashDuring(command func()) {
	_, err := t.Command(ctx)
	must(t.t, err)
	command()
	t.commands.stopPulse()
	t.commands.scanner.Close()
	t.crash()
}

func (t turn) crash() {
	t.stopObserve()
	t.closeJournal()
	t.restart(DefaultLimit)
}

func (w *world) summary(number int) api.Generation {
	record, err := w.store.Get(number)
	must(w.t, err)
	return record.Summary()
}

func TestAWriteThatWasCutOffIsUndoneOnlyIfItWasMade(t *testing.T) {
	first, second := "first"+lines[1:], "second"+lines[1:]
	for name, c := range map[string]struct {
		inEditor   bool
		left, want string
	}{
		"not made":                {false, first, lines},
		"made":                    {false, second, lines},
		"not made, and then mine": {false, first + "mine\n", lines + "mine\n"},
		"made, and then mine":     {false, second + "mine\n", lines + "mine\n"},
		"not made in an editor":   {true, first, lines},
		"made in an editor":       {true, second, lines},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, files{"a": lines})
			if c.inEditor {
				w.open("a")
			}
			turn := w.begin().edit("a", first).announce("a", second)
			if c.inEditor {
				w.buffer("a").Text = c.left
			} else {
				w.write("a", c.left)
			}
			turn.crash()
			if g := w.undo(1); len(g.Conflicts) > 0 {
				t.Errorf("conflicts: %v", g.Conflicts)
			}
			w.want("a", c.want)
		})
	}
}

func TestAFileThatWasNeverMadeIsNotListed(t *testing.T) {
	w := newWorld(t, files{"a": lines})
	start := w.disk()
	turn := w.begin().edit("a", "new\n").announce("new/deep/b", "bee\n")
	w.shell("mkdir -m 700 new")
	turn.crash()
	wantList(t, "files", w.summary(1).Files, "a")
	w.undo(1)
	w.wantDisk(start)
}

func TestASaveDuringTheLastCommandStaysTheUsers(t *testing.T) {
	w := newWorld(t, files{"a": lines, "b": "bee\n"})
	w.open("a")
	w.begin().crashDuring(func() {
		w.buffer("a").Text += "mine\n"
		w.save("a")
		w.shell("sed -i s/1/one/ a; rm b")
	})
	w.close("a")
	w.undo(1)
	w.want("a", lines+"mine\n")
	w.want("b", "bee\n")
}

func TestWhatTheLastCommandMovedOutOfHidingIsNotDeleted(t *testing.T) {
	w := newWorld(t, files{".gitignore": "hidden\n", "hidden": "the only copy\n"})
	w.shell("touch -t 200001010000 hidden")
	w.begin().crashDuring(func() { w.shell("mv hidden shown; echo new >b") })
	wantList(t, "files", w.summary(1).Files, "b")
	w.undo(1)
	w.want("shown", "the only copy\n")
}

// Release 0.1 journalled a landing's writes without saying which of them were made.
func TestALandingThatTheFirstReleaseBeganIsFinishedByARestore(t *testing.T) {
	w := newWorld(t, files{"a": "old\n", "b": "old\n"})
	turn := w.begin().edit("a", "new\n").edit("b", "new\n")
	draft, err := turn.End(Outcome{State: event.Completed})
	must(t, err)
	draft.Draft, draft.Unlanded, draft.Changes = true, draft.Changes, nil
	must(t, w.store.save(draft))
	landing := w.store.newRecorder(Record{Start: Start{Number: 1}}, turn.files)
	must(t, landing.note(entry{Changes: draft.Unlanded}))
	landing.closeJournal()
	w.write("b", "old\n")
	w.restart(DefaultLimit)
	w.restore(1, 0)
	w.want("a", "new\n")
	w.want("b", "new\n")
}
