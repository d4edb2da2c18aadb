//go:build linux

package bench

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"vibed/internal/api"
	"vibed/internal/event"
	"vibed/internal/scripted"
	"vibed/internal/vibetest"
)

// A desk is a user's machine whose model answers at once. The tests' usual one parses and judges each
// request first, which would be counted as vibed's time.
type desk struct {
	*vibetest.Env
	b *testing.B

	mu             sync.Mutex
	script         []scripted.Reply
	heard          bytes.Buffer // the latest request
	asked, replied []time.Time
}

func newDesk(b *testing.B, files vibetest.Files) *desk {
	d := &desk{Env: vibetest.Start(b, files), b: b}
	server := httptest.NewServer(http.HandlerFunc(d.answer))
	b.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	d.Setenv("VIBED_BASE_URL", server.URL+"/v1")
	d.Setenv("VIBED_CONTEXT_WINDOW", "10000000") // so no step waits for a compaction
	return d
}

func (d *desk) answer(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != "/v1/chat/completions" {
		http.NotFound(w, r)
		return
	}
	d.mu.Lock()
	d.heard.Reset()
	_, _ = d.heard.ReadFrom(r.Body)
	d.asked = append(d.asked, time.Now())
	reply := scripted.Say("Done.")
	if len(d.script) > 0 {
		reply, d.script = d.script[0], d.script[1:]
	}
	d.mu.Unlock()
	reply(r.Context(), w, scripted.Request{})
	d.mu.Lock()
	defer d.mu.Unlock()
	d.replied = append(d.replied, time.Now())
}

// play replaces the script, after which the model says "Done.", and forgets the requests so far.
func (d *desk) play(replies ...scripted.Reply) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.script, d.asked, d.replied = replies, nil, nil
}

// times returns when each request had been read, and when its reply had been written.
func (d *desk) times() (asked, replied []time.Time) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.asked), slices.Clone(d.replied)
}

// wantHeard ends the benchmark unless the model's latest request holds each part.
func (d *desk) wantHeard(parts ...string) {
	d.b.Helper()
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, part := range parts {
		if request := d.heard.Bytes(); !bytes.Contains(request, []byte(part)) {
			d.b.Fatalf("the model did not hear %q, but ...%s", part, request[max(len(request)-8000, 0):])
		}
	}
}

func (d *desk) stop() { d.Want(0, "stop") }

// begin starts a turn. What it returns waits for that to complete, and gives the events since.
func (d *desk) begin(view *vibetest.View, text string) (await func() []event.Event) {
	state, err := view.State(d.Context())
	must(d.b, err)
	_, err = view.Send(d.Context(), api.Message{Text: text})
	must(d.b, err)
	return func() (seen []event.Event) {
		for cursor := state.Cursor; ; {
			events, err := view.Events(d.Context(), cursor)
			must(d.b, err)
			for _, e := range events {
				if seen, cursor = append(seen, e.Event), e.Seq; e.Type == event.TurnEnded {
					want(d.b, "the turn, which says "+e.Reason+",", e.State, event.Completed)
					return seen
				}
			}
		}
	}
}

// succeeded counts the calls of a tool that ended without an error.
func succeeded(events []event.Event, tool string) (n int) {
	for _, e := range events {
		if e.Type == event.ToolFinished && e.Tool == tool && !e.Error {
			n++
		}
	}
	return n
}

// streamed writes pieces of text at a steady pace, and then goes on as another reply. Sent, if not nil,
// is called just before each piece.
func streamed(pieces []string, pace time.Duration, sent func(), then scripted.Reply) scripted.Reply {
	return func(ctx context.Context, w http.ResponseWriter, heard scripted.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		start := time.Now()
		for i, piece := range pieces {
			text, _ := json.Marshal(piece)
			if <-time.After(time.Until(start.Add(time.Duration(i+1) * pace))); sent != nil {
				sent()
			}
			fmt.Fprintf(w, `data: {"choices":[{"index":0,"delta":{"content":%s}}]}`+"\n\n", text)
			if http.NewResponseController(w).Flush() != nil {
				return
			}
		}
		then(ctx, begun{w}, heard)
	}
}

// begun is a response whose status has been sent.
type begun struct{ http.ResponseWriter }

func (begun) WriteHeader(int) {}

// words returns tokens that differ, each with a space at its end.
func words(n int) []string {
	all := make([]string, n)
	for i := range all {
		all[i] = fmt.Sprintf("w%d ", i)
	}
	return all
}
