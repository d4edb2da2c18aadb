package export

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"vibed/internal/api"
	"vibed/internal/event"
	"vibed/internal/printable"
)

// Markdown writes the thread turn by turn. Every message is a quotation and every output a code block,
// so that nothing in one can pass for a part of the document, or swallow the rest of it.
func (t Thread) Markdown(w io.Writer) error {
	d := document{out: bufio.NewWriter(w), calls: map[string]string{}}
	fmt.Fprintf(d.out, "# Session %s\n", span(t.Session))
	// A turn that waited has its first events among those of the one before.
	events := slices.Clone(t.events)
	slices.SortStableFunc(events, func(a, b event.Event) int { return a.Turn - b.Turn })
	for i, e := range events {
		if e.Type == event.StepStarted && e.Parent == "" {
			d.reasoning(events[i+1:])
		}
		d.add(e)
	}
	return d.out.Flush()
}

type document struct {
	out   *bufio.Writer
	calls map[string]string // the summaries of the open ones
}

func (d document) block(format string, args ...any) { fmt.Fprintf(d.out, "\n"+format+"\n", args...) }

func (d document) add(e event.Event) {
	switch e.Type {
	case event.SessionForked:
		d.block("A fork of session %s after turn %d.", span(e.Origin), e.Target)
	case event.TurnQueued:
		d.block("## Turn %d\n\n%s", e.Turn, e.Time.UTC().Format("2006-01-02 15:04 UTC"))
	case event.Message:
		d.message(e)
	case event.ToolCalled:
		d.calls[e.Call] = e.Summary
	case event.ToolFinished:
		d.call(e)
	case event.CheckFinished:
		d.block("**Check** %s: %s", span(e.Summary), e.Verdict)
		d.code("", e.Output)
	case event.Compacted:
		d.block("%s", escape(e.CompactedLine()))
	case event.GenerationRecorded, event.GenerationUndone, event.GenerationRestored:
		if e.Type != event.GenerationRecorded {
			d.block("## Generation %d: %s", e.Turn, escape(e.Summary))
		}
		if e.Total > 0 {
			d.block("Changed %s.", escape(api.Some(e.Files, e.Total)))
		}
	case event.TurnEnded:
		outcome := fmt.Sprintf("Turn %d %s.", e.Turn, e.State)
		if e.State != event.Completed {
			outcome = fmt.Sprintf("Turn %d %s: %s.", e.Turn, e.State, strings.TrimSuffix(e.Reason, "."))
		}
		d.block("%s", escape(strings.Join(strings.Fields(outcome+" "+e.VerdictLine()+" "+e.UsageLine()), " ")))
	}
}

// reasoning writes that of the step which these events begin with, since the log has it after the reply.
func (d document) reasoning(step []event.Event) {
	i := slices.IndexFunc(step, func(e event.Event) bool {
		return e.Parent == "" && (e.Type == event.StepFinished || e.Type == event.StepStarted)
	})
	if i >= 0 && strings.TrimSpace(step[i].Reasoning) != "" {
		d.block("<details><summary>Reasoning</summary>")
		d.code("", step[i].Reasoning)
		d.block("</details>")
	}
}

func (d document) message(e event.Event) {
	who := "**" + escape(cmp.Or(e.Author, e.Role)) + "**"
	if e.Guest {
		who += " (guest)"
	} else if e.Unverified {
		who += " (unverified)"
	}
	if c := e.Context; c != nil {
		who += " at " + span(fmt.Sprintf("%s:%d", c.Path, c.Line))
	}
	d.block("%s", who)
	if text := strings.Trim(printable.Text(e.Text), "\n"); text != "" {
		d.block("> %s", strings.NewReplacer("\r\n", "\n> ", "\r", "\n> ", "\n", "\n> ").Replace(text))
	}
	d.images(e)
}

func (d document) call(e event.Event) {
	title, outcome := "Tool", ""
	if e.Parent != "" {
		title = "Delegated tool"
	}
	if e.Denied {
		outcome = ": denied"
	} else if e.Error {
		outcome = ": failed"
	}
	d.block("**%s** %s%s", title, span(cmp.Or(d.calls[e.Call], e.Tool)), outcome)
	if delete(d.calls, e.Call); e.Diff != "" {
		d.code("diff", e.Diff)
	} else {
		d.code("", e.Output)
	}
	d.images(e)
}

func (d document) images(e event.Event) {
	for _, image := range e.Images {
		d.block("Image: %s", span(cmp.Or(image.Name, image.ID)))
	}
}

func (d document) code(language, text string) {
	if text = strings.Trim(printable.Text(text), "\n"); text != "" {
		fence := printable.Fence(text)
		d.block("%s%s\n%s\n%s", fence, language, text, fence)
	}
}

// span returns a text as inline code.
func span(text string) string {
	text = printable.Line(text)
	fence := printable.Backticks(text)
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

func escape(text string) string {
	var out strings.Builder
	for _, r := range printable.Prose(text) {
		if strings.ContainsRune("\\`*_[]<>&~#|", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}
