// Package loop_test holds the loop to what it promises, through the built program.
package loop_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"vibed/internal/event"
	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
)

func TestMain(m *testing.M) { Main(m) }

func logged(env *Env, kind event.Type) (events []event.Event) {
	env.T.Helper()
	for line := range strings.Lines(env.Want(0, "events", "--once", "--raw").Stdout) {
		var e event.Event
		if Must(env.T, json.Unmarshal([]byte(line), &e)); e.Type == kind {
			events = append(events, e)
		}
	}
	return events
}

func times(n int, replies ...scripted.Reply) (all []scripted.Reply) {
	for range n {
		all = append(all, replies...)
	}
	return all
}

// extends reports whether next is the same bytes as last, with more messages.
func extends(t *testing.T, last, next scripted.Request) bool {
	t.Helper()
	split := func(r scripted.Request) (messages, rest []byte) {
		var body struct{ Messages json.RawMessage }
		Must(t, json.Unmarshal(r.Body, &body))
		return bytes.TrimSuffix(body.Messages, []byte("]")), bytes.Replace(r.Body, body.Messages, nil, 1)
	}
	old, oldRest := split(last)
	messages, rest := split(next)
	return bytes.HasPrefix(messages, old) && bytes.Equal(oldRest, rest)
}

// resume sends a message from a new view.
func resume(env *Env, text string) {
	env.T.Helper()
	view := env.Attach("tester")
	view.WantEnd(view.Say(text), event.Completed)
}

func crash(view *View, env *Env) {
	env.T.Helper()
	Must(env.T, syscall.Kill(view.Welcome.Pid, syscall.SIGKILL))
	Until(env.T, "the connection to close", func() bool {
		_, err := view.State(env.Context())
		return err != nil
	})
}

func request(t *testing.T, method, address string, body any) (status int, kind, text string) {
	t.Helper()
	data, err := json.Marshal(body)
	Must(t, err)
	r, err := http.NewRequestWithContext(t.Context(), method, address, bytes.NewReader(data))
	Must(t, err)
	response, err := http.DefaultClient.Do(r)
	Must(t, err)
	defer response.Body.Close()
	data, err = io.ReadAll(response.Body)
	Must(t, err)
	return response.StatusCode, response.Header.Get("Content-Type"), string(data)
}
