package generation

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"vibed/internal/api"
	"vibed/internal/event"
	"vibed/internal/workspace"
)

// failer is what the tests of package testing and of rapid share.
type failer interface {
	Helper()
	Fatalf(string, ...any)
	Errorf(string, ...any)
	Cleanup(func())
}

// A world is a workspace outside git, its store and one editor.
type world struct {
	t           failer
	root, state string
	env         []string
	workspace   *workspace.Workspace
	store       *Store
	editor      *editor
	last        int
}

type files = map[string]string

var ctx = context.Background()

func newWorld(t failer, content files) *world {
	top, err := os.MkdirTemp("", "generation")
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(top) })
	top, err = filepath.EvalSymlinks(top)
	must(t, err)
	w := &world{t: t, root: filepath.Join(top, "work"), state: filepath.Join(top, "state"), editor: &editor{buffers: map[string]*workspace.Buffer{}}}
	w.env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + top, "GIT_CONFIG_NOSYSTEM=1"}
	must(t, os.Mkdir(w.root, 0o755))
	for name, text := range content {
		w.write(name, text)
	}
	w.workspace = workspace.New(w.root, filepath.Join(w.state, "journal"))
	w.workspace.Attach("editor", w.editor)
	w.store = Open(w.root, w.state, DefaultLimit)
	t.Cleanup(func() { w.store.Close() })
	return w
}

func must(t failer, err error) {
	if t.Helper(); err != nil {
		t.Fatalf("%v", err)
	}
}

func (w *world) restart(limit int64) {
	w.store.Close()
	w.store = Open(w.root, w.state, limit)
	_, err := w.store.Recover(workspace.New(w.root, filepath.Join(w.state, "journal")).Files(""), func() time.Time { return time.Time{} })
	must(w.t, err)
}

func (w *world) path(name string) string { return filepath.Join(w.root, name) }

func (w *world) write(name, text string) {
	must(w.t, os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
	must(w.t, os.WriteFile(w.path(name), []byte(text), 0o644))
}

func (w *world) shell(script string) string {
	w.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = w.root, w.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

// seen returns a file as the user sees it.
func (w *world) seen(name string) string {
	content, err := w.workspace.Files("").Look(ctx, name)
	must(w.t, err)
	return string(content.Data)
}

func (w *world) want(name, text string) {
	if w.t.Helper(); w.seen(name) != text {
		w.t.Errorf("%s holds %q, want %q", name, w.seen(name), text)
	}
}

// disk describes every path but .git.
func (w *world) disk() files {
	all := files{}
	must(w.t, filepath.WalkDir(w.root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() == ".git" {
			return fs.SkipDir
		}
		info, err := entry.Info()
		target, _ := os.Readlink(path)
		var data []byte
		if entry.Type().IsRegular() {
			data, _ = os.ReadFile(path)
		}
		all[path[len(w.root):]] = fmt.Sprint(info.Mode(), " ", target, string(data))
		return err
	}))
	return all
}

func (w *world) wantDisk(want files) {
	if w.t.Helper(); !maps.Equal(w.disk(), want) {
		w.t.Fatalf("the disk holds\n%.2000q, want\n%.2000q", w.disk(), want)
	}
}

// A turn is the agent at work.
type turn struct {
	*world
	*Recorder
	files *workspace.Files
}

func (w *world) begin() turn {
	w.last++
	files := w.workspace.Files("editor")
	return turn{w, w.store.Begin(Start{Number: w.last}, files, w.env, nil), files}
}

func (t turn) edit(name, text string) turn {
	must(t.t, t.files.Update(ctx, t.path(name), func(string, bool) (string, error) { return text, nil }))
	return t
}

func (t turn) during(command func()) turn {
	done, err := t.Command(ctx)
	must(t.t, err)
	defer done()
	command()
	return t
}

func (t turn) run(script string) turn { return t.during(func() { t.shell(script) }) }

func (t turn) end() api.Generation {
	record, err := t.End(Outcome{State: event.Completed})
	must(t.t, err)
	return record.Summary()
}

func (w *world) apply(p *Plan, err error) (api.Generation, error) {
	if err != nil {
		return api.Generation{}, err
	}
	record, err := p.Apply(ctx, w.workspace.Files(""), func() (Start, error) {
		w.last++
		return Start{Number: w.last}, nil
	})
	return record.Summary(), err
}

func (w *world) undo(number int) api.Generation {
	w.t.Helper()
	g, err := w.apply(w.store.Undo(api.Selection{Number: number}))
	must(w.t, err)
	return g
}

func (w *world) restore(number, attempt int) api.Generation {
	w.t.Helper()
	g, err := w.apply(w.store.Restore(api.Selection{Number: number, Attempt: attempt}, nil))
	must(w.t, err)
	return g
}

func wantList(t testing.TB, what string, got []string, want ...string) {
	if t.Helper(); !slices.Equal(got, want) {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func uncovered(g api.Generation) (all []string) {
	for _, u := range g.Uncovered {
		all = append(all, u.Path+": "+u.Reason)
	}
	return all
}

// An editor holds buffers, and like Helix neither saves nor reloads them by itself.
type editor struct {
	mu      sync.Mutex
	buffers map[string]*workspace.Buffer
}

func (e *editor) Buffer(_ context.Context, path string) (*workspace.Buffer, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if b := e.buffers[path]; b != nil {
		return new(*b), nil
	}
	return nil, nil
}

func (e *editor) Unsaved(context.Context) ([]string, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Collect(maps.Keys(e.buffers)), nil
}

func (e *editor) Replace(_ context.Context, edit workspace.Edit) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	b := e.buffers[edit.Path]
	if b.Text = edit.Text; edit.Base != nil {
		b.Base = *edit.Base
	}
	return nil
}

func (w *world) buffer(name string) *workspace.Buffer { return w.editor.buffers[w.path(name)] }

func (w *world) open(name string) {
	data, _ := os.ReadFile(w.path(name))
	w.editor.buffers[w.path(name)] = &workspace.Buffer{Text: string(data), Base: string(data)}
}

func (w *world) close(name string) { delete(w.editor.buffers, w.path(name)) }

func (w *world) save(name string) {
	b := w.buffer(name)
	w.write(name, b.Text)
	b.Base = b.Text
	w.workspace.Saved(w.path(name))
}
