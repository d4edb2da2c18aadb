package daemon

import (
	"context"

	"go.lsp.dev/jsonrpc2"

	"vibed/internal/api"
	"vibed/internal/rpc"
)

func (v *view) handleOutside(ctx context.Context, r rpc.Request) (any, error) {
	hub := v.daemon.hub
	switch r.Method() {
	case api.CallTool:
		return call(ctx, r, as(v, hub.CallTool))
	case api.CallResult:
		return call(ctx, r, func(_ context.Context, of api.ResultOf) (jsonrpc2.RawMessage, error) { return whole(hub.Result(of)) })
	case api.CallForm:
		v.showsForm()
	}
	return api.Audience{Views: int(v.daemon.audience.Load())}, nil
}

// attend counts a view in which a person can answer approvals, until leave is called.
func (d *daemon) attend() (leave func()) {
	d.audience.Add(1)
	return func() { d.audience.Add(-1) }
}
