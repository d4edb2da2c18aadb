package model

import (
	"bytes"
	"encoding/json"
	"slices"
	"sync"

	"github.com/sashabaranov/go-openai"
)

// chatRequest is the request without its model, messages and tools, which chatExchange writes. Without the
// model, go-openai does not hold other servers to the rules that OpenAI has for a name.
func chatRequest(a *attempt) openai.ChatCompletionRequest {
	var request openai.ChatCompletionRequest
	if !a.quirks.noUsageOption {
		request.StreamOptions = &openai.StreamOptions{IncludeUsage: true}
	}
	if a.facts.dropsCalls {
		request.Stop = []string{endOfCall}
	}
	return request
}

func chatTools(tools []Tool) []openai.Tool {
	var sent []openai.Tool
	for _, tool := range tools {
		function := &openai.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.schema()}
		sent = append(sent, openai.Tool{Type: openai.ToolTypeFunction, Function: function})
	}
	return sent
}

// encodedTools spares each step the encoding of tools that are the same as in the last.
type encodedTools struct {
	mu    sync.Mutex
	tools []Tool
	text  []byte
}

func (e *encodedTools) of(tools []Tool) ([]byte, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !slices.EqualFunc(e.tools, tools, func(a, b Tool) bool {
		return a.Name == b.Name && a.Description == b.Description && bytes.Equal(a.Parameters, b.Parameters)
	}) {
		text, err := json.Marshal(chatTools(tools))
		if err != nil {
			return nil, err
		}
		e.tools, e.text = slices.Clone(tools), text
	}
	return e.text, nil
}

type chatPart struct {
	openai.ChatMessagePart
	CacheControl object `json:"cache_control,omitempty"`
}

type chatMessage struct {
	Role             Role            `json:"role"`
	Content          any             `json:"content,omitempty"`
	Reasoning        string          `json:"reasoning,omitempty"`
	ReasoningContent *string         `json:"reasoning_content,omitempty"`
	ReasoningDetails json.RawMessage `json:"reasoning_details,omitempty"`
	ToolCalls        []any           `json:"tool_calls,omitempty"`
	ToolCallID       string          `json:"tool_call_id,omitempty"`
}

// An extra is what Call.Extra holds. Logs keep it, so its fields keep their names.
type extra struct {
	Origin string                     `json:"origin"`
	Fields map[string]json.RawMessage `json:"fields,omitempty"` // of the call
	// ReasoningDetails belong to the message, and travel with its first call.
	ReasoningDetails json.RawMessage `json:"reasoning_details,omitempty"`
}

// unsigned is Gemini's stand-in for the signature of a call that it did not make.
const unsigned = `{"google":{"thought_signature":"skip_thought_signature_validator"}}`

// chatHead returns the start of the request's JSON object, up to the end of the messages.
func chatHead(a *attempt) ([]byte, error) {
	messages := make([]chatMessage, 0, len(a.request.Messages)+1)
	if !blank(a.request.System) {
		messages = append(messages, toChat(a, &Message{Role: openai.ChatMessageRoleSystem, Text: a.request.System}))
	}
	for i := range a.request.Messages {
		messages = append(messages, toChat(a, &a.request.Messages[i]))
	}
	if a.quirks.cacheMarkers && len(a.request.Tools) > 0 {
		markChat(messages)
	}
	head, err := encode(struct {
		Model    string        `json:"model"`
		Messages []chatMessage `json:"messages"`
	}{a.model, messages})
	return bytes.TrimSuffix(head, []byte("}")), err
}

// markChat puts cache markers where markForCache does.
func markChat(messages []chatMessage) {
	places := []int{0, len(messages) - 1}
	for i := len(messages) - 1; i > 0 && len(places) < 3; i-- {
		if messages[i].Role == Assistant {
			places = append(places, i-1)
		}
	}
	for _, i := range places {
		messages[i].Content.([]chatPart)[0].CacheControl = object{"type": "ephemeral"}
	}
}

// chatContent is a string where it can be. A message that may get a cache marker always has parts, so
// that it stays the same when the marker moves on.
func chatContent(m *Message, markable bool) any {
	if m.Text == "" {
		return nil
	}
	if len(m.Images) == 0 && !markable {
		return m.Text
	}
	parts := []chatPart{{ChatMessagePart: openai.ChatMessagePart{Type: openai.ChatMessagePartTypeText, Text: m.Text}}}
	for _, image := range m.Images {
		url := &openai.ChatMessageImageURL{URL: image.dataURL()}
		parts = append(parts, chatPart{ChatMessagePart: openai.ChatMessagePart{Type: openai.ChatMessagePartTypeImageURL, ImageURL: url}})
	}
	return parts
}

func toChat(a *attempt, m *Message) chatMessage {
	sent := chatMessage{Role: m.Role, Content: chatContent(m, a.quirks.cacheMarkers && m.Role != Assistant), ToolCallID: m.CallID}
	switch rule := a.quirks.reasoning; {
	case m.Role != Assistant:
	case rule == asReasoning:
		sent.Reasoning = m.Reasoning
	case rule == alwaysReasoningContent, rule == asReasoningContent && m.Reasoning != "":
		sent.ReasoningContent = &m.Reasoning
	}
	for i, call := range m.Calls {
		var x extra
		if len(call.Extra) > 0 && (json.Unmarshal(call.Extra, &x) != nil || x.Origin != a.origin()) {
			x = extra{}
		}
		if i == 0 {
			sent.ReasoningDetails = x.ReasoningDetails
			if a.quirks.signedCalls && len(x.Fields) == 0 {
				x.Fields = map[string]json.RawMessage{"extra_content": json.RawMessage(unsigned)}
			}
		}
		sent.ToolCalls = append(sent.ToolCalls, toChatCall(call, x.Fields))
	}
	return sent
}

func toChatCall(call Call, fields map[string]json.RawMessage) any {
	function := openai.FunctionCall{Name: call.Name, Arguments: call.Arguments}
	if len(fields) == 0 {
		return openai.ToolCall{ID: call.ID, Type: openai.ToolTypeFunction, Function: function}
	}
	sent := map[string]any{}
	for name, value := range fields {
		sent[name] = value
	}
	sent["id"], sent["type"], sent["function"] = call.ID, openai.ToolTypeFunction, function
	return sent
}
