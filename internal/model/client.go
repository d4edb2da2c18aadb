package model

import (
	"context"
	"errors"
	"sync"
	"time"

	"vibed/internal/pause"
)

// A Client is one model of one provider. It is safe for concurrent use.
type Client struct {
	endpoint endpoint
	model    string
	reason   string // why it was picked, if it was not named
	patience time.Duration
	pause    func(context.Context, time.Duration) error
	window   int  // set by the user, or 0
	wire     wire // set by the user, or empty
	settings Settings
	asked    *asked
	tools    *encodedTools
}

const maxReply = 32 << 20

// learned holds, for a lesson, the quirks that a server's refusals pointed to and that then worked.
var learned sync.Map

type lesson struct {
	address, name string
	forced        wire
}

func (s Settings) client(e endpoint, model, reason string) (*Client, error) {
	c := &Client{endpoint: e, model: model, reason: reason, pause: pause.For, settings: s, asked: &asked{}, tools: &encodedTools{}}
	var err error
	if c.patience, err = patienceOf(e); err != nil {
		return nil, err
	}
	if c.window, err = s.window(); err != nil {
		return nil, err
	}
	if c.wire, err = s.wire(); err != nil {
		return nil, err
	}
	return c, nil
}

// located returns the client with an address, which a local model has only once its server runs.
func (c *Client) located(ctx context.Context) (*Client, error) {
	if c.endpoint.url != nil {
		return c, nil
	}
	if failed := c.asked.unserved.Load(); failed != nil {
		return nil, *failed
	}
	baseURL, key, err := c.settings.Local(ctx, c.model)
	if err != nil {
		if ctx.Err() == nil {
			c.asked.unserved.Store(&err)
		}
		return nil, err
	}
	running := *c
	if running.endpoint, err = locate(c.endpoint.provider, baseURL, c.endpoint.env); err != nil {
		return nil, err
	}
	running.endpoint.key, running.endpoint.keySource = key, "vibed"
	return &running, nil
}

func (c *Client) lesson() lesson { return lesson{c.endpoint.address(), c.Name(), c.wire} }

// Name is PROVIDER/NAME.
func (c *Client) Name() string { return c.endpoint.provider.name + "/" + c.model }

// Own reports whether the model runs on a server of the user's own.
func (c *Client) Own() bool { return c.endpoint.provider.own() }

// Found says what was picked and why, or nothing for a model that was named.
func (c *Client) Found() string {
	if c.reason == "" {
		return ""
	}
	return "Using " + c.Name() + ", since " + c.reason + "."
}

// Key is the key that requests carry.
func (c *Client) Key() string { return c.endpoint.key }

// Reply implements Model. The listener may be nil. If ctx ends first, the error is that of ctx.
func (c *Client) Reply(ctx context.Context, request Request, listener Listener) (Reply, error) {
	if listener == nil {
		listener = deaf{}
	}
	c, err := c.located(ctx)
	if err != nil {
		return Reply{Message: Message{Role: Assistant}}, err
	}
	known := c.quirks()
	q, tried := known, map[quirks]bool{}
	w := &withheld{lesson: c.lesson(), now: map[mark]bool{}}
	retries := map[bool]int{} // by whether the model was loading, which is no fault
	for {
		tried[q] = true
		a := c.prepare(ctx, request, q, w, listener)
		reply, err := a.try(ctx)
		if err == nil {
			if q != known {
				learned.Store(c.lesson(), q)
			}
			w.confirm()
			answered.LoadOrStore(c.lesson(), &listedWindow{})
			assignIDs(reply.Calls, request.Messages)
			reply.Usage = c.priced(reply.Usage, a.facts)
			return reply, nil
		}
		if ctx.Err() != nil {
			return reply, ctx.Err()
		}
		f, ok := errors.AsType[*failure](err)
		if !ok {
			return reply, err
		}
		cause := c.endpoint.explain(f, c.model)
		if window := WindowIn(cause); window > 0 {
			windows.Store(c.lesson(), window)
		}
		if w.after(f, a.request.Messages) {
			listener.Retry(cause, 0)
			continue
		}
		if next := c.quirksAfter(f, q); !tried[next] {
			q = next
			listener.Retry(cause, 0)
			continue
		}
		wait, err := f.wait(cause, retries[f.kind == loading])
		if err != nil {
			return reply, err
		}
		retries[f.kind == loading]++
		listener.Retry(cause, wait)
		if err := c.pause(ctx, wait); err != nil {
			return Reply{Message: Message{Role: Assistant}}, err
		}
	}
}

func (c *Client) quirks() quirks {
	if q, ok := learned.Load(c.lesson()); ok {
		return q.(quirks)
	}
	return quirksOf(c.endpoint.provider, c.endpoint.url.Hostname(), c.model, c.wire)
}

// quirksAfter returns the quirks that a failure points to, or q.
func (c *Client) quirksAfter(f *failure, q quirks) quirks {
	e := c.endpoint
	switch {
	case f.kind == badAddress && q.wire != chatWire && c.wire == "" && e.address() != e.provider.url:
		// A proxy in front of the provider may have only chat completions.
		return quirksOf(e.provider, e.url.Hostname(), c.model, chatWire)
	case f.kind == refused:
		return q.after(f.body)
	default:
		return q
	}
}

type deaf struct{}

func (deaf) Text(string)                {}
func (deaf) Retry(error, time.Duration) {}
