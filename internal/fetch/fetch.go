// Package fetch reads a page through a gateway and turns it into text for a model. It opens no
// connection itself and decides on no host, and it knows nothing of sessions or tools.
package fetch

import (
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"vibed/internal/pause"
	"vibed/internal/version"
)

const (
	maxBody      = 5 << 20
	maxRedirects = 10
	// The gateway's own answers begin like this.
	blocked     = "The sandbox's gateway blocked "
	unreachable = "The sandbox's gateway could not reach "
)

// A Client is safe for concurrent use.
type Client struct {
	// Serve is the gateway, which gets a connection for each request.
	Serve func(net.Conn)
	// Vet sees each address before it is used, also that of a redirect. Its error ends the fetch.
	Vet func(*url.URL) error
	// Patience bounds a fetch with its redirects.
	Patience time.Duration
	// Waiting reports whether the gateway is waiting for a person, whose time does not count.
	Waiting func() bool
}

// A Page is what a server answered.
type Page struct {
	Text   string // with a first line that says so, if it is cut, an error or from another address
	Failed bool   // its status is no success
}

// A Refusal is the gateway's reason for not letting a request pass.
type Refusal string

func (r Refusal) Error() string { return "Denied: the gateway blocked " + string(r) }

// Get sends no cookie, credential or referrer.
func (c Client) Get(ctx context.Context, address string) (Page, error) {
	if scheme, _, found := strings.Cut(address, "://"); !found || strings.ContainsAny(scheme, "/?#") {
		address = "https://" + address
	}
	at, err := url.Parse(address)
	if err != nil {
		return Page{}, fmt.Errorf("that is no address: %w", errors.Unwrap(err))
	}
	ctx, stop := c.timed(ctx)
	defer stop()
	for hop := range maxRedirects + 1 {
		r, err := c.exchange(ctx, at)
		switch {
		case ctx.Err() != nil:
			return Page{}, context.Cause(ctx)
		case err != nil && hop > 0:
			return Page{}, fmt.Errorf("%w (after a redirect to %.300s)", err, at.Redacted())
		case err != nil:
			return Page{}, err
		case r.next == nil:
			return r.page(at, hop > 0)
		}
		at = r.next
	}
	return Page{}, fmt.Errorf("the page redirects more than %d times", maxRedirects)
}

// timed returns a context that ends when the patience does.
func (c Client) timed(parent context.Context) (ctx context.Context, stop func()) {
	const ticks = 100
	ctx, cancel := context.WithCancelCause(parent)
	var clock sync.WaitGroup
	clock.Go(func() {
		for left := ticks; left > 0; {
			if pause.For(ctx, c.Patience/ticks) != nil {
				return
			}
			if !c.Waiting() {
				left--
			}
		}
		cancel(fmt.Errorf("the page did not arrive within %g s", c.Patience.Seconds()))
	})
	return ctx, func() {
		cancel(nil)
		clock.Wait()
	}
}

// A response is a redirect or a body.
type response struct {
	next   *url.URL
	status int
	kind   string // its Content-Type
	body   []byte
	cut    bool
}

func (c Client) exchange(ctx context.Context, at *url.URL) (response, error) {
	switch {
	case at.Scheme != "http" && at.Scheme != "https", at.Hostname() == "":
		return response{}, errors.New("only http and https addresses with a host can be fetched")
	case at.User != nil:
		return response{}, errors.New("an address with a user name or a password is not fetched")
	}
	if err := c.Vet(at); err != nil {
		return response{}, err
	}
	near, far := net.Pipe()
	var served sync.WaitGroup
	served.Go(func() { c.Serve(far) })
	defer served.Wait()
	defer near.Close()
	defer context.AfterFunc(ctx, func() { near.Close() })()

	// The gateway speaks TLS itself for a whole https address, with the user's certificates and proxy.
	sent := *at
	sent.RawQuery = strings.ReplaceAll(at.RawQuery, " ", "%20")
	request := &http.Request{Method: http.MethodGet, URL: &sent, Header: http.Header{
		"User-Agent": {"vibed/" + version.Number}, "Accept-Encoding": {"gzip"},
		"Accept": {"text/markdown, text/html;q=0.9, text/plain;q=0.8, */*;q=0.5"},
	}}
	served.Go(func() {
		if request.WriteProxy(near) != nil {
			near.Close()
		}
	})
	replies := bufio.NewReader(near)
	for {
		reply, err := http.ReadResponse(replies, request) //nolint:bodyclose // that would read it to its end; the pipe is closed instead
		if err != nil {
			return response{}, fmt.Errorf("no answer from %s: %w", at.Host, err)
		}
		if reply.StatusCode >= http.StatusOK { // early hints come first
			return read(reply)
		}
	}
}

func read(reply *http.Response) (r response, err error) {
	r.status, r.kind = reply.StatusCode, reply.Header.Get("Content-Type")
	if r.status/100 == 3 && reply.Header.Get("Location") != "" {
		r.next, err = reply.Location()
		return r, err
	}
	var body io.Reader = reply.Body
	switch packing := strings.ToLower(reply.Header.Get("Content-Encoding")); packing {
	case "gzip", "x-gzip":
		if body, err = gzip.NewReader(body); err != nil {
			return r, fmt.Errorf("unpack the page: %w", err)
		}
	case "br", "zstd", "deflate":
		return r, fmt.Errorf("the server packed the page as %s, which was not asked for", packing)
	}
	if r.body, err = io.ReadAll(io.LimitReader(body, maxBody+1)); err != nil {
		return r, fmt.Errorf("the page broke off: %w", err)
	}
	r.body, r.cut = r.body[:min(len(r.body), maxBody)], len(r.body) > maxBody
	return r, r.gatewayError()
}

// gatewayError tells the gateway's own answer from a server's. One that imitates it only makes its own fetch fail.
func (r response) gatewayError() error {
	text := strings.TrimSpace(string(r.body[:min(len(r.body), 1000)]))
	if why, ok := strings.CutPrefix(text, blocked); ok && r.status == http.StatusForbidden {
		return Refusal(why)
	}
	if why, ok := strings.CutPrefix(text, unreachable); ok && r.status == http.StatusBadGateway {
		return errors.New("could not reach " + why)
	}
	return nil
}
