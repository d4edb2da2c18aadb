package api

import (
	"encoding/json"

	"vibed/internal/event"
)

// A Tool is one of vibed's own, as an outside model is told of it.
type Tool struct {
	Name, Description string
	Parameters        json.RawMessage // a JSON schema
}

// A ToolCall is an outside model's use of a [Tool].
type ToolCall struct {
	// Caller is the same for all calls of one conversation, which share their grants and the files read.
	Caller    string          `json:"caller"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
}

// A ToolReceipt has the result of a call that needed no turn, and else names its turn.
type ToolReceipt struct {
	Receipt
	Result *Result `json:"result,omitempty"`
}

// ResultOf names a turn, and who asks about it.
type ResultOf struct {
	Turn   int    `json:"turn"`
	Caller string `json:"caller,omitempty"`
}

// A Result is what has come of a turn so far.
type Result struct {
	Turn    int         `json:"turn,omitempty"`
	State   event.State `json:"state"`
	Text    string      `json:"text"`             // the model's last reply, or the output of an outside call
	Failed  bool        `json:"failed,omitempty"` // that call went wrong or was denied
	Verdict string      `json:"verdict,omitempty"`
	Reason  string      `json:"reason,omitempty"`
	Files   []string    `json:"files,omitempty"` // the first of those that changed, if Total is more
	Total   int         `json:"total,omitempty"`
	Notes   []string    `json:"notes,omitempty"` // of work that did not land, changed tests and protected paths
	Images  [][]byte    `json:"images,omitempty"`
	Outside bool        `json:"outside,omitempty"` // it is an outside call's
}

// An Audience counts the views in which a person could answer an approval now.
type Audience struct {
	Views int `json:"views"`
}
