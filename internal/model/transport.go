package model

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"

	"vibed/internal/outbound"
	"vibed/internal/version"
)

// A route is all that an environment says about how to connect.
type route struct {
	proxy       outbound.Proxy
	authorities outbound.Authorities
}

// pools holds one *http.Client for each route, so that connections outlive the Client of a turn.
var pools sync.Map

// do sends a request whose URL was made from the endpoint's address, with the secret parts put back.
func (e endpoint) do(request *http.Request) (*http.Response, error) {
	pool, err := e.pool()
	if err != nil {
		return nil, err
	}
	request.URL.User, request.URL.RawQuery = e.url.User, strings.Trim(e.url.RawQuery+"&"+request.URL.RawQuery, "&")
	request.Header.Set("User-Agent", "vibed/"+version.Number)
	response, err := pool.Do(request)
	if err != nil {
		return nil, connectionFailure(err)
	}
	return response, nil
}

// fetch decodes the answer to one plain request.
func (e endpoint) fetch(ctx context.Context, method, url string, body []byte, answer any) error {
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	e.authorize(request, e.provider.wire)
	response, err := e.do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return refusal(response)
	}
	text, err := io.ReadAll(io.LimitReader(response.Body, maxReply))
	if err != nil {
		return connectionFailure(err)
	}
	if json.Unmarshal(text, answer) != nil {
		return &failure{kind: foreign, words: string(text[:min(len(text), maxComplaint)])}
	}
	return nil
}

func (e endpoint) authorize(request *http.Request, w wire) {
	if w == anthropicWire {
		request.Header.Set("X-Api-Key", e.key)
		request.Header.Set("Anthropic-Version", "2023-06-01")
	}
	// A proxy in front of Anthropic may know only OpenAI's way.
	if e.key != "" && (w != anthropicWire || e.address() != e.provider.url) {
		request.Header.Set("Authorization", "Bearer "+e.key)
	}
}

func (e endpoint) pool() (*http.Client, error) {
	r := route{proxy: outbound.ProxyFor(e.env, e.url.Scheme)}
	if e.url.Scheme == "https" {
		r.authorities = outbound.AuthoritiesIn(e.env)
	}
	if known, ok := pools.Load(r); ok {
		return known.(*http.Client), nil
	}
	proxy, err := r.proxy.Chooser()
	if err != nil {
		return nil, err
	}
	transport, err := r.authorities.Transport(proxy)
	if err != nil {
		return nil, err
	}
	known, _ := pools.LoadOrStore(r, &http.Client{CheckRedirect: stayOnServer, Transport: transport})
	return known.(*http.Client), nil
}

// stayOnServer follows a redirect only if the request stays the same and goes to the same server,
// since the key and the user's code were meant for no other.
func stayOnServer(next *http.Request, via []*http.Request) error {
	first := via[0]
	if len(via) > 3 || next.Method != first.Method || next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host {
		return http.ErrUseLastResponse
	}
	return nil
}
