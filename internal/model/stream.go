package model

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
)

// An eventStream reads a body as servers write it, and yields each event's JSON in the frame that its reader
// expects.
//
// It takes server-sent events with any line ending, with or without blank lines and a last newline,
// and also bare JSON, from a server that does not stream.
type eventStream struct {
	io.Closer
	frame frame
	done  bool // the server said [DONE], or its format's last word
	idle  int  // bytes read since the owner last saw progress

	lines    *bufio.Scanner
	searched int  // how much of an unfinished line is known to have no line ending
	afterCR  bool // a newline that comes next belongs to the last line
	ready    bytes.Buffer
	err      error

	pending []byte // a payload of several lines, so far
	bare    bool   // the pending payload has no field name
	isError bool   // the event is named "error"
	sawData bool
	stray   []byte // the start of the text that belongs to no event
}

// A frame wraps a payload, which is one line of JSON.
type frame func(payload []byte) []byte

func newEventStream(body io.ReadCloser, f frame) *eventStream {
	e := &eventStream{Closer: body, frame: f, lines: bufio.NewScanner(body)}
	e.lines.Buffer(nil, maxReply)
	e.lines.Split(e.split)
	return e
}

func (e *eventStream) Read(p []byte) (int, error) {
	for e.ready.Len() == 0 {
		switch {
		case e.err != nil:
			return 0, e.err
		case e.done:
			return 0, io.EOF
		case e.idle > maxReply:
			e.err = &failure{kind: tooLarge}
		case e.lines.Scan():
			e.idle += len(e.lines.Bytes()) + 1
			e.line(e.lines.Bytes())
		default:
			e.end(e.lines.Err())
		}
	}
	return e.ready.Read(p)
}

func (e *eventStream) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	start := 0
	if e.afterCR && len(data) > 0 && data[0] == '\n' {
		start = 1
	}
	from := max(start, e.searched)
	if i := bytes.IndexAny(data[from:], "\r\n"); i >= 0 {
		end := from + i
		e.searched, e.afterCR = 0, data[end] == '\r'
		return end + 1, data[start:end], nil
	}
	if atEOF && len(data) > start {
		e.searched = 0
		return len(data), data[start:], nil
	}
	e.searched = len(data)
	return 0, nil, nil
}

func (e *eventStream) line(line []byte) {
	line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
	field, value, _ := bytes.Cut(line, []byte(":"))
	value = bytes.TrimSpace(value)
	switch name := string(field); {
	case len(line) == 0:
		if !e.bare {
			e.flush()
			e.isError = false
		}
	case name == "data", name == "error":
		if e.bare {
			e.flush()
		}
		e.sawData, e.isError = true, e.isError || name == "error"
		e.payload(value)
	case name == "event":
		e.isError = string(value) == "error"
	case name == "", name == "id", name == "retry":
	case len(e.pending) > 0:
		e.payload(line)
	case startsJSON(line):
		e.payload(line)
		e.bare = len(e.pending) > 0
	case len(e.stray) < maxComplaint:
		e.stray = append(append(e.stray, line...), ' ')
	}
}

// payload passes a line on at once if it stands alone, and otherwise keeps it for the event's end.
func (e *eventStream) payload(line []byte) {
	switch {
	case string(line) == "[DONE]":
		e.flush()
		e.done = e.err == nil
	case len(e.pending) > 0:
		e.pending = append(append(e.pending, ' '), line...)
	case startsJSON(line) && json.Valid(line):
		e.emit(line)
	case startsJSON(line), e.isError:
		e.pending = append(e.pending, line...)
	}
}

func (e *eventStream) flush() {
	switch {
	case len(e.pending) == 0:
	case e.isError, json.Valid(e.pending):
		e.emit(e.pending)
	default:
		// To skip it could lose the middle of a call's arguments, and leave them valid.
		e.err = &failure{kind: broken, words: "a part of it is not JSON"}
	}
	e.pending, e.bare = nil, false
}

func (e *eventStream) emit(payload []byte) {
	e.sawData = true
	if e.isError {
		e.err = complaint(0, payload)
	} else {
		e.ready.Write(e.frame(payload))
	}
}

func (e *eventStream) end(err error) {
	switch {
	case errors.Is(err, bufio.ErrTooLong):
		e.err = &failure{kind: tooLarge}
	case err != nil:
		e.err = connectionFailure(err)
	default:
		if e.flush(); e.err != nil {
			return
		}
		// Anything shorter may be a stream that was cut in the name of its first field.
		if e.err = io.EOF; !e.sawData && len(e.stray) > len("event ") {
			e.err = &failure{kind: foreign, words: string(e.stray)}
		}
	}
}

func startsJSON(text []byte) bool { return len(text) > 0 && (text[0] == '{' || text[0] == '[') }
