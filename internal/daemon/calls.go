package daemon

import (
	"context"
	"encoding/json"
	"errors"

	"go.lsp.dev/jsonrpc2"

	"vibed/internal/api"
	"vibed/internal/rpc"
	"vibed/internal/store"
)

func (v *view) handle(ctx context.Context, r rpc.Request) (any, error) {
	hub := v.daemon.hub
	switch {
	case r.Method() == api.CallHello:
		return call(ctx, r, v.hello)
	case !v.greeted:
		return nil, api.Refused.Errorf("the first call must be %s", api.CallHello)
	case r.Method() == api.NoteTouched:
		hub.Workspace.Touch()
		return nil, nil
	}
	r.Release()
	switch r.Method() {
	case api.CallSend:
		return call(ctx, r, v.send)
	case api.CallAnswer:
		return call(ctx, r, func(_ context.Context, a api.Answer) (api.Outcome, error) { return hub.Answer(v.View, a) })
	case api.CallInterrupt:
		return call(ctx, r, v.interrupt)
	case api.CallEvents:
		return call(ctx, r, v.events)
	case api.CallState:
		return hub.State(), nil
	case api.CallDescribe:
		return call(ctx, r, v.describe)
	case api.CallConfigure:
		return call(ctx, r, v.configure)
	case api.CallModels:
		return hub.Models(ctx, v.View)
	case api.CallCommands:
		return hub.Commands(v.View), nil
	case api.CallSessions:
		return hub.Sessions()
	case api.CallSwitch:
		return call(ctx, r, v.switchTo)
	case api.CallFork:
		return call(ctx, r, func(_ context.Context, t api.Target) (api.Target, error) { return hub.Fork(v.View, t) })
	case api.CallThread:
		return call(ctx, r, func(_ context.Context, p api.Page) (jsonrpc2.RawMessage, error) { return whole(hub.Thread(p)) })
	case api.CallExpose:
		return call(ctx, r, v.expose)
	case api.CallSkip:
		return api.Target{Turn: hub.SkipCheck(v.View)}, nil
	case api.CallTool, api.CallResult, api.CallAudience, api.CallForm:
		return v.handleOutside(ctx, r)
	case api.CallCompact:
		return call(ctx, r, func(ctx context.Context, t api.Target) (api.Receipt, error) { return hub.Compact(ctx, v.View, t) })
	case api.CallStop:
		return call(ctx, r, v.stop)
	}
	return v.handleGenerations(ctx, r)
}

func call[P, R any](ctx context.Context, r rpc.Request, answer func(context.Context, P) (R, error)) (any, error) {
	var params P
	if err := r.Decode(&params); err != nil {
		return nil, err
	}
	return answer(ctx, params)
}

func (v *view) send(ctx context.Context, m api.Message) (api.Receipt, error) {
	receipt, err := v.daemon.hub.Send(ctx, v.View, m)
	if err == nil && v.Launch.Script && !receipt.Steered {
		v.mu.Lock()
		defer v.mu.Unlock()
		v.turns = append(v.turns, receipt.Turn)
	}
	return receipt, err
}

func (v *view) interrupt(_ context.Context, target api.Target) (api.Target, error) {
	turn, err := v.daemon.hub.Interrupt(v.View, target)
	return api.Target{Turn: turn}, err
}

// events gives an [api.Batch], as [whole] would, without reading the events again.
func (v *view) events(ctx context.Context, cursor api.Cursor) (jsonrpc2.RawMessage, error) {
	hub := v.daemon.hub
	entries, err := hub.Log.After(ctx, cursor.Since)
	switch sealed := errors.Is(err, store.ErrSealed); {
	case sealed && hub.Fault() != nil:
		return nil, api.Broken.Errorf("%v", hub.Fault())
	case sealed:
		return nil, api.Stopping.Errorf("the daemon was stopped")
	}
	batch := []byte(`{"events":[`)
	for i, entry := range entries {
		if i > 0 {
			batch = append(batch, ',')
		}
		batch = append(batch, entry.JSON...)
	}
	return append(batch, "]}"...), err
}

// whole exempts a result from the limit of a frame. A model's reply within its own limit can exceed that as
// JSON, and no view could then read past it in the log.
func whole[R any](result R, err error) (jsonrpc2.RawMessage, error) {
	if err != nil {
		return nil, err
	}
	return json.Marshal(result)
}

func (v *view) describe(ctx context.Context, target api.Target) (api.Description, error) {
	return v.daemon.hub.Describe(ctx, v.View, target.Session)
}

func (v *view) configure(ctx context.Context, c api.Configuration) (api.Description, error) {
	if err := v.daemon.hub.Configure(v.View, c); err != nil {
		return api.Description{}, err
	}
	return v.describe(ctx, api.Target{Session: c.Session})
}

func (v *view) switchTo(_ context.Context, target api.Target) (api.Target, error) {
	id, err := v.daemon.hub.Switch(v.View, target.Session)
	return api.Target{Session: id}, err
}

func (v *view) expose(_ context.Context, ports api.Ports) (_ api.Ports, err error) {
	ports.Outside, err = v.daemon.hub.Expose(ports.Inside, ports.Outside)
	return ports, err
}

func (v *view) stop(_ context.Context, s api.Stop) (any, error) {
	if err := v.daemon.hub.Refuse(s.IfIdle); err != nil {
		return nil, err
	}
	v.daemon.stop()
	return nil, nil
}
