package session

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"vibed/internal/api"
	"vibed/internal/event"
	"vibed/internal/generation"
	"vibed/internal/printable"
	"vibed/policy"
)

const maxName = 80

// Generations lists every number, oldest first.
func (h *Hub) Generations(ctx context.Context) ([]api.Generation, error) {
	// Each source is read after those that it overrides, since a turn may end meanwhile.
	all, err := h.logged()
	if err != nil {
		return nil, err
	}
	if r := h.runningRecord(); r != nil {
		all[r.Number] = r.Summary()
	}
	stored, err := h.generations.List()
	if err == nil && h.generations.Unsettled() {
		h.settleBuffers(ctx)
		stored, err = h.generations.List()
	}
	if err != nil {
		return nil, err
	}
	for _, g := range stored {
		all[g.Number] = g
	}
	names, err := h.names()
	list := make([]api.Generation, 0, len(all))
	for _, number := range slices.Sorted(maps.Keys(all)) {
		g := all[number]
		g.Name = names[number]
		list = append(list, g)
	}
	return list, err
}

// logged returns what the log knows of each number, which is all there is of a turn that did not start.
func (h *Hub) logged() (map[int]api.Generation, error) {
	all := map[int]api.Generation{}
	kinds := map[event.Type]string{event.TurnQueued: api.KindTurn, event.GenerationUndone: api.KindUndo, event.GenerationRestored: api.KindRestore}
	for _, kind := range append([]event.Type{event.TurnQueued, event.TurnStarted, event.GenerationRecorded, event.TurnEnded}, reversals...) {
		events, err := h.Log.All(kind)
		if err != nil {
			return nil, err
		}
		for _, e := range events {
			g := all[e.Turn]
			if kinds[kind] != "" {
				g = api.Generation{
					Number: e.Turn, Kind: kinds[kind], Target: e.Target, Title: e.Summary, Author: cmp.Or(e.Author, e.By),
					Session: e.Session, Time: e.Time, State: event.Completed, Verdict: event.Unchecked, Files: []string{},
				}
			}
			switch kind {
			case event.TurnQueued:
				g.State = api.Queued
			case event.TurnStarted:
				g.State, g.Model = api.Running, e.Model
			case event.TurnEnded:
				g.State, g.Verdict = e.State, e.Verdict
			default:
				g.Files, g.Pruned = append(g.Files, e.Files...), e.Total > 0
			}
			if g.Number != 0 {
				all[e.Turn] = g
			}
		}
	}
	return all, nil
}

func (h *Hub) runningRecord() *generation.Record {
	var recorder *generation.Recorder
	h.mu.Lock()
	if len(h.queue) > 0 {
		recorder = h.queue[0].recorder
	}
	h.mu.Unlock()
	if recorder == nil {
		return nil
	}
	return recorder.Record()
}

func (h *Hub) names() (map[int]string, error) {
	events, err := h.Log.All(event.GenerationNamed)
	names := map[int]string{}
	for _, e := range events {
		if names[e.Turn] = e.Name; e.Name == "" {
			delete(names, e.Turn)
		}
	}
	return names, err
}

// changers returns the numbers of the generations that changed files, as the log has them.
func (h *Hub) changers() (numbers []int, err error) {
	for _, kind := range append([]event.Type{event.GenerationRecorded}, reversals...) {
		events, err := h.Log.All(kind)
		if err != nil {
			return nil, err
		}
		for _, e := range events {
			if e.Total > 0 {
				numbers = append(numbers, e.Turn)
			}
		}
	}
	return numbers, nil
}

// number checks a generation's number, or for 0 finds the latest that changed files.
func (h *Hub) number(number int) (int, error) {
	h.mu.Lock()
	last := h.lastTurn
	h.mu.Unlock()
	switch {
	case number < 0 || number > last:
		return 0, api.NotFound.Errorf("there is no generation %d", number)
	case number > 0:
		return number, nil
	}
	// The log is asked too, so that a record that is gone is an error and not a reason to take an older one.
	changers, err := h.changers()
	if err != nil {
		return 0, err
	}
	if number, err = h.generations.Latest(); len(changers) > 0 && slices.Max(changers) > number {
		return slices.Max(changers), nil
	}
	return number, err
}

