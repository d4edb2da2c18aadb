package generation

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"vibed/internal/api"
	"vibed/internal/event"
	"vibed/internal/generation/objects"
	"vibed/internal/workspace"
)

// A Plan is an undo, a restore or a landing that has touched nothing yet.
type Plan struct {
	// Moved is set if HEAD has moved since one of the generations, in which case the user should be asked.
	Moved bool

	store     *Store
	head      string
	kind      string
	target    int
	title     string
	steps     map[string][]step // by path, in order
	uncovered []event.Uncovered
	pruned    error // why a blob may be missing
}

// A step merges the way from one version to another into whatever is there.
type step struct {
	from, to version
	loose    bool // it went through an editor, which may have changed the line endings
	need     need
}

// A need says how much a step matters.
type need int

const (
	required  need = iota
	ifPresent      // it takes back what is probably not there, so a conflict means nothing
	ifMissing      // it is probably there, with the user's changes on top, and must not be made twice
)

func (s *Store) newPlan(kind string, target int) *Plan {
	return &Plan{
		store: s, head: head(s.root), kind: kind, target: target, title: fmt.Sprintf("%s %d", kind, target),
		steps: map[string][]step{},
	}
}

// add joins steps that follow each other, so that a change and its undo cancel out and conflict with nothing.
func (p *Plan) add(path string, next step) {
	steps := p.steps[path]
	if n := len(steps) - 1; n >= 0 && steps[n].to == next.from && steps[n].need == required && next.need == required {
		next.from, next.loose, steps = steps[n].from, next.loose || steps[n].loose, steps[:n]
	}
	if next.from != next.to {
		steps = append(steps, next)
	}
	p.steps[path] = steps
}

// uses accepts a generation whose files were dropped, since its steps may cancel out.
func (p *Plan) uses(r *Record, changes []Change) {
	if len(changes) > 0 {
		p.Moved, p.pruned = p.Moved || r.Head != p.head, cmp.Or(p.pruned, r.whole())
	}
}

func (r *Record) whole() error {
	if r.Pruned {
		return api.NotFound.Errorf("the files of generation %d were dropped from the store to make room", r.Number)
	}
	return nil
}

func (p *Plan) backwards(r *Record, changes []Change) {
	for _, c := range slices.Backward(changes) {
		next := step{from: c.After, to: c.Before, loose: c.Buffer != ""}
		if c.Buffer == lost || c.Unsure {
			next.need = ifPresent
		}
		p.add(c.Path, next)
	}
	p.uses(r, changes)
}

func (p *Plan) forwards(r *Record, changes []Change) {
	for _, c := range changes {
		p.add(c.Path, step{from: c.Before, to: c.After, loose: c.Buffer != ""})
	}
	p.uses(r, changes)
}

// Undo plans to apply a generation, one of its files or one hunk backwards.
func (s *Store) Undo(sel api.Selection) (*Plan, error) {
	r, err := s.Get(sel.Number)
	switch {
	case err != nil:
		return nil, err
	case sel.Attempt != 0:
		return nil, api.Invalid.Errorf("an attempt can be shown and restored, but not undone")
	case len(r.Changes) == 0 && len(r.Unlanded) > 0:
		return nil, api.Invalid.Errorf("generation %d is a draft that did not land, so there is nothing to undo", r.Number)
	}
	changes, err := r.selected(r.Changes, sel)
	if err == nil && sel.Hunk != 0 {
		changes, err = s.hunkAsChange(changes, sel.Hunk)
	}
	if err != nil {
		return nil, err
	}
	p := s.newPlan(api.KindUndo, r.Number)
	switch {
	case sel.Hunk != 0:
		p.title += fmt.Sprintf(", hunk %d of %s", sel.Hunk, changes[0].Path)
	case sel.File != "":
		p.title += ", " + sel.File
	default:
		p.uncovered = r.Uncovered
	}
	p.backwards(r, changes)
	return p, nil
}

// selected narrows changes to a selection's file or folder.
func (r *Record) selected(changes []Change, sel api.Selection) ([]Change, error) {
	if file := filepath.Clean(sel.File); file != "." {
		changes = slices.DeleteFunc(slices.Clone(changes), func(c Change) bool {
			return c.Path != file && !strings.HasPrefix(c.Path, file+"/")
		})
		if len(changes) == 0 {
			return nil, api.NotFound.Errorf("generation %d did not change %s", r.Number, sel.File)
		}
	}
	if files := paths(changes, all); sel.Hunk != 0 && len(files) != 1 {
		return nil, api.Invalid.Errorf("a hunk belongs to one file, and that is %d of them; name one", len(files))
	}
	return changes, r.whole()
}

func (r *Record) attempt(n int) ([]Change, error) {
	if n < 1 || n > len(r.Attempts) {
		return nil, api.NotFound.Errorf("generation %d has no attempt %d; the check rejected %d", r.Number, n, len(r.Attempts))
	}
	return r.Attempts[n-1].Changes, nil
}

// Restore plans to undo all that came after a generation, and to apply it or one of its attempts. It
// is given the later numbers that are known to have changed files, so that a missing record is an error.
func (s *Store) Restore(sel api.Selection, known []int) (*Plan, error) {
	if sel.File != "" || sel.Hunk != 0 {
		return nil, api.Invalid.Errorf("a restore takes a whole generation; undo takes a file or a hunk")
	}
	r, err := s.Get(sel.Number)
	if err != nil {
		return nil, err
	}
	numbers, err := s.numbers(records)
	if err != nil {
		return nil, err
	}
	p := s.newPlan(api.KindRestore, r.Number)
	for _, number := range slices.Backward(slices.Compact(slices.Sorted(slices.Values(append(numbers, known...))))) {
		if number <= r.Number {
			break
		}
		later, err := s.Get(number)
		if err != nil {
			return nil, err
		}
		p.backwards(later, later.Changes)
		if later.Kind == api.KindTurn && !later.Draft {
			p.uncovered = append(p.uncovered, later.Uncovered...)
		}
	}
	return p, p.arrive(r, sel.Attempt)
}

func (p *Plan) arrive(r *Record, attempt int) (err error) {
	wanted := r.Unlanded
	if attempt != 0 {
		p.title += fmt.Sprintf(", attempt %d", attempt)
		if wanted, err = r.attempt(attempt); err != nil {
			return err
		}
	}
	if attempt != 0 || len(wanted) > 0 {
		p.backwards(r, r.Changes)
		p.forwards(r, wanted)
		return nil
	}
	if r.Pruned {
		return nil
	}
	for _, c := range r.Changes {
		next := step{from: c.Before, to: c.After, loose: c.Buffer != "", need: ifMissing}
		if c.Buffer == lost {
			next.need = required
		}
		p.add(c.Path, next)
	}
	p.uses(r, r.Changes)
	return nil
}

// blobs returns those that the plan needs.
func (p *Plan) blobs() (ids []objects.ID) {
	for _, steps := range p.steps {
		for _, s := range steps {
			ids = appendBlobs(ids, s.from, s.to)
		}
	}
	return ids
}

// ordered puts removals first, from the leaves up, and then the rest, from the root down, so that a file
// and a folder can trade places.
func ordered(results map[string]result) []string {
	var removals, rest []string
	for path, r := range results {
		if r.mode == 0 || (r.wasFolder && r.mode.Kind() != workspace.Folder) {
			removals = append(removals, path)
		} else {
			rest = append(rest, path)
		}
	}
	slices.Sort(removals)
	slices.Reverse(removals)
	slices.Sort(rest)
	return append(removals, rest...)
}
