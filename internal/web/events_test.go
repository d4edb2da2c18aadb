package web_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"vibed/internal/event"
	"vibed/internal/scripted"
	"vibed/internal/vibetest"
)

func TestAStreamResumesAfterAnyEvent(t *testing.T) {
	t.Parallel()
	d := start(t, vibetest.Bash(`printf 'a\n\ndata: b\r\nid: 9\n'`))
	d.want(200, d.Token, "POST /api/messages", `{"text": "Go."}`)
	all := d.stream("").until(event.TurnEnded)
	for i, e := range all {
		for _, resumed := range []stream{
			d.stream(fmt.Sprint("?once&since=", e.Seq)),
			d.stream("?once&since=0", fmt.Sprint("Last-Event-ID: ", e.Seq)),
		} {
			if got := resumed.until(""); !slices.EqualFunc(got, all[i+1:], func(a, b event.Event) bool { return reflect.DeepEqual(a, b) }) {
				t.Fatalf("after event %d came %+v", e.Seq, got)
			}
		}
	}
	vibetest.Contains(t, d.request(d.Token, "GET /api/events", "").Header.Get("Cache-Control"), "no-transform")
}

func TestAStreamEndsAfterTheDaemonsLastEvent(t *testing.T) {
	t.Parallel()
	held, _ := vibetest.Held(scripted.Say("Never."))
	d := start(t, held)
	events := d.stream("")
	d.want(200, d.Token, "POST /api/messages", `{"text": "Go."}`)
	d.AwaitRequests(1)
	d.Want(0, "stop")
	if all := events.until(""); all[len(all)-1].State != event.Interrupted {
		t.Errorf("the last event is %+v", all[len(all)-1])
	}
}

// stall returns a stream whose reader has left unread more than the sockets between them hold.
func stall(d daemon) (stalled stream, messages int) {
	const megabytes = 12
	stalled = d.stream("")
	for range megabytes {
		d.want(200, d.Token, "POST /api/messages", `{"text": "`+strings.Repeat("x", 1<<20)+`"}`)
	}
	return stalled, megabytes
}

func TestAStalledReaderHoldsUpNobodyAndMissesNothing(t *testing.T) {
	t.Parallel()
	held, _ := vibetest.Held(scripted.Say("Never."))
	d := start(t, held)
	d.want(200, d.Token, "POST /api/messages", `{"text": "Go."}`)
	d.AwaitRequests(1)
	stalled, messages := stall(d)
	quick := d.stream(fmt.Sprint("?since=", get[struct{ Cursor int }](d, "/api/state").Cursor))
	d.want(200, d.Token, "POST /api/interrupt", "")
	quick.next(event.TurnEnded)
	for i, e := range stalled.until(event.TurnEnded) {
		if e.Seq != int64(i+1) {
			t.Fatalf("event %d came in place %d", e.Seq, i+1)
		} else if len(e.Text) == 1<<20 {
			messages--
		}
	}
	if messages != 0 {
		t.Errorf("%d messages are missing", messages)
	}
}
