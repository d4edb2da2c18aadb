package model

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/sashabaranov/go-openai"
)

// chat is the wire format of OpenAI's chat completions.
func chat(ctx context.Context, a *attempt) (Reply, error) {
	x := &exchange{attempt: a, frame: asChunks}
	config := openai.DefaultConfig(a.endpoint.key)
	config.BaseURL, config.HTTPClient = a.endpoint.address(), chatExchange{x}
	stream, err := openai.NewClientWithConfig(config).CreateChatCompletionStream(ctx, chatRequest(a))
	if err != nil {
		return Reply{}, err
	}
	defer stream.Close()
	s := newAssembly(a)
	return assemble(x, s, stream.RecvRaw, s.add)
}

// asChunks frames an event as a line "data: [...]" that holds a JSON array of chunks. As an array, an
// error reaches us whole, where go-openai would keep only some shapes of it.
func asChunks(payload []byte) []byte {
	if payload[0] == '[' {
		return slices.Concat([]byte("data: "), payload, []byte("\n"))
	}
	return slices.Concat([]byte("data: ["), payload, []byte("]\n"))
}

// A chatExchange writes the messages itself, since go-openai's have no room for what must be sent back.
type chatExchange struct{ *exchange }

// Do implements openai.HTTPDoer.
func (x chatExchange) Do(request *http.Request) (*http.Response, error) {
	outline, err := io.ReadAll(request.Body)
	if err != nil {
		return nil, err
	}
	rest, ok := bytes.CutPrefix(outline, []byte(`{"model":"","messages":null`))
	if !ok {
		return nil, errors.New("go-openai wrote a request that does not begin with the model and the messages")
	}
	body, err := chatHead(x.attempt)
	if err != nil {
		return nil, err
	}
	if body = append(body, rest...); len(x.request.Tools) > 0 {
		tools, err := x.tools.of(x.request.Tools)
		if err != nil {
			return nil, err
		}
		body = fmt.Appendf(bytes.TrimSuffix(body, []byte("}")), `,"tools":%s}`, tools)
	}
	request.ContentLength = int64(len(body))
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	request.Body = io.NopCloser(bytes.NewReader(body))
	return x.exchange.Do(request)
}
