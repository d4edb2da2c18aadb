package session

import (
	"context"
	"log"
	"sync"

	"vibed/internal/event"
	"vibed/internal/generation"
)

// generations is the hub's part in recording and going back.
type generations struct {
	*generation.Store
	// changing is held by an undo, a restore or a collection. A turn passes through it before it starts.
	changing     sync.Mutex
	lastReversal int     // the number of the latest undo or restore; the hub's mutex guards it
	secrets      secrets // of the turns so far, under the same mutex
	stop         context.CancelFunc
	watching     sync.WaitGroup
}

// openGenerations also ends what a crash left open.
func (h *Hub) openGenerations() error {
	g := &h.generations
	g.Store = generation.Open(h.Root, h.Folders.Workspace, generation.DefaultLimit)
	for _, kind := range reversals {
		e, err := h.Log.Latest(kind)
		if err != nil {
			return err
		}
		g.lastReversal = max(g.lastReversal, e.Turn)
	}
	h.lastTurn = max(h.lastTurn, g.lastReversal)
	if err := h.recover(); err != nil {
		return err
	}
	var ctx context.Context
	ctx, g.stop = context.WithCancel(context.Background())
	g.watching.Go(func() { h.watchBuffers(ctx) })
	return nil
}

var reversals = []event.Type{event.GenerationUndone, event.GenerationRestored}

func (h *Hub) closeGenerations() {
	h.generations.stop()
	h.generations.watching.Wait()
	h.generations.changing.Lock()
	defer h.generations.changing.Unlock()
	h.generations.Close()
}

func (h *Hub) watchBuffers(ctx context.Context) {
	for ctx.Err() == nil {
		touched := h.Workspace.Touched()
		h.settleBuffers(ctx)
		select {
		case <-touched:
		case <-ctx.Done():
		}
	}
}

// settleBuffers marks the generations whose edits were closed without saving.
func (h *Hub) settleBuffers(ctx context.Context) {
	if !h.generations.Unsettled() {
		return
	}
	h.AwaitEditors(ctx)
	h.mu.Lock()
	closed := h.closed
	h.mu.Unlock()
	if closed {
		return // the editors that leave now keep their buffers
	}
	marked, err := h.generations.Settle(ctx, h.Workspace.Files(""))
	if err != nil {
		log.Print(err)
	}
	for _, r := range marked {
		e := event.Event{Type: event.GenerationLost, Session: r.Session, Turn: r.Number}
		lost := r.Summary().Lost
		e.Files, e.Total = lost[:min(len(lost), eventFiles)], len(lost)
		_ = h.append(e)
	}
}
