package agent

import (
	"strings"
	"sync"
	"time"

	"vibed/internal/event"
)

// deltaInterval is the least time between two events of a stream, and so the longest that text waits.
const deltaInterval = 8 * time.Millisecond

// deltas records a reply's text and reasoning as they arrive, in batches: an event for each token
// would make the log many times larger than the text.
type deltas struct {
	to   recorder
	stop func() // ends a reply that repeats itself

	mu      sync.Mutex // held while recording, which keeps the batches in order
	kind    event.Type // of pending and recent
	pending strings.Builder
	recent  []byte      // the end of the stream
	pieces  int         // since recent was last looked at
	timer   *time.Timer // runs while further text has to wait
}

func (d *deltas) Text(delta string)      { d.add(event.TextDelta, delta) }
func (d *deltas) Reasoning(delta string) { d.add(event.ReasoningDelta, delta) }

func (d *deltas) Notice(text string) {
	d.to.Record(event.Event{Type: event.Notice, Kind: event.Progress, Text: text})
}

func (d *deltas) Retry(cause error, wait time.Duration) {
	d.close()
	d.to.Record(event.Event{Type: event.StepRetried, Reason: cause.Error(), Seconds: wait.Seconds()})
}

func (d *deltas) add(kind event.Type, delta string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if kind != d.kind {
		d.record()
		d.kind, d.recent = kind, d.recent[:0]
	}
	d.pending.WriteString(delta)
	if d.timer == nil {
		d.flush()
	}
	d.watch(delta)
}

// watch counts pieces, not bytes: what a server sends in a few large ones was written already, and has an end.
func (d *deltas) watch(delta string) {
	if d.recent = append(d.recent, delta...); len(d.recent) > 2*endlessBytes {
		d.recent = append(d.recent[:0], d.recent[len(d.recent)-endlessBytes:]...)
	}
	if d.pieces++; d.pieces%256 == 0 && repeats(string(d.recent), endlessBytes) {
		d.stop()
	}
}

func (d *deltas) flush() {
	if d.record() {
		d.timer = time.AfterFunc(deltaInterval, func() {
			d.mu.Lock()
			defer d.mu.Unlock()
			d.flush()
		})
	}
}

// close records the text that still waits.
func (d *deltas) close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.record()
	d.recent = nil
}

func (d *deltas) record() bool {
	if d.timer != nil {
		d.timer.Stop()
		d.timer = nil
	}
	if d.pending.Len() == 0 {
		return false
	}
	d.to.Record(event.Event{Type: d.kind, Text: d.pending.String()})
	d.pending.Reset()
	return true
}

// Text is endless once this much of its end is one piece, eight times over or more. Less is enough
// where the model went on until its output limit.
const (
	endlessBytes = 16 << 10
	cutBytes     = 2 << 10
)

// repeats reports whether the last span bytes of text are one piece over and over.
func repeats(text string, span int) bool {
	if len(text) < span {
		return false
	}
	tail := text[len(text)-span:]
	for period := 1; period <= span/8; period++ {
		if tail[period:] == tail[:span-period] {
			return true
		}
	}
	return false
}
