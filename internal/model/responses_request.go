package model

import (
	"crypto/sha256"
	"encoding/hex"
)

func responsesRequest(a *attempt) object {
	request := object{"model": a.model, "input": responsesInput(a), "stream": true, "store": false}
	if !blank(a.request.System) {
		request["instructions"] = a.request.System
	}
	if a.quirks.reasons {
		request["include"] = []string{"reasoning.encrypted_content"}
		if !a.quirks.noSummary {
			request["reasoning"] = object{"summary": "auto"}
		}
	}
	var tools []object
	for _, tool := range a.request.Tools {
		// Left open, strict would be on, and the model would have to fill in every optional argument.
		tools = append(tools, object{"type": "function", "name": tool.Name, "description": tool.Description, "parameters": tool.schema(), "strict": false})
	}
	if tools != nil {
		// Requests that open alike are routed to the same cache.
		opening := sha256.Sum256([]byte(a.request.System + a.request.Messages[0].Text))
		request["tools"], request["prompt_cache_key"] = tools, hex.EncodeToString(opening[:16])
	}
	return request
}

func responsesInput(a *attempt) []any {
	var input []any
	for i := range a.request.Messages {
		switch m := &a.request.Messages[i]; m.Role {
		case User:
			input = append(input, object{"role": User, "content": responsesContent(m)})
		case Result:
			input = append(input, object{"type": "function_call_output", "call_id": m.CallID, "output": responsesContent(m)})
		case Assistant:
			for _, s := range a.sections(m) {
				input = append(input, responsesItem(s))
			}
		}
	}
	return input
}

func responsesItem(s section) any {
	switch {
	case s.sealed != nil:
		return s.sealed
	case s.call != nil:
		return object{"type": "function_call", "call_id": s.call.ID, "name": s.call.Name, "arguments": s.call.Arguments}
	case s.phase != "":
		return object{"role": Assistant, "content": s.text, "phase": s.phase}
	default:
		return object{"role": Assistant, "content": s.text}
	}
}

func responsesContent(m *Message) any {
	if len(m.Images) == 0 {
		return m.Text
	}
	parts := []object{{"type": "input_text", "text": m.Text}}
	for _, image := range m.Images {
		parts = append(parts, object{"type": "input_image", "image_url": image.dataURL(), "detail": "auto"})
	}
	return parts
}
