package crash_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"vibed/internal/api"
	"vibed/internal/client"
	"vibed/internal/event"
	. "vibed/internal/vibetest"
)

// A tree is the workspace by path, without what the user wrote along the way.
type tree map[string]node

type node struct {
	mode    fs.FileMode
	content string
}

// usersLine is what the user adds after the crash, to a file that the turn has edited.
const usersLine = "my own last line\n"

func look(env *Env) tree {
	all := tree{}
	_ = filepath.WalkDir(env.Root, func(path string, entry fs.DirEntry, err error) error {
		name, _ := filepath.Rel(env.Root, path)
		if name == ".git" || name == "mine" {
			return fs.SkipDir
		}
		if info, err := os.Lstat(path); err == nil {
			content, _ := os.Readlink(path)
			if info.Mode().IsRegular() {
				data, _ := os.ReadFile(path)
				data = bytes.TrimSuffix(data, []byte(usersLine))
				content = fmt.Sprintf("%.40q, %d bytes, sum %x", data[:min(len(data), 40)], len(data), crc32.ChecksumIEEE(data))
			}
			all[name] = node{info.Mode(), content}
		}
		return nil
	})
	return all
}

func (r *run) wantTree(when string, want tree) {
	got := look(r.env)
	for _, name := range namesIn(got, want) {
		if got[name] != want[name] {
			r.t.Errorf("%s, %s is %v, want %v", when, name, got[name], want[name])
		}
	}
}

