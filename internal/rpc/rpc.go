// Package rpc is a JSON-RPC connection that a bad message, a panic or a stalled peer cannot bring
// down or hold up. The daemon's socket and the language server both use it. It knows no method.
package rpc

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"runtime/debug"

	"go.lsp.dev/jsonrpc2"
)

// ErrClosed says that the peer went away.
var ErrClosed = errors.New("the connection is closed")

// A Conn is one end of a connection.
type Conn struct {
	conn   jsonrpc2.Conn
	codec  Codec
	stream *stream
	life   context.Context
	end    context.CancelFunc
}

// A Handler answers a request, in the order of arrival. Nothing else is read until it returns or
// calls [Request.Release]. Its context ends with the connection.
type Handler func(ctx context.Context, request Request) (any, error)

// A Request is a call or a notification. It is valid until its handler returns.
type Request struct {
	*jsonrpc2.Request
	pooled context.Context
}

// Release lets later messages be handled while this one still is. Call it at most once.
func (r Request) Release() { jsonrpc2.Async(r.pooled) }

// Decode reads the parameters, which may be absent, with encoding/json.
func (r Request) Decode(into any) error {
	if len(r.Params()) == 0 {
		return nil
	}
	if err := json.Unmarshal(r.Params(), into); err != nil {
		return jsonrpc2.Errorf(jsonrpc2.InvalidParams, "the parameters of %s: %v", r.Method(), err)
	}
	return nil
}

// A Codec encodes parameters and results.
type Codec struct {
	Encode func(any) ([]byte, error)
	Decode func([]byte, any) error
}

// JSON is the codec of encoding/json.
func JSON() Codec { return Codec{json.Marshal, json.Unmarshal} }

// Marshal refuses what the peer would not read, so that the caller gets an error and not silence.
func (c Codec) Marshal(v any) ([]byte, error) {
	if raw, ok := v.(jsonrpc2.RawMessage); ok {
		return raw, nil
	}
	data, err := c.Encode(v)
	if len(data) > MaxFrame-1024 {
		return nil, ErrTooLarge
	}
	return data, err
}

// Unmarshal implements [jsonrpc2.Codec].
func (c Codec) Unmarshal(data []byte, v any) error {
	if raw, ok := v.(*jsonrpc2.RawMessage); ok {
		*raw = append((*raw)[:0], data...)
		return nil
	}
	return c.Decode(data, v)
}

// New returns a connection over pipe. Nothing is read before [Conn.Serve].
func New(pipe io.ReadWriteCloser, codec Codec) *Conn {
	c := &Conn{codec: codec}
	c.life, c.end = context.WithCancel(context.Background())
	c.stream = &stream{pipe: pipe, in: bufio.NewReader(pipe), limit: MaxFrame, ended: func(error) { c.end() }}
	c.conn = jsonrpc2.NewConn(c.stream, jsonrpc2.WithCodec(codec))
	return c
}

// OnSkipped sets, before [Conn.Serve], who is shown the start of a frame that is too large to read.
func (c *Conn) OnSkipped(skipped func(start []byte)) { c.stream.skipped = skipped }

// Trust takes, if called before [Conn.Serve], frames with room for [MaxFrame] bytes of text however JSON escapes them.
func (c *Conn) Trust() { c.stream.limit = 8 * MaxFrame }

// Serve starts reading, and returns at once.
func (c *Conn) Serve(handle Handler) {
	c.conn.Go(context.Background(), func(pooled context.Context, r *jsonrpc2.Request) (result any, err error) {
		defer func() {
			if failure := recover(); failure != nil {
				log.Printf("%s: %v\n%s", r.Method(), failure, debug.Stack())
				result, err = nil, jsonrpc2.Errorf(jsonrpc2.InternalError, "a bug in vibed ended %s: %v", r.Method(), failure)
			}
			if !r.IsCall() {
				result, err = nil, nil // the library would close the connection
			}
		}()
		result, err = handle(c.life, Request{r, pooled})
		if _, coded := errors.AsType[*jsonrpc2.Error](err); err != nil && !coded {
			err = jsonrpc2.NewError(jsonrpc2.InternalError, err.Error())
		}
		return result, err
	})
}

// Call returns when ctx ends even if the peer has stopped reading.
func (c *Conn) Call(ctx context.Context, method string, params, result any) error {
	var raw jsonrpc2.RawMessage // so that a late answer never writes to result
	done := make(chan error, 1)
	go func() {
		_, err := c.conn.Call(ctx, method, params, &raw)
		done <- err
	}()
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case err := <-done:
		if _, answered := errors.AsType[*jsonrpc2.Error](err); err != nil && !answered && c.life.Err() != nil {
			return ErrClosed
		}
		if err != nil || result == nil || len(raw) == 0 {
			return err
		}
	}
	if err := c.codec.Unmarshal(raw, result); err != nil {
		return fmt.Errorf("read the answer to %s: %w", method, err)
	}
	return nil
}

// Notify sends a notification.
func (c *Conn) Notify(method string, params any) error {
	return c.conn.Notify(context.Background(), method, params)
}

// Done is closed once the connection has ended.
func (c *Conn) Done() <-chan struct{} { return c.life.Done() }

// Close ends the connection at once, without waiting for handlers.
func (c *Conn) Close() {
	c.end()
	_ = c.stream.Close()
}

// Wait returns once the connection has ended and its handlers have returned.
func (c *Conn) Wait() { <-c.conn.Done() }
