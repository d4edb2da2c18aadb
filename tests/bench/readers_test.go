//go:build linux

package bench

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"vibed/internal/api"
	"vibed/internal/event"
	"vibed/internal/scripted"
	"vibed/internal/vibetest"
)

// BenchmarkReaders times each token from the model's write until the last of the readers has it.
func BenchmarkReaders(b *testing.B) {
	const budget = 20 // ms
	for _, rate := range []int{100, 1000} {
		b.Run(fmt.Sprint(rate, "-tokens-a-second"), func(b *testing.B) {
			times, _ := streamTo(b, 200, rate, 5*rate)
			reportTail(b, "delta", fmt.Sprintf("A token to the last of 200 readers, %s a second", grouped(rate)), budget, times)
		})
	}
	b.Run("tenfold", func(b *testing.B) {
		tenfold(b, "the readers: the daemon's CPU", 20, 1, func(b *testing.B, readers int) cost {
			_, spent := streamTo(b, readers, 100, 200)
			return spent
		})
	})
}

func streamTo(b *testing.B, readers, rate, tokens int) ([]time.Duration, cost) {
	d := newDesk(b, nil)
	backlog := event.Event{Type: event.Notice, Session: "other", Text: strings.Repeat("x", 64<<10)}
	for range stalledBytes / len(backlog.Text) {
		d.store(backlog)
	}
	welcome, view := d.Status(), d.Attach("bench")
	defer d.stop()
	stalled := d.stall(welcome.Panel)
	state, err := view.State(d.Context())
	must(b, err)
	all := make([]reader, readers)
	var reading sync.WaitGroup
	for i := range all {
		_, response := d.subscribe(welcome.Panel, state.Cursor)
		reading.Go(func() { all[i].read(response) })
	}
	sent := make(chan time.Time, tokens)
	d.play(streamed(words(tokens), time.Second/time.Duration(rate), func() { sent <- time.Now() }, scripted.Say("")))
	before := cpu(b, welcome.Pid)
	d.begin(view, "Talk.")()
	reading.Wait()
	spent := cost{cpu(b, welcome.Pid) - before, peakMiB(welcome.Pid)}
	want(b, "one reader being stalled", stalled(), true)
	times := make([]time.Duration, tokens)
	arrivals := make([][]time.Time, readers)
	for i := range all {
		arrivals[i] = all[i].arrivals(b, strings.Join(words(tokens), ""))
	}
	for token := range times {
		start := <-sent
		for _, arrived := range arrivals {
			times[token] = max(times[token], arrived[token].Sub(start))
		}
	}
	return times, spent
}

func (d *desk) subscribe(panel api.Panel, since int64) (*net.TCPConn, *http.Response) {
	request, err := http.NewRequest(http.MethodGet, fmt.Sprintf("%s/api/events?since=%d&token=%s", panel.URL, since, panel.WatchToken), nil)
	must(d.b, err)
	conn, err := net.Dial("tcp", request.Host)
	must(d.b, err)
	d.b.Cleanup(func() { conn.Close() })
	must(d.b, conn.SetDeadline(time.Now().Add(vibetest.Patience)))
	must(d.b, request.Write(conn))
	response, err := http.ReadResponse(bufio.NewReader(conn), request)
	must(d.b, err)
	want(d.b, "the stream's status", response.StatusCode, http.StatusOK)
	return conn.(*net.TCPConn), response
}

// stalledBytes is more than two sockets hold.
const stalledBytes = 12 << 20

// stall opens a stream at the log's start and reads nothing of it. What it returns reports whether the
// daemon's socket is open and holds bytes that cannot be sent, with more of the log still to come.
func (d *desk) stall(panel api.Panel) (stalled func() bool) {
	conn, _ := d.subscribe(panel, 0)
	must(d.b, conn.SetReadBuffer(4096))
	ends := fmt.Sprintf(":%04X 0100007F:%04X 01 ", conn.RemoteAddr().(*net.TCPAddr).Port, conn.LocalAddr().(*net.TCPAddr).Port)
	stalled = func() bool {
		sockets, err := os.ReadFile("/proc/self/net/tcp")
		must(d.b, err)
		_, queues, _ := strings.Cut(string(sockets), ends)
		var unsent int
		_, _ = fmt.Sscanf(queues, "%x:", &unsent)
		return unsent > 0 && unsent < stalledBytes/2
	}
	vibetest.Until(d.b, "a reader to stall", stalled)
	return stalled
}

// A reader only notes what came when, since 200 of them share the processors with the daemon.
type reader struct {
	data  []byte
	marks []mark
}

type mark struct {
	length int // of data
	time   time.Time
}

func (r *reader) read(response *http.Response) {
	for chunk := make([]byte, 4096); ; {
		n, err := response.Body.Read(chunk)
		from := max(len(r.data)-len(event.TurnEnded), 0)
		r.marks = append(r.marks, mark{len(r.data) + n, time.Now()})
		if r.data = append(r.data, chunk[:n]...); err != nil || bytes.Contains(r.data[from:], []byte(event.TurnEnded)) {
			return
		}
	}
}

// arrivals returns when the reader had each word of the reply.
func (r *reader) arrivals(b *testing.B, reply string) (times []time.Time) {
	var heard strings.Builder
	end, marks := 0, r.marks
	for line := range bytes.Lines(r.data) {
		for end += len(line); marks[0].length < end; {
			marks = marks[1:]
		}
		if data, ok := bytes.CutPrefix(line, []byte("data: ")); ok && bytes.Contains(data, []byte(event.TextDelta)) {
			var delta struct{ Text string }
			must(b, json.Unmarshal(data, &delta))
			heard.WriteString(delta.Text)
			for range strings.Count(delta.Text, " ") {
				times = append(times, marks[0].time)
			}
		}
	}
	want(b, "what a reader heard", heard.String(), reply)
	return times
}