func namesIn(trees ...tree) (names []string) {
	for _, t := range trees {
		names = slices.AppendSeq(names, maps.Keys(t))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// wantWhole wants each path to be as it is between two scenes, as far as same compares them.
func (r *run) wantWhole(when string, same func(name string, got, legal node) bool) {
	now, legal := look(r.env), slices.Collect(maps.Values(r.rehearsal.after))
	for _, name := range namesIn(append(legal, now)...) {
		if !strings.HasPrefix(name, "made/") && !slices.ContainsFunc(legal, func(t tree) bool { return same(name, now[name], t[name]) }) {
			r.t.Errorf("%s, %s is half written: %v", when, name, now[name])
		}
	}
}

// recover brings the next daemon up, and reports whether another was killed on the way.
func (r *run) recover() (killedAgain bool) {
	killed := time.Now()
	// A temporary file and a write in place need the next daemon, and so does a path that is changing its kind.
	r.wantWhole("right after the kill", func(name string, got, legal node) bool {
		return got.content == legal.content || name == "linked.txt" || strings.Contains(name, ".vibed-write-") ||
			(strings.HasPrefix(name, "becomes-f") && got == node{})
	})
	if r.moment.late {
		r.daemon.wantNoProcess()
		Until(r.t, "the crash to be past", func() bool { return time.Since(killed) > 300*time.Millisecond })
		<-time.After(20 * time.Millisecond) // for the files' clock to move on
		r.userWorks()
	}
	if r.moment.again > 0 {
		d, effects := newDaemon(r.env), 0
		d.trace(func(effect, path string) {
			if effects++; effects == r.moment.again {
				r.t.Logf("and again at: %s %s", effect, path)
				d.kill()
			}
		})
		d.start()
		killedAgain = d.doomed.Load()
		d.end()
		d.wantNoProcess()
	}
	r.env.Setenv("VIBED_CHECK", "none")
	r.env.Configure("")
	r.view, r.ctx = r.env.Attach("next").Client, r.env.Context()
	if !r.moment.late {
		r.daemon.wantNoProcess()
		r.userWorks()
	}
	return killedAgain
}

func (r *run) userWorks() {
	r.env.Write("a.txt", r.env.Read("a.txt")+usersLine)
	r.env.Write("mine/after.txt", "mine\n")
	r.own["mine/after.txt"] = "mine\n"
}

func (r *run) verify() {
	log := r.log()
	defer func() {
		for _, e := range log[max(len(log)-14, 0):] {
			if r.t.Failed() {
				r.t.Logf("%.300s", e.JSON)
			}
		}
	}()
	r.wantNothingLost(log)
	r.wantAllClosed(log)
	r.wantWhole("after the recovery", func(_ string, got, legal node) bool { return got == legal })
	r.wantAllAnnounced(log)
	r.wantToFinish()
	r.wantToGoOn(log)
	r.wantAllUndone()
	r.wantNoLitter()
}

func (r *run) log() (log []client.Event) {
	state, err := r.view.State(r.ctx)
	Must(r.t, err)
	if len(state.Turns)+len(state.Approvals) > 0 {
		r.t.Errorf("still going on: %+v", state)
	}
	for int64(len(log)) < state.Cursor {
		events, err := r.view.Events(r.ctx, int64(len(log)))
		Must(r.t, err)
		log = append(log, events...)
	}
	return log
}

func (r *run) wantNothingLost(log []client.Event) {
	for view, seen := range map[string][]client.Event{"socket": r.socket, "stream": r.stream} {
		for i, e := range seen {
			if i >= len(log) || !sameJSON(e.JSON, log[i].JSON) {
				r.t.Errorf("the log has lost what the %s's view saw: %.300s", view, e.JSON)
			}
		}
	}
	for text, receipt := range r.receipts {
		if !slices.ContainsFunc(log, func(e client.Event) bool { return e.Text == text && e.Turn == receipt.Turn }) {
			r.t.Errorf("the log has lost %q, which was accepted", text)
		}
	}
}

// sameJSON allows for the socket's escaping of < and >.
func sameJSON(a, b []byte) bool {
	var x, y any
	return json.Unmarshal(a, &x) == nil && json.Unmarshal(b, &y) == nil && reflect.DeepEqual(x, y)
}

// wantAllClosed wants all that began to have ended exactly once, within its turn.
func (r *run) wantAllClosed(log []client.Event) {
	for begin, end := range map[event.Type]event.Type{
		event.TurnQueued: event.TurnEnded, event.ToolCalled: event.ToolFinished,
		event.ApprovalOpened: event.ApprovalSettled, event.CheckStarted: event.CheckFinished,
	} {
		open := map[string]int{}
		for _, e := range ofType(log, begin, end) {
			if key := fmt.Sprint(e.Turn, " ", e.Call, " ", e.Approval); e.Type == begin {
				open[key]++
			} else {
				open[key]--
			}
		}
		if maps.DeleteFunc(open, func(_ string, n int) bool { return n == 0 }); len(open) > 0 {
			r.t.Errorf("%s and %s do not pair up: %v", begin, end, open)
		}
	}
	ended := map[int]bool{}
	for _, e := range log {
		if ended[e.Turn] {
			r.t.Errorf("after its turn's end: %.300s", e.JSON)
		}
		ended[e.Turn] = e.Type == event.TurnEnded
	}
}

func (r *run) generations() []api.Generation {
	all, err := r.view.Generations(r.ctx)
	Must(r.t, err)
	return slices.DeleteFunc(all, func(g api.Generation) bool { return len(g.Files) == 0 })
}

// wantAllAnnounced wants the views, and so the model, to hear once of each generation that changed files.
func (r *run) wantAllAnnounced(log []client.Event) {
	for _, g := range r.generations() {
		told := slices.DeleteFunc(ofType(log, event.GenerationRecorded, event.GenerationUndone, event.GenerationRestored),
			func(e client.Event) bool { return e.Turn != g.Number })
		if len(told) != 1 || !slices.Equal(told[0].Files, g.Files) {
			r.t.Errorf("generation %d changed %v, and has %d events", g.Number, g.Files, len(told))
		}
		if g.Unlanded && !slices.ContainsFunc(log, func(e client.Event) bool { return e.Type == event.TurnEnded && e.Turn == g.Number && e.Unlanded }) {
			r.t.Errorf("the end of turn %d does not say that its draft is kept", g.Number)
		}
	}
}

// wantToFinish wants an undo, a restore or a landing that was cut off to be finished by asking again.
func (r *run) wantToFinish() {
	if scene := r.killedIn; slices.Contains([]string{"undo", "restore", "landing"}, scene) && r.moment.finish {
		g, err := r.reversal(scene)(r.ctx, api.Reversal{Selection: api.Selection{Number: 1}})
		if Must(r.t, err); len(g.Conflicts) > 0 {
			r.t.Errorf("finishing the %s: %v", scene, g.Conflicts)
		}
		r.wantTree("after finishing the "+scene, r.rehearsal.after[scene])
	}
}

// wantToGoOn leaves it to the scripted model to refuse a history as a strict provider would.
func (r *run) wantToGoOn(log []client.Event) {
	view := r.env.Attach("next")
	view.WantEnd(view.Say(goOn), event.Completed)
	r.env.WantFile("next.txt", "on\n")
	for text, receipt := range r.receipts {
		started := slices.ContainsFunc(ofType(log, event.TurnStarted), func(e client.Event) bool { return e.Turn == receipt.Turn })
		if started {
			Contains(r.t, r.env.Heard().Text(), text)
		}
	}
}

// wantAllUndone takes back every generation, the latest first.
func (r *run) wantAllUndone() {
	for _, g := range slices.Backward(r.generations()) {
		undo, err := r.view.Undo(r.ctx, api.Reversal{Selection: api.Selection{Number: g.Number}})
		if g.Unlanded && api.Invalid.In(err) {
			continue // none of it has landed
		}
		if Must(r.t, err); len(undo.Conflicts) > 0 {
			r.t.Errorf("undo %d: %v", g.Number, undo.Conflicts)
		}
		for _, name := range g.Files {
			// Once the user has changed a file, nobody can tell whether a write to it that was cut off was made.
			if !g.Unlanded && !slices.Contains(undo.Files, name) && (name != "a.txt" || !r.moment.late) {
				r.t.Errorf("generation %d lists %s, which it did not change", g.Number, name)
			}
		}
	}
	r.wantTree("after undoing all", r.start)
	Contains(r.t, r.env.Read("a.txt"), usersLine)
	for name, text := range r.own {
		r.env.WantFile(name, text)
	}
}

// wantNoLitter looks for what would take as much room as the project.
func (r *run) wantNoLitter() {
	state := r.env.Folders().Workspace
	for _, pattern := range []string{state + "/generations.git/objects/pack/tmp_pack*", state + "/before", r.env.Home + "/../tmp/vibed-*/*"} {
		if left, _ := filepath.Glob(filepath.Clean(pattern)); len(left) > 0 {
			r.t.Errorf("left behind: %v", left)
		}
	}
}
