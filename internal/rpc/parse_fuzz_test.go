package rpc

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"strings"
	"testing"
)

type sink struct{ bytes.Buffer }

func (*sink) Close() error { return nil }

// Whatever a frame holds, it is either read or refused, and the next one is read.
func FuzzFraming(f *testing.F) {
	const next, limit = `{"jsonrpc":"2.0","id":7,"method":"next"}`, 100
	f.Add("", `{"jsonrpc":"2.0","method":"note"}`)
	f.Add("Content-Length: 99999999999999999999\r\n\r\n", "Content-Length: 5\r\n\r\n")
	f.Add("content-length:-1\n\nCONTENT-LENGTH: 2\n\n[]", strings.Repeat("x", 2*limit))
	frame := func(body string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body) }
	read := func(input string) (messages, refusals int) {
		out := &sink{}
		s := &stream{pipe: out, in: bufio.NewReaderSize(strings.NewReader(input), 64), limit: limit, ended: func(error) {}}
		for ; ; messages++ {
			if _, _, err := s.Read(context.Background()); err != nil {
				return messages, strings.Count(out.String(), "\r\n\r\n{")
			}
		}
	}
	f.Fuzz(func(t *testing.T, junk, body string) {
		read(junk)
		if messages, refusals := read(frame(body) + frame(next)); messages == 0 || messages+refusals != 2 || (len(body) > limit && refusals == 0) {
			t.Errorf("%d were read and %d refused", messages, refusals)
		}
	})
}
