package session

import (
	"context"
	"errors"
	"io"
	"strings"

	"vibed/agent/tools"
	"vibed/internal/sandbox"
)

const hiddenKey = "[hidden key]"

// A mask hides keys in a text that comes in pieces, also where one is cut in two. It holds nothing
// back: a piece that ends in the start of a key has that hidden at once, and the rest is dropped.
type mask struct {
	secrets
	begun string // the start of a key, with which the pieces so far end
}

// telling is the length from which the start of a key is hidden. Less is often just a word's start.
const telling = 8

func (m *mask) next(piece string) string {
	var out string
	for _, key := range m.secrets {
		rest, ok := strings.CutPrefix(key, m.begun)
		n := min(len(rest), len(piece))
		if m.begun == "" || !ok || rest[:n] != piece[:n] {
			continue
		}
		if len(m.begun) < telling && len(m.begun)+n >= telling {
			out = hiddenKey
		} else if len(m.begun) < telling {
			out = piece[:n]
		}
		if n < len(rest) {
			m.begun += piece
			return out
		}
		piece = piece[n:]
		break
	}
	piece, m.begun = m.scrub(piece), ""
	for _, key := range m.secrets {
		for n := min(len(key)-1, len(piece)); n > len(m.begun); n-- {
			if strings.HasSuffix(piece, key[:n]) {
				m.begun = key[:n]
			}
		}
	}
	if len(m.begun) >= telling {
		piece = strings.TrimSuffix(piece, m.begun) + hiddenKey
	}
	return out + piece
}

// A maskedBox hides keys in what commands print, before any of it is stored.
type maskedBox struct {
	sandbox.Sandbox
	secrets secrets
}

func (b maskedBox) Start(ctx context.Context, command sandbox.Command) (sandbox.Process, error) {
	command.Output = &maskedOutput{command.Output, mask{secrets: b.secrets}}
	return b.Sandbox.Start(ctx, command)
}

type maskedOutput struct {
	to io.Writer
	mask
}

func (o *maskedOutput) Write(data []byte) (int, error) {
	_, err := io.WriteString(o.to, o.next(string(data)))
	return len(data), err
}

// maskedFiles keeps a model that was shown a placeholder from writing it over the key.
type maskedFiles struct {
	tools.Files
	secrets secrets
}

// Unwrap lets the tools see that the files are a draft's.
func (f maskedFiles) Unwrap() tools.Files { return f.Files }

func (f maskedFiles) Update(ctx context.Context, path string, change func(string, bool) (string, error)) error {
	return f.Files.Update(ctx, path, func(old string, exists bool) (string, error) {
		text, err := change(old, exists)
		if err == nil && strings.Count(text, hiddenKey) > strings.Count(old, hiddenKey) && f.secrets.scrub(old) != old {
			return "", errors.New(hiddenKey + " stands for a key that you are not shown, and would replace it; edit around it")
		}
		return text, err
	})
}
