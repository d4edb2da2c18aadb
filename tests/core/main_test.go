// Package core_test uses the built program from the shell and over its socket.
package core_test

import (
	"encoding/json"
	"strings"
	"testing"

	"vibed/internal/event"
	"vibed/internal/vibetest"
)

func TestMain(m *testing.M) { vibetest.Main(m) }

func parse(t *testing.T, lines string) (events []event.Event) {
	t.Helper()
	for line := range strings.Lines(lines) {
		var e event.Event
		vibetest.Must(t, json.Unmarshal([]byte(line), &e))
		events = append(events, e)
	}
	return events
}
