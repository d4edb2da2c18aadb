package web

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/http"
	"strconv"
	"time"
)

const (
	// heartbeat keeps proxies from closing a quiet stream.
	heartbeat = 15 * time.Second
	// stalled is how long, at least, a reader may take nothing before it is dropped. It resumes from its last id.
	stalled = time.Minute
)

// events streams the log. Each reader has only a cursor, so a slow one holds up nobody. With the
// parameter once it ends when it has sent what there was, for a reader that cannot spare a connection.
func (s *Server) events(w http.ResponseWriter, r *http.Request) {
	cursor, err := seq("Last-Event-ID or since", cmp.Or(r.Header.Get("Last-Event-ID"), r.URL.Query().Get("since")))
	if err != nil {
		refuse(w, statusOf(err), err.Error())
		return
	}
	if cursor > s.hub.Log.Last() {
		cursor = 0 // it is another log's, so none of this one has been seen
	}
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-cache, no-transform") // or a proxy that compresses holds events back
	w.Header().Set("X-Accel-Buffering", "no")
	last := int64(math.MaxInt64)
	if r.URL.Query().Has("once") {
		last = s.hub.Log.Last()
	}
	if r.Method == http.MethodHead {
		return
	}
	f := feed{server: s, w: w, control: http.NewResponseController(w), r: r, cursor: cursor, last: last}
	for line := "retry: 500\n\n"; f.beat(line); {
		line = ": waiting\n\n"
	}
}

// A feed is one reader's stream.
type feed struct {
	server       *Server
	w            http.ResponseWriter
	control      *http.ResponseController
	r            *http.Request
	cursor, last int64
}

// beat sends a line and then the events of one heartbeat, and reports whether to go on. Its timers are
// set once, since each event would pay for them as often as there are readers.
func (f *feed) beat(line string) bool {
	const keptBuffer = 16 << 10
	ctx, cancel := context.WithTimeout(f.r.Context(), heartbeat)
	defer cancel()
	_ = f.control.SetWriteDeadline(time.Now().Add(heartbeat + stalled))
	for out := []byte(line); ; {
		if _, err := f.w.Write(out); err != nil || f.control.Flush() != nil || f.cursor >= f.last {
			return false
		}
		if out = out[:0]; cap(out) > keptBuffer {
			out = nil
		}
		entries, err := f.server.hub.Log.After(ctx, f.cursor)
		if err = cmp.Or(err, ctx.Err()); err != nil { // a reader that is behind never has to wait
			return errors.Is(err, context.DeadlineExceeded)
		}
		for _, e := range entries {
			f.cursor = e.Seq
			out = strconv.AppendInt(append(out, "id: "...), e.Seq, 10)
			out = append(append(append(out, "\ndata: "...), f.server.shownJSON(f.r, e.JSON)...), "\n\n"...)
		}
	}
}
