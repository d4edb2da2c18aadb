package model

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"time"
)

const (
	// usageWait is how long the count of tokens may take to follow a reply that has finished.
	usageWait = 10 * time.Second
	// drainWait is how long the end of the body may take to follow the end of the stream. A
	// connection is reused only if that end was read.
	drainWait = 100 * time.Millisecond
)

// An exchange is an attempt on the network. It stands between that and the providers' libraries, whose
// errors lose the headers and whose readers take only the tidiest streams.
type exchange struct {
	*attempt
	frame    frame
	response *http.Response
	events   *eventStream
}

// Do sends the request, and returns a response whose body holds each event in the exchange's frame.
func (x *exchange) Do(request *http.Request) (_ *http.Response, err error) {
	if x.response, err = x.endpoint.do(request); err != nil {
		return nil, err
	}
	if x.response.StatusCode >= http.StatusMultipleChoices {
		defer x.response.Body.Close()
		return nil, refusal(x.response)
	}
	x.events = newEventStream(x.response.Body, x.frame)
	return &http.Response{StatusCode: http.StatusOK, Header: x.response.Header, Body: x.events}, nil
}

// send posts body as JSON.
func (x *exchange) send(ctx context.Context, url string, body any) (*http.Response, error) {
	encoded, err := encode(body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(encoded))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	x.endpoint.authorize(request, x.quirks.wire)
	return x.Do(request)
}

// post sends body and gathers the reply, for a format that no library reads for us.
func (x *exchange) post(ctx context.Context, url string, body any, s *assembly, add func(json.RawMessage) error) (Reply, error) {
	x.frame = func(payload []byte) []byte { return slices.Concat(payload, []byte("\n")) }
	response, err := x.send(ctx, url, body)
	if err != nil {
		return Reply{}, err
	}
	defer response.Body.Close()
	decoder := json.NewDecoder(response.Body)
	return assemble(x, s, func() (event json.RawMessage, err error) {
		if err = decoder.Decode(&event); err != nil {
			err = unreadable(err)
		}
		return event, err
	}, add)
}

// assemble hands each event to add, which builds on s, until the stream ends or stalls.
func assemble[E any](x *exchange, s *assembly, next func() (E, error), add func(E) error) (Reply, error) {
	for {
		event, err := next()
		if err != nil {
			reply, err := s.end(x.origin(), x.events.done, err)
			if err == nil && x.events.done && !x.response.Close {
				x.allow(drainWait)
				_, _ = io.CopyN(io.Discard, x.response.Body, maxComplaint)
			}
			return reply, err
		}
		size, finished := s.size, s.finish != ""
		if err := add(event); err != nil {
			return s.partial(), err
		}
		// Comments and empty chunks are no progress, or a proxy could keep a dead request open for ever.
		if s.size > size || s.finish != "" && !finished {
			x.events.idle = 0
			if s.finish == "" {
				x.allow(x.patience)
			} else {
				x.allow(min(x.patience, usageWait))
			}
		}
	}
}

// unreadable names a library's or a decoder's complaint about an event as a broken stream.
func unreadable(err error) error {
	if _, ours := errors.AsType[*failure](err); ours || errors.Is(err, io.EOF) {
		return err
	}
	return &failure{kind: broken, words: "a part of it is not in the format that was asked for"}
}

// An object is written with its keys in order, so the same one always gives the same bytes.
type object = map[string]any

// encode is json.Marshal without the escapes for HTML, which would only make code longer.
func encode(value any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(text.Bytes(), []byte("\n")), err
}
