package script

import (
	"fmt"
	"strings"

	"vibed/internal/api"
	"vibed/internal/client"
	"vibed/internal/event"
	"vibed/internal/printable"
)

// A printer writes a turn as plain lines.
type printer struct {
	Run
	said      string            // a reply, until it is clear whether it is the answer
	calls     map[string]string // summaries by call
	subagents []string          // their calls
	denied    []string
	nobody    bool // a call was denied only because there was nobody to ask
	untrusted string
}

func (p *printer) print(e client.Event) error {
	p.note(e.Event)
	if p.JSON {
		_, err := fmt.Fprintf(p.Stdout, "%s\n", printable.JSON(e.JSON))
		p.conclude(e.Event)
		return err
	}
	defer p.conclude(e.Event)
	if p.question(e.Event) || p.subagent(e.Event) {
		return nil
	}
	switch e.Type {
	case event.Message:
		if e.Role == event.Assistant {
			p.said = strings.TrimSpace(e.Text)
		}
	case event.StepStarted:
		return p.answer()
	case event.TurnEnded:
		if e.State == event.Completed {
			return p.answer()
		}
		p.aside()
	case event.ToolCalled:
		p.aside()
		p.progress("> %s", printable.Line(printable.Cut(e.Summary, 500)))
	case event.ToolFinished:
		if e.Error {
			p.progress("  %s", printable.Line(printable.Cut(gist(e.Event), 300)))
		}
	case event.TodoChanged:
		for _, todo := range e.Todos {
			p.progress("  %s", printable.Line(todo.String()))
		}
	case event.CheckStarted:
		p.progress("> check: %s", printable.Line(printable.Cut(e.Summary, 500)))
	case event.CheckFinished:
		if lines := strings.Split(strings.TrimSpace(e.Output), "\n"); e.Verdict == event.FailedCheck {
			p.progress("  %s", printable.Text(printable.Cut(strings.Join(lines[max(len(lines)-15, 0):], "\n  "), 3000)))
		}
	case event.CheckRepair:
		p.aside()
		p.progress("The check failed; back to the model, round %d of %d.", e.Done, e.Total)
	case event.StepRetried:
		p.progress("%s; trying again in %.1f s.", strings.TrimSuffix(printable.Prose(e.Reason), "."), e.Seconds)
	case event.Compacted:
		p.progress("%s", e.CompactedLine())
	case event.BaselineProgress:
		p.progress("Keeping a copy of the files for undo: %d of %d.", e.Done, e.Total)
	case event.GenerationRecorded:
		if e.Total > 0 && !e.Unlanded {
			p.progress("Generation %d changed %s.", e.Turn, printable.Line(api.Some(e.Files, e.Total)))
		}
		for _, left := range e.Uncovered {
			if left.Path == "." {
				p.progress("Generation %d cannot be undone wholly: %s", e.Turn, printable.Prose(left.Reason))
			}
		}
	case event.ApprovalOpened:
		p.progress("Waiting for an answer in another view: %s\n  %s", printable.Line(e.Summary), printable.Prose(e.Reason))
	case event.ApprovalSettled:
		p.progress("  %s, by %s", e.Decision, printable.Prose(e.By))
	}
	return nil
}

// question writes the model's question and what came of it, and reports whether the event was about one.
func (p *printer) question(e event.Event) bool {
	switch {
	case e.Type == event.ApprovalOpened && e.Kind == event.Question:
		p.progress("Waiting for an answer in another view.")
		for _, option := range e.Options {
			p.progress("  - %s", printable.Line(option))
		}
	case e.Type == event.ApprovalSettled && e.Kind == event.Question && e.Reason != "":
		p.progress("  %s answered: %s", printable.Prose(e.By), printable.Line(printable.Cut(e.Reason, 500)))
	case e.Type == event.ToolFinished && e.Tool == "ask_user" && !p.Wait && !e.Error:
		p.progress("  Nobody is there to answer, so the model decides. With --wait you can answer in another view.")
	default:
		return false
	}
	return true
}

// heldUpBy tells of an approval, if it is that of a turn before the script's.
func (p *printer) heldUpBy(open event.Event, turn int) {
	if open.Turn < turn {
		p.progress("Turn %d waits for an answer, which `vibed` can give: %s", open.Turn, printable.Line(open.Summary))
	}
}

// note keeps what the end of the run reports, in either form of output.
func (p *printer) note(e event.Event) {
	switch {
	case e.Type == event.ToolCalled:
		p.calls[e.Call] = e.Summary
	case e.Type == event.ToolFinished && e.Denied:
		p.denied = append(p.denied, p.calls[e.Call])
		p.nobody = p.nobody || e.Kind == event.Unattended
	case e.Type == event.Notice && e.Denied:
		p.denied = append(p.denied, e.Summary)
	case e.Type == event.Notice && e.Kind == event.Trust:
		p.untrusted = e.Text
	case e.Type == event.Notice && e.Kind != event.Tests:
		p.progress("%s", printable.Text(e.Text))
	}
}

func (p *printer) conclude(e event.Event) {
	if e.Type != event.TurnEnded {
		return
	}
	if verdict := e.VerdictLine(); verdict != "" {
		p.progress("%s", printable.Prose(verdict))
	}
	if usage := e.UsageLine(); usage != "" {
		p.progress("%s", usage)
	}
	if len(p.denied) > 0 {
		p.progress("Denied:")
	}
	for _, summary := range p.denied {
		p.progress("  %s", printable.Line(printable.Cut(summary, 500)))
	}
	if p.nobody {
		p.progress("Nobody was there to approve. With --wait you can answer in your editor or in `vibed`; " +
			"with --mode auto, commands run unasked in the sandbox.")
	}
	if p.untrusted != "" {
		p.progress("%s", printable.Text(p.untrusted))
	}
	if e.State != event.Completed {
		p.progress("vibed: turn %d %s: %s", e.Turn, e.State, printable.Text(e.Reason))
	}
}

// gist picks the line that says what went wrong: a command's output ends with it, and an error starts with it.
func gist(e event.Event) string {
	lines := strings.Split(strings.TrimSpace(e.Output), "\n")
	if (e.Tool == "bash" || e.Tool == "subagent") && !e.Denied {
		return lines[len(lines)-1]
	}
	return lines[0]
}

func (p *printer) answer() (err error) {
	if p.said != "" {
		_, err = fmt.Fprintln(p.Stdout, printable.Text(p.said))
	}
	p.said = ""
	return err
}

func (p *printer) aside() {
	if p.said != "" {
		p.progress("%s", printable.Text(p.said))
	}
	p.said = ""
}

func (p *printer) progress(format string, args ...any) { fmt.Fprintf(p.Stderr, format+"\n", args...) }
