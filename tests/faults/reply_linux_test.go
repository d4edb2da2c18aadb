package faults_test

import (
	"context"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
)

func stream(status int, kind string, body func() io.Reader) scripted.Reply {
	return func(_ context.Context, w http.ResponseWriter, _ scripted.Request) {
		w.Header().Set("Content-Type", kind)
		w.WriteHeader(status)
		_, _ = io.Copy(w, body()) // until vibed hangs up
	}
}

func delta(fields Object) string {
	return "data: " + encode(Object{"choices": []Object{{"index": 0, "delta": fields}}}) + "\n\n"
}

func TestAnEndlessReplyIsCutOffAtItsLimit(t *testing.T) {
	t.Parallel()
	const events, text = "text/event-stream", 16
	call := func(arguments string) Object {
		return Object{"tool_calls": []Object{{"index": 0, "id": "c", "function": Object{"name": "bash", "arguments": arguments}}}}
	}
	replies := map[string]struct{ kind, start, rest string }{
		"text":      {events, "", delta(Object{"content": pages("word", text)})},
		"reasoning": {events, "", delta(Object{"reasoning_content": pages("word", text)})},
		"arguments": {events, delta(call(`{"command":"`)), delta(call(strings.ReplaceAll(pages("word", text), "\n", " ")))},
		"one line":  {events, `data: {"choices":[{"delta":{"content":"`, "x"},
		"comments":  {events, "", ": " + strings.Repeat("still here ", 100) + "\n\n"},
		"no stream": {"application/json", `{"choices":[{"message":{"content":"`, "x"},
	}
	names := slices.Sorted(maps.Keys(replies))
	for _, n := range Random(t).Perm(len(names))[:Rounds(3, len(names))] {
		name, c := names[n], replies[names[n]]
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := capped(t, nil, stream(http.StatusOK, c.kind, func() io.Reader { return io.MultiReader(strings.NewReader(c.start), forever(c.rest)) }))
			stderr := u.want(1, "run", "Talk.").Stderr
			Contains(t, stderr[max(len(stderr)-1000, 0):], "over the limit of 32 MiB")
			same(t, "the next answer", u.want(0, "run", "--continue", "Again.").Stdout, "Done.\n")
		})
	}
	t.Run("an error", func(t *testing.T) {
		t.Parallel()
		u := capped(t, nil, stream(http.StatusBadRequest, "text/plain", func() io.Reader { return forever("no good ") }))
		stderr := u.want(1, "run", "Talk.").Stderr
		Contains(t, stderr, "no good")
		same(t, "the message is short", len(stderr) < 2000, true)
	})
}

// As JSON, with its line breaks escaped, this reply is larger than a frame. It is copied several times on
// its way through the log, so it needs a higher cap than a refusal does.
func TestTheLongestReplyReachesTheViews(t *testing.T) {
	t.Parallel()
	piece := pages("word", 16)
	count := (32 << 20) / len(piece)
	u := cappedAt(t, 2*memoryCap, Start(t, nil, scripted.Raw(http.StatusOK, strings.Repeat(delta(Object{"content": piece}), count)+
		`data: {"choices":[{"index":0,"delta":{},"finish_reason":"stop"}]}`+"\n\ndata: [DONE]\n\n")))
	answer, err := os.Create(filepath.Join(u.Home, "answer"))
	Must(t, err)
	defer answer.Close()
	cmd := u.command("run", "Talk.")
	cmd.Stdout = answer
	same(t, "the run", u.Spawn(cmd).Wait(), Result{})
	same(t, "the answer is whole", u.Read(answer.Name()) == strings.Repeat(piece, count), true)
	same(t, "the next answer", u.want(0, "run", "Again.").Stdout, "Done.\n")
}
