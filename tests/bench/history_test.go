//go:build linux

package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"vibed/internal/event"
	"vibed/internal/model"
	"vibed/internal/store"
	"vibed/internal/vibetest"
)

// store adds events to the log while no daemon runs.
func (d *desk) store(events ...event.Event) {
	must(d.b, os.MkdirAll(d.Folders().Workspace, 0o700))
	log, err := store.Open(filepath.Join(d.Folders().Workspace, "events.db"))
	must(d.b, err)
	must(d.b, log.Append(events...))
	must(d.b, log.Close())
}

// A history is a session as the loop would have logged it: twenty events a step, of which twelve are
// pieces of the reply, and a compaction every 150 steps.
type history struct {
	events      []event.Event
	turn, steps int
}

const (
	longSession = "long"
	lastWords   = "That was the last step."
)

func stepWords(step int) string { return fmt.Sprintf("This is step %d.", step) }

// afterSession returns a desk without a daemon, whose current session has about so many events in so many
// turns. A real turn comes before it, and each of its own has a copy of that one's generation.
func afterSession(b *testing.B, events, turns int) (*desk, *history) {
	d := newDesk(b, vibetest.Files{"a.go": source(100)})
	d.play(vibetest.Read("a.go"), vibetest.Edit("a.go", "(item7,", "(changed,"))
	d.Want(0, "run", "Change it.")
	d.stop()
	records := filepath.Join(d.Folders().Workspace, "generations.git", "records")
	var record object
	must(b, json.Unmarshal([]byte(d.Read(filepath.Join(records, "1.json"))), &record))
	h := &history{events: []event.Event{{Type: event.SessionSwitched, Session: longSession}}, turn: 1}
	for i := range turns {
		h.addTurn(events * (i + 1) / turns)
		record["number"], record["session"] = h.turn, longSession
		data, err := json.Marshal(record)
		must(b, err)
		d.Write(filepath.Join(records, fmt.Sprint(h.turn, ".json")), string(data))
	}
	h.events[len(h.events)-4].Text = lastWords
	d.store(h.events...)
	return d, h
}

func (h *history) add(events ...event.Event) {
	for _, e := range events {
		e.Session, e.Turn = longSession, h.turn
		h.events = append(h.events, e)
	}
}

// addTurn takes steps until the history has so many events.
func (h *history) addTurn(until int) {
	h.turn++
	task := fmt.Sprint("Task ", h.turn)
	h.add(
		event.Event{Type: event.TurnQueued, Summary: task, Author: "terminal"},
		event.Event{Type: event.Message, Role: event.User, Author: "terminal", Text: task},
		event.Event{Type: event.TurnStarted, Model: "custom/scripted", Mode: "auto", Sandbox: "host"})
	for len(h.events) < until {
		h.addStep(task)
	}
	h.add(
		event.Event{Type: event.StepStarted},
		event.Event{Type: event.Message, Role: event.Assistant, Text: "Done."},
		event.Event{Type: event.StepFinished},
		event.Event{Type: event.GenerationRecorded, Generation: event.Generation{Files: []string{"a.go"}, Total: 1}},
		event.Event{Type: event.TurnEnded, State: event.Completed, Verdict: event.Unchecked})
}

func (h *history) addStep(task string) {
	h.add(event.Event{Type: event.StepStarted})
	if h.steps++; h.steps%150 == 0 {
		h.add(event.Event{Type: event.Compacted, Text: markdown(3000), Reason: "the window was nearly full", Loop: event.Loop{Kept: []event.Words{{Text: task}}}})
	}
	reply := stepWords(h.steps) + " The loop in `weigh` **drops** its last item:\n\n- the bound is off by one\n- no test covers it\n"
	for _, piece := range pieces(reply, len(reply)/12+1) {
		h.add(event.Event{Type: event.TextDelta, Text: piece})
	}
	h.add(
		event.Event{Type: event.Message, Role: event.Assistant, Text: reply},
		event.Event{Type: event.StepFinished, Usage: model.Usage{Input: 40_000, Cached: 39_000, Output: 80}})
	h.addCall()
}

func (h *history) addCall() {
	call := event.Event{Type: event.ToolCalled, Call: fmt.Sprint("call_", h.steps)}
	result := event.Event{Type: event.ToolFinished, Call: call.Call}
	var output []string
	switch h.steps % 3 {
	case 0:
		call.Tool, call.Summary, call.Arguments = "read_file", "read a.go", []byte(`{"path":"a.go"}`)
		result.Output = source(100)
	case 1:
		call.Tool, call.Summary, call.Arguments = "edit", "edit a.go", []byte(`{"path":"a.go","old_string":"old","new_string":"new"}`)
		result.Output, result.Path, result.Diff = "Edited a.go.", "a.go", "--- a/a.go\n+++ b/a.go\n@@ -1,3 +1,3 @@\n above\n-old\n+new\n below\n"
	case 2:
		call.Tool, call.Summary, call.Arguments = "bash", "go test ./...", []byte(`{"command":"go test ./..."}`)
		result.Output = strings.Repeat("ok  \texample/package\t0.012s\n", 36)
		output = pieces(result.Output, len(result.Output)/9)
	}
	h.add(call)
	for _, piece := range output {
		h.add(event.Event{Type: event.ToolOutput, Call: call.Call, Tool: call.Tool, Text: piece})
	}
	result.Tool = call.Tool
	h.add(result)
}
