package client

import (
	"context"

	"vibed/internal/api"
)

// CallTool runs one of vibed's tools for an outside model, at once or as a turn.
func (c *Client) CallTool(ctx context.Context, call api.ToolCall) (api.ToolReceipt, error) {
	return ask[api.ToolReceipt](ctx, c, api.CallTool, call)
}

// Result returns what has come of a turn so far.
func (c *Client) Result(ctx context.Context, of api.ResultOf) (api.Result, error) {
	return ask[api.Result](ctx, c, api.CallResult, of)
}

// Audience counts the views in which a person could answer an approval now.
func (c *Client) Audience(ctx context.Context) (int, error) {
	audience, err := ask[api.Audience](ctx, c, api.CallAudience, nil)
	return audience.Views, err
}

// ShowsForm says that a person is looking at an approval, which therefore does not lapse while this connection lasts.
func (c *Client) ShowsForm() { _ = c.conn.Notify(api.CallForm, nil) }
