package acp

import (
	"context"
	"strconv"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"vibed/internal/event"
	"vibed/internal/printable"
)

// A choice is an option of a permission request, and the answer that it stands for.
type choice struct {
	sdk.PermissionOption
	decision event.Answer
	reason   string
}

func newChoice(id, name string, kind sdk.PermissionOptionKind, decision event.Answer, reason string) choice {
	return choice{sdk.PermissionOption{OptionId: sdk.PermissionOptionId(id), Name: printable.Line(name), Kind: kind}, decision, reason}
}

// wordChoices are those of a question or a plan.
func (a *approval) wordChoices() (choices []choice) {
	prefix, refusal := "", "Skip"
	if a.Kind == event.Plan {
		prefix, refusal = "Carry it out in mode ", "Keep planning"
	}
	for i, option := range a.Options {
		choices = append(choices, newChoice("option-"+strconv.Itoa(i+1), prefix+option, sdk.PermissionOptionKindAllowOnce, event.Allow, option))
	}
	return append(choices, newChoice(string(event.Deny), refusal, sdk.PermissionOptionKindRejectOnce, event.Deny, ""))
}

func (s *session) takesForms() bool {
	return s.editor.Elicitation != nil && s.editor.Elicitation.Form != nil
}

// elicit asks the model's question in a form, which unlike a permission request takes any words.
func (s *session) elicit(ctx context.Context, a *approval, card sdk.ToolCallId) {
	const field = "answer"
	text := &sdk.ElicitationPropertySchemaString{Type: "string", Title: new("Your answer")}
	if len(a.Options) > 0 {
		text.Description = new(printable.Line("Suggested: " + strings.Join(a.Options, " · ")))
	}
	response, err := s.server.conn.CreateElicitation(ctx, sdk.CreateElicitationRequest{Form: &sdk.CreateElicitationForm{
		Mode: "form", Message: printable.Text(a.Summary), Session: &sdk.ElicitationSessionScope{SessionId: s.id, ToolCallId: &card},
		RequestedSchema: sdk.ElicitationSchema{
			Type: "object", Required: []string{field}, Properties: map[string]sdk.ElicitationPropertySchema{field: {String: text}},
		},
	}})
	switch {
	case err == nil && response.Accept != nil && response.Accept.Content[field].String != nil:
		s.answer(ctx, a, event.Allow, string(*response.Accept.Content[field].String))
	case err == nil && response.Decline != nil:
		s.answer(ctx, a, event.Deny, "")
	default:
		s.unanswered(ctx, a, notAnswered)
	}
}