// showing describes the generation that a message refers to. One that has no record has only its number.
func (h *Hub) showing(number int) (*event.Showing, error) {
	if number == 0 {
		return nil, nil
	}
	if _, err := h.number(number); err != nil {
		return nil, err
	}
	shown := &event.Showing{Number: number}
	if r, err := h.generations.Get(number); err == nil {
		g := r.Summary()
		shown.Title, shown.Files, shown.Total = g.Title, g.Files[:min(len(g.Files), noticeFiles)], len(g.Files)
	}
	return shown, nil
}

// Generation returns one generation with its diffs. That of a running turn is what is known so far.
func (h *Hub) Generation(_ context.Context, view View, sel api.Selection) (d api.Details, err error) {
	if sel.Number, err = h.number(sel.Number); err != nil {
		return d, err
	}
	r := h.runningRecord()
	if stored, err := h.generations.Get(sel.Number); err == nil {
		r = stored
	} else if r == nil || r.Number != sel.Number {
		logged, _ := h.logged()
		if g, ok := logged[sel.Number]; ok && len(g.Files) == 0 && api.NotFound.In(err) {
			return api.Details{Generation: g, Diffs: []api.Diff{}}, nil
		}
		return d, err
	}
	if d, err = h.generations.Details(r, sel); err != nil {
		return d, err
	}
	hidden := h.hidden(view)
	for n, diff := range d.Diffs {
		if (view.Guest || view.ForModel) && policy.Secret(diff.Path) {
			d.Diffs[n].Hunks, d.Diffs[n].Omitted, d.Diffs[n].Withheld = []api.Hunk{}, false, true
		}
		for i := range diff.Hunks {
			diff.Hunks[i].Text = hidden.scrub(diff.Hunks[i].Text)
		}
	}
	names, err := h.names()
	d.Name = names[d.Number]
	return d, err
}

// hidden returns the keys that a file may hold and a view must not get.
func (h *Hub) hidden(view View) secrets {
	h.mu.Lock()
	defer h.mu.Unlock()
	return findSecrets(view.Launch.Env, slices.Concat(h.Tokens, h.generations.secrets))
}

// Name gives a generation a name, which also keeps its files from being dropped.
func (h *Hub) Name(view View, n api.Naming) (api.Naming, error) {
	number, err := h.number(n.Number)
	if err == nil {
		n.Name, err = checkName(n.Name)
	}
	if err != nil {
		return api.Naming{}, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	e := naming(n.Name, view.As(n.Author).Name)
	e.Session, e.Turn = h.current, number
	return api.Naming{Number: number, Name: n.Name}, h.append(e)
}

func checkName(name string) (string, error) {
	if name = printable.Prose(strings.TrimSpace(name)); utf8.RuneCountInString(name) > maxName {
		return "", api.Invalid.Errorf("a generation's name can have %d characters at most", maxName)
	}
	if _, err := strconv.Atoi(name); err == nil {
		return "", api.Invalid.Errorf("a generation's name cannot be a number, since %s would mean another generation", name)
	}
	return name, nil
}

func naming(name, by string) event.Event {
	return event.Event{Type: event.GenerationNamed, By: by, Generation: event.Generation{Name: name}}
}

// Versions returns a file as it was before and after a generation that has ended.
func (h *Hub) Versions(_ context.Context, view View, of api.FileOf) (api.Versions, error) {
	if (view.Guest || view.ForModel) && policy.Secret(of.File) {
		return api.Versions{}, api.Invalid.Errorf("only the owner can read %s", of.File)
	}
	record, err := h.generations.Get(of.Generation)
	if err != nil {
		return api.Versions{}, err
	}
	v, err := h.generations.Versions(record, of.File)
	hidden := h.hidden(view)
	return api.Versions{Before: hidden.scrub(v.Before), After: hidden.scrub(v.After)}, err
}
