package acp

import (
	"fmt"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"vibed/internal/api"
	"vibed/internal/event"
	"vibed/internal/printable"
)

// show turns one of the session's events into updates. It is called with the mutex held.
func (s *session) show(e event.Event) {
	switch e.Type {
	case event.SessionConfigured:
		if s.introduced {
			s.server.background(s.refresh)
		}
	case event.TurnQueued:
		s.entitle(e)
	case event.Message:
		s.message(e)
	case event.StepStarted:
		s.newStep()
	case event.StepRetried:
		s.newStep()
		s.notice(sdk.NoticeSeverityWarning, fmt.Sprintf("Trying again in %.0f s: %s", e.Seconds, e.Reason))
	case event.TextDelta:
		s.reply.WriteString(e.Text)
		s.write(theModel, printable.Text(e.Text))
	case event.ReasoningDelta:
		s.think(e.Text)
	case event.Compacted:
		s.notice(sdk.NoticeSeverityInfo, "The conversation was summarised to make room.")
	case event.StepFinished:
		s.finishStep(e)
	case event.ToolCalled:
		s.call(e)
	case event.ToolOutput:
		s.output(e)
	case event.ToolFinished:
		s.finish(e)
	case event.CheckStarted:
		s.checkCard(e)
	case event.CheckFinished:
		s.checked(e)
	case event.CheckRepair:
		s.notice(sdk.NoticeSeverityInfo, fmt.Sprintf("The check failed, so the model repairs (round %d of %d).", e.Done, e.Total))
	case event.TodoChanged:
		s.showTodos(e.Todos)
	case event.ApprovalSettled:
		if w := s.awaited; w != nil && w.Turn == e.Turn && e.Kind == event.Plan {
			w.planned = e.Decision.Allows()
		}
	case event.Notice:
		s.noticeOf(e)
	case event.GenerationRecorded, event.GenerationUndone, event.GenerationRestored, event.GenerationLost:
		s.generation(e)
	case event.TurnEnded:
		s.end(e)
	}
}

// entitle names a thread after its first turn, as the list of sessions does.
func (s *session) entitle(queued event.Event) {
	if !s.titled {
		s.titled = true
		s.send(sdk.SessionUpdate{SessionInfoUpdate: &sdk.SessionSessionInfoUpdate{Title: sdk.PatchSet(printable.Line(queued.Summary))}})
	}
}

func (s *session) message(e event.Event) {
	if e.Role == event.Assistant {
		if rest, follows := strings.CutPrefix(e.Text, s.reply.String()); follows {
			s.write(theModel, printable.Text(rest))
		}
		s.reply.Reset()
		return
	}
	if w := s.awaited; w != nil && !w.echoed && e.Seq > w.Cursor {
		w.echoed, s.last = true, nobody // the editor has shown its own prompt
		return
	}
	text := printable.Text(e.Text)
	if e.Context != nil {
		text += "\n\n" + escaped(fmt.Sprintf("(%s:%d)", e.Context.Path, e.Context.Line))
	}
	for _, image := range e.Images {
		text += "\n\n" + escaped("("+strings.TrimSpace("image "+image.Name)+")")
	}
	switch {
	case e.Guest:
		text = escaped(e.Author+" (guest):") + " " + text
	case e.Unverified:
		text = escaped(e.Author+" (unverified):") + " " + text
	case e.Author != s.editor.name:
		text = escaped(e.Author+":") + " " + text
	}
	s.write(theUser, text)
}

func (s *session) newStep() {
	s.reply.Reset()
	if s.thought = false; s.last == theModel {
		s.last = vibedItself // so that the next reply begins a paragraph
	}
}

func (s *session) think(text string) {
	if text != "" {
		s.thought = true
		s.send(sdk.UpdateAgentThoughtText(printable.Text(text)))
	}
}

func (s *session) finishStep(e event.Event) {
	if !s.thought {
		s.think(e.Reasoning)
	}
	if e.Window > 0 && e.Parent == "" {
		s.send(sdk.SessionUpdate{UsageUpdate: &sdk.SessionUsageUpdate{Used: int64(e.Filled), Size: int64(e.Window)}})
	}
	if w := s.awaited; w != nil && w.Turn == e.Turn {
		w.usage.Input += e.Usage.Input
		w.usage.Cached += e.Usage.Cached
		w.usage.Output += e.Usage.Output
	}
}

// showTodos sends the to-do list, which ACP calls a plan. Its statuses have ACP's names.
func (s *session) showTodos(todos []event.Todo) {
	entries := make([]sdk.PlanEntry, len(todos))
	for i, todo := range todos {
		entries[i] = sdk.PlanEntry{Content: printable.Line(todo.Text), Status: sdk.PlanEntryStatus(todo.Status), Priority: sdk.PlanEntryPriorityMedium}
	}
	s.send(sdk.UpdatePlan(entries...))
}

func (s *session) noticeOf(e event.Event) {
	switch e.Kind {
	case event.Progress:
		if s.showsNotices() {
			s.notice(sdk.NoticeSeverityInfo, e.Text)
		}
	case event.Setup, event.Trust: // these repeat with every turn
		if !s.noticed[e.Text] {
			s.noticed[e.Text] = true
			s.notice(sdk.NoticeSeverityWarning, e.Text)
		}
	default:
		s.notice(sdk.NoticeSeverityWarning, e.Text)
	}
}

func (s *session) generation(e event.Event) {
	files := "no file"
	if e.Total > 0 {
		files = printable.Line(api.Some(e.Files, e.Total))
	}
	line := fmt.Sprintf("Generation %d changed %s.", e.Turn, files)
	switch {
	case e.Type == event.GenerationLost:
		line = fmt.Sprintf("Closed without saving: %s. /restore %d brings that back.", files, e.Turn)
	case e.Type == event.GenerationRecorded && e.Unlanded:
		line = fmt.Sprintf("Generation %d changed %s, in a draft that has not landed.", e.Turn, files)
	case e.Type == event.GenerationRecorded:
	case e.By == s.editor.name && !s.replaying:
		return // the command reports it
	default:
		line = fmt.Sprintf("Generation %d (%s, by %s) changed %s.", e.Turn, e.Summary, e.By, files)
	}
	shortfalls := api.Generation{Conflicts: e.Conflicts, Uncovered: e.Uncovered}.Report()[1:]
	s.say(append([]string{line}, shortfalls...)...)
}

func (s *session) end(e event.Event) {
	for key, c := range s.cards {
		if c.turn == e.Turn {
			s.send(sdk.UpdateToolCall(c.id, sdk.WithUpdateStatus(sdk.ToolCallStatusFailed)))
			delete(s.cards, key)
		}
	}
	own := s.awaited != nil && s.awaited.Turn == e.Turn
	switch {
	case e.Turn == s.abandoned:
	case e.State == event.Completed:
		s.say(e.VerdictLine())
	case e.State == event.Interrupted && (!own || !s.awaited.stopped):
		s.say(fmt.Sprintf("Turn %d was interrupted: %s.", e.Turn, e.Reason))
	case e.State == event.Failed && (!own || e.Kind == event.OutOfSteps): // else the prompt's error says it
		s.say(fmt.Sprintf("Turn %d failed: %s", e.Turn, e.Reason))
	}
	if own && (e.State != event.Completed || s.awaited.stopped || !s.carryOn(s.awaited)) {
		s.release(e)
	}
}
