package agent

import (
	"crypto/rand"
	"slices"
	"strings"

	"vibed/internal/model"
	"vibed/internal/salvage"
)

// recoverCalls makes a whole reply what the model meant it to be. It reports whether the reply
// begins a call as text that cannot be run. Nothing is recovered from a reply that was cut off.
func recoverCalls(reply *model.Reply, request model.Request) (broken bool) {
	if len(reply.Calls) == 0 {
		found := salvage.Text(reply.Text, request.Tools)
		if len(found.Calls) == 0 || reply.Cut {
			return found.Broken || len(found.Calls) > 0
		}
		if quotes(found.Source, request.Messages) {
			return false
		}
		reply.Text, reply.Calls = found.Prose, found.Calls
		for i := range reply.Calls {
			reply.Calls[i].ID = rand.Text()[:9]
		}
	}
	for i, call := range reply.Calls {
		if !reply.Cut {
			reply.Calls[i] = salvage.Call(call, request.Tools)
		}
	}
	return false
}

// quotes reports whether the model has only copied text that a file or a command showed it.
func quotes(text string, history []model.Message) bool {
	text = bare(text)
	return slices.ContainsFunc(history, func(m model.Message) bool {
		return m.Role == model.Result && strings.Contains(bare(m.Text), text)
	})
}

// bare leaves out white space, and the numbers that read_file puts before lines.
func bare(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if rest := strings.TrimLeft(line, "0123456789"); strings.HasPrefix(rest, "\t") {
			line = rest
		}
		for word := range strings.FieldsSeq(line) {
			out.WriteString(word)
		}
	}
	return out.String()
}
