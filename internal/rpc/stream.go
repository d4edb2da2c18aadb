package rpc

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync"

	"go.lsp.dev/jsonrpc2"
)

// MaxFrame is the largest message that is read or written.
const MaxFrame = 32 << 20

// ErrTooLarge is the answer to a frame beyond [MaxFrame].
var ErrTooLarge = jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the message is larger than the limit of 32 MiB")

// A stream is LSP's framing. The library's own ends the connection at the first frame that is not
// JSON and takes up to 1 GiB; this one answers such frames with an error and reads on.
type stream struct {
	pipe  io.ReadWriteCloser
	in    *bufio.Reader
	limit int64 // of a frame that is read
	ended func(error)
	// skipped is told the start of each frame that was too large to read.
	skipped func(start []byte)

	writing sync.Mutex
}

func (s *stream) Read(context.Context) (jsonrpc2.Message, int64, error) {
	for {
		frame, err := s.frame()
		if err != nil {
			s.ended(err)
			return nil, 0, err
		}
		message, err := jsonrpc2.DecodeMessage(frame)
		if err == nil {
			return message, int64(len(frame)), nil
		}
		s.refuse(jsonrpc2.NewError(jsonrpc2.ParseError, "the frame is not a JSON-RPC message: "+err.Error()))
	}
}

func (s *stream) refuse(why error) {
	_, _ = s.Write(context.Background(), jsonrpc2.NewResponse(jsonrpc2.ID{}, nil, why))
}

// frame returns the next one that is within the limit. It refuses any other before skipping it, which may never end.
func (s *stream) frame() ([]byte, error) {
	for {
		length, err := s.header()
		if err != nil {
			return nil, err
		}
		if length <= s.limit {
			frame := make([]byte, length)
			_, err = io.ReadFull(s.in, frame)
			return frame, err
		}
		s.refuse(ErrTooLarge)
		if start, _ := s.in.Peek(s.in.Size()); s.skipped != nil {
			s.skipped(start)
		}
		if _, err := io.CopyN(io.Discard, s.in, length); err != nil {
			return nil, err
		}
	}
}

// header finds the next Content-Length wherever it stands in its line, and so finds its way back
// after a frame whose length was wrong.
func (s *stream) header() (int64, error) {
	for length, read := int64(-1), int64(0); ; {
		line, err := s.in.ReadSlice('\n')
		if read <= s.limit && read+int64(len(line)) > s.limit {
			s.refuse(ErrTooLarge)
		}
		if read += int64(len(line)); errors.Is(err, bufio.ErrBufferFull) {
			continue
		} else if err != nil {
			return 0, err
		}
		line = bytes.ToLower(bytes.TrimSpace(line))
		if len(line) == 0 && length >= 0 {
			return length, nil
		}
		if _, value, ok := bytes.Cut(line, []byte("content-length:")); ok {
			// A number that is out of range comes back as the nearest that is not.
			if length, err = strconv.ParseInt(string(bytes.TrimSpace(value)), 10, 64); errors.Is(err, strconv.ErrSyntax) {
				length = -1
			}
		}
	}
}

type sentKey struct{}

// OnSent returns a context for one call that tells sent the call's id, as it goes out.
func OnSent(ctx context.Context, sent func(jsonrpc2.ID)) context.Context {
	return context.WithValue(ctx, sentKey{}, sent)
}

func (s *stream) Write(ctx context.Context, message jsonrpc2.Message) (int64, error) {
	const room = 32 // for the header, so that the frame goes out in one write
	frame := jsonrpc2.AppendMessage(make([]byte, room, 512), message)
	if sent, ok := ctx.Value(sentKey{}).(func(jsonrpc2.ID)); ok {
		// The library passes a type of its own, so the id is read back from the bytes.
		if decoded, _ := jsonrpc2.DecodeMessage(frame[room:]); decoded != nil {
			defer sent(decoded.(*jsonrpc2.Call).ID())
		}
	}
	header := fmt.Sprintf("Content-Length: %d\r\n\r\n", len(frame)-room)
	frame = frame[room-len(header):]
	copy(frame, header)
	s.writing.Lock()
	defer s.writing.Unlock()
	n, err := s.pipe.Write(frame)
	if err != nil {
		s.ended(err)
	}
	return int64(n), err
}

func (s *stream) Close() error { return s.pipe.Close() }
