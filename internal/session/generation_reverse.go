package session

import (
	"context"
	"maps"
	"slices"

	"vibed/internal/api"
	"vibed/internal/backend"
	"vibed/internal/config"
	"vibed/internal/generation"
	"vibed/policy"
)

// Undo takes back a generation, one of its files or one hunk, and returns the generation that this makes.
func (h *Hub) Undo(ctx context.Context, view View, r api.Reversal) (api.Generation, error) {
	return h.reverse(ctx, view, r, h.generations.Undo)
}

// Restore brings the files to the state that a generation or one of its attempts left, and returns the
// generation that this makes.
func (h *Hub) Restore(ctx context.Context, view View, r api.Reversal) (api.Generation, error) {
	return h.reverse(ctx, view, r, func(sel api.Selection) (*generation.Plan, error) {
		if err := h.mayRestore(view, sel); err != nil {
			return nil, err
		}
		changers, err := h.changers()
		if err != nil {
			return nil, err
		}
		return h.generations.Restore(sel, changers)
	})
}

func (h *Hub) reverse(ctx context.Context, view View, r api.Reversal, plan func(api.Selection) (*generation.Plan, error)) (g api.Generation, err error) {
	if err := h.mayReverse(view); err != nil {
		return g, err
	}
	release, err := h.holdFiles()
	if err != nil {
		return g, err
	}
	defer release()
	if r.Number, err = h.number(r.Number); err != nil {
		return g, err
	}
	h.AwaitEditors(ctx)
	p, err := plan(r.Selection)
	if err == nil && h.generations.Unsettled() {
		h.settleBuffers(ctx)
		p, err = plan(r.Selection)
	}
	if err != nil {
		return g, err
	} else if p.Moved && !r.Yes {
		return g, api.Unconfirmed.Errorf("git's HEAD has moved since generation %d, so its changes may be committed, "+
			"or belong to another branch", r.Number)
	}
	record, err := p.Apply(ctx, h.Workspace.Files(view.ID), func() (generation.Start, error) {
		h.mu.Lock()
		defer h.mu.Unlock()
		if err := h.idle(); err != nil {
			return generation.Start{}, err
		}
		h.lastTurn++
		h.generations.lastReversal = h.lastTurn
		return generation.Start{Number: h.lastTurn, Session: h.current, Author: view.As(r.Author).Name}, nil
	})
	if record == nil {
		return g, err
	}
	if record.Number != 0 {
		_ = h.append(announcement(record)...) // a log that is broken stops the daemon
		h.Workspace.Touch()
		h.refreshPreview(record)
	}
	return record.Summary(), err
}

// holdFiles keeps turns from starting until release is called. It fails if there is one already.
func (h *Hub) holdFiles() (release func(), err error) {
	h.generations.changing.Lock()
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := h.idle(); err != nil {
		h.generations.changing.Unlock()
		return nil, err
	}
	return h.generations.changing.Unlock, nil
}

// idle is called with the mutex held.
func (h *Hub) idle() error {
	switch {
	case h.closed:
		return api.Stopping.Errorf("the daemon is stopping")
	case len(h.queue) > 0:
		return api.Busy.Errorf("turn %d is running; stop it or wait for its end", h.queue[0].number)
	}
	return nil
}

// Collect makes the store of generations smaller.
func (h *Hub) Collect(c api.Collection) (api.Collection, error) {
	release, err := h.holdFiles()
	if err != nil {
		return c, err
	}
	defer release()
	settings, err := config.Load(h.Root, h.Folders, config.Launch{}, config.Chosen{})
	if err != nil {
		return c, api.BadSettings.Errorf("%v", err)
	}
	h.generations.SetLimit(settings.StoreLimit)
	return h.collect(c.Limit)
}

func (h *Hub) collect(limit *int64) (api.Collection, error) {
	names, err := h.names()
	if err != nil {
		return api.Collection{}, err
	}
	return h.generations.Collect(limit, slices.Collect(maps.Keys(names)))
}

// mayReverse keeps an outside model from changing files in plan mode by way of the generations.
func (h *Hub) mayReverse(view View) error {
	if !view.ForModel {
		return nil
	}
	s, err := h.outsideSettings(view)
	if err != nil {
		return api.BadSettings.Errorf("%v", err)
	} else if policy.Mode(s.Mode) == policy.Plan {
		return api.Invalid.Errorf("in plan mode no file is changed; the person can run `vibed undo` or `vibed restore`")
	}
	return nil
}

// mayRestore leaves to the owner what another agent made and did not land. Nobody may have judged that, or
// the owner may have refused it, so landing it is as good as answering an approval.
func (h *Hub) mayRestore(view View, sel api.Selection) error {
	if !view.ForModel && !view.Guest {
		return nil
	}
	r, err := h.generations.Get(sel.Number)
	if err == nil && backend.Named(r.Model) && (sel.Attempt != 0 || r.Summary().Unlanded) {
		return api.Invalid.Errorf("that work of %s did not land, and only the owner can land it, with `vibed restore %d`", r.Model, sel.Number)
	}
	return err
}
