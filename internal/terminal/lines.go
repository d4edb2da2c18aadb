package terminal

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"vibed/internal/api"
)

// A line is one line of input, or the reason why there is none.
type line struct {
	text string
	// after names the question that was asked before the line was written, if that is certain.
	after string
	err   error
}

// A lineReader tells an answer from a line that was on its way already. It takes a line for an answer
// only if it has seen the input run empty since the question was asked.
type lineReader struct {
	fd     int
	buffer *bufio.Reader

	mu       sync.Mutex
	question string
	waiting  bool   // at the start of a line, with nothing read of it
	after    string // for the line that it waits for
}

func newLineReader(in *os.File) *lineReader {
	return &lineReader{fd: int(in.Fd()), buffer: bufio.NewReader(in)}
}

// ask is called just before a question is printed.
func (r *lineReader) ask(question string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.question = question; r.waiting && !readable(r.fd, &unix.Timeval{}) {
		r.after = question
	}
}

// read sends each line, and at last io.EOF.
func (r *lineReader) read(ctx context.Context, lines chan<- line) {
	send := func(l line) {
		select {
		case lines <- l:
		case <-ctx.Done():
		}
	}
	for ctx.Err() == nil {
		after := r.await()
		text, err := r.next()
		if len(text) > api.MaxMessage {
			send(line{err: errors.New("a line is longer than a message's limit of 1 MiB, and was not sent")})
			for errors.Is(err, bufio.ErrBufferFull) {
				_, err = r.buffer.ReadSlice('\n')
			}
		} else if text != "" {
			send(line{text: strings.ToValidUTF8(text, "\ufffd"), after: after})
		}
		if err != nil {
			if !errors.Is(err, io.EOF) {
				send(line{err: fmt.Errorf("read standard input: %w", err)})
			}
			send(line{err: io.EOF})
			return
		}
	}
}

func (r *lineReader) await() (after string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.buffer.Buffered() > 0 || readable(r.fd, &unix.Timeval{}) {
		return ""
	}
	r.waiting, r.after = true, r.question
	r.mu.Unlock()
	readable(r.fd, nil)
	r.mu.Lock()
	r.waiting = false
	return r.after
}

// next reads no more of a line than shows that it is too long, since it may never end.
func (r *lineReader) next() (string, error) {
	var text []byte
	for {
		part, err := r.buffer.ReadSlice('\n')
		if text = append(text, part...); len(text) > api.MaxMessage+len("\r\n") || !errors.Is(err, bufio.ErrBufferFull) {
			return strings.TrimSuffix(strings.TrimSuffix(string(text), "\n"), "\r"), err
		}
	}
}

// readable uses select, since poll does not work on macOS's terminals. An error counts as readable: the read reports it.
func readable(fd int, timeout *unix.Timeval) bool {
	for {
		var set unix.FdSet
		set.Set(fd)
		if n, err := unix.Select(fd+1, &set, nil, nil, timeout); !errors.Is(err, unix.EINTR) {
			return n != 0
		}
	}
}
