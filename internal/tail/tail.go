// Package tail is the view behind `vibed events`: the log as lines of JSON. It knows the daemon only by
// its calls and events.
package tail

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"vibed/internal/client"
	"vibed/internal/printable"
)

// A Tail prints the events after a cursor.
type Tail struct {
	Daemon client.Options
	Since  int64
	Raw    bool // with prompts and the contents of files

	Stdout, Stderr io.Writer
}

// errOutput marks a failure that a new connection would not mend.
var errOutput = errors.New("write the events")

// Once prints what there is, and then the cursor to go on from.
func (t Tail) Once(ctx context.Context) error {
	c, err := client.Connect(ctx, t.Daemon)
	if err != nil {
		return err
	}
	defer c.Close()
	end, err := t.findEnd(ctx, c)
	for err == nil && t.Since < end {
		err = t.next(ctx, c)
	}
	if err == nil {
		fmt.Fprintf(t.Stderr, "cursor: %d\n", t.Since)
	}
	return err
}

// Follow prints events as they come, until ctx ends. It starts the first daemon, and waits for later ones.
func (t Tail) Follow(ctx context.Context) error {
	const firstWait, lastWait = 500 * time.Millisecond, 10 * time.Second
	c, err := client.Connect(ctx, t.Daemon)
	if err != nil {
		return err
	}
	for {
		_, err = t.findEnd(ctx, c)
		for err == nil {
			err = t.next(ctx, c)
		}
		c.Close()
		if ctx.Err() != nil || errors.Is(err, errOutput) {
			return err
		}
		fmt.Fprintf(t.Stderr, "vibed: %s; waiting for the next daemon at cursor %d\n", printable.Prose(err.Error()), t.Since)
		for wait := firstWait; err != nil; wait = min(2*wait, lastWait) {
			select {
			case <-ctx.Done():
				return context.Cause(ctx)
			case <-time.After(wait):
				c, err = client.Attach(ctx, t.Daemon)
			}
		}
	}
}

// findEnd returns the log's last seq. A cursor beyond it is of a log that was deleted, and would hide this one's events.
func (t *Tail) findEnd(ctx context.Context, c *client.Client) (int64, error) {
	state, err := c.State(ctx)
	if err == nil && t.Since > state.Cursor {
		fmt.Fprintf(t.Stderr, "vibed: the log ends at %d, so the cursor %d is of another; reading from the start\n", state.Cursor, t.Since)
		t.Since = 0
	}
	return state.Cursor, err
}

func (t *Tail) next(ctx context.Context, c *client.Client) error {
	events, err := c.Events(ctx, t.Since)
	var lines []byte
	for _, e := range events {
		if t.Since = e.Seq; !t.Raw {
			e.JSON = outline(e.JSON)
		}
		lines = append(append(lines, printable.JSON(e.JSON)...), '\n')
	}
	if _, err := t.Stdout.Write(lines); err != nil {
		return fmt.Errorf("%w: %w", errOutput, err)
	}
	return err
}

// outlineFields say what happened without quoting anyone. A field that is not listed is left out, so
// a new one cannot leak.
var outlineFields = []string{
	"seq", "type", "time", "session", "turn", "role", "author", "unverified", "guest", "call", "tool", "error", "denied", "path",
	"approval", "kind", "answers", "decision", "by", "model", "mode", "sandbox", "usage", "seconds", "state", "verdict",
	"target", "files", "done", "total", "filled", "window", "parent",
}

func outline(line json.RawMessage) json.RawMessage {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(line, &fields) // it has been decoded once already
	out := []byte{'{'}
	for _, name := range outlineFields {
		if value, ok := fields[name]; ok {
			out = fmt.Appendf(out, "%q:%s,", name, value)
		}
	}
	return append(out[:len(out)-1], '}')
}
