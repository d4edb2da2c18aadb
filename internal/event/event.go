// Package event defines the entries of a workspace's log, as stored and as every view gets them.
// docs/protocol.md is their reference. Fields and types are only ever added. It knows neither how
// events are stored nor who reads them.
package event

import (
	"bytes"
	"encoding/json"
	"time"

	"vibed/internal/model"
)

// An Event is one numbered, immutable entry in the log. Which fields it has depends on its Type.
type Event struct {
	Seq     int64     `json:"seq"`
	Type    Type      `json:"type"`
	Time    time.Time `json:"time,omitzero"`
	Session string    `json:"session,omitempty"`
	Turn    int       `json:"turn,omitempty"`

	Role       string   `json:"role,omitempty"`
	Text       string   `json:"text,omitempty"`
	Author     string   `json:"author,omitempty"`
	Unverified bool     `json:"unverified,omitempty"` // Author is a name that a person gave
	Guest      bool     `json:"guest,omitempty"`      // it came through the guest link
	Context    *Context `json:"context,omitempty"`
	Showing    *Showing `json:"showing,omitempty"`
	Reasoning  string   `json:"reasoning,omitempty"`

	Call      string          `json:"call,omitempty"`
	Tool      string          `json:"tool,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"` // an object, or a string if the model sent none
	Extra     json.RawMessage `json:"extra,omitempty"`     // the provider's own, to be sent back
	Summary   string          `json:"summary,omitempty"`
	Output    string          `json:"output,omitempty"`
	Error     bool            `json:"error,omitempty"`
	Denied    bool            `json:"denied,omitempty"`
	Path      string          `json:"path,omitempty"`
	Diff      string          `json:"diff,omitempty"`
	Secret    bool            `json:"secret,omitempty"` // it may hold text of a secrets file, which only the owner gets

	Approval string   `json:"approval,omitempty"`
	Kind     Kind     `json:"kind,omitempty"`
	Rule     string   `json:"rule,omitempty"`
	Answers  []Answer `json:"answers,omitempty"`
	Options  []string `json:"options,omitempty"` // of a Question or a Plan
	Decision Answer   `json:"decision,omitempty"`
	By       string   `json:"by,omitempty"`

	Todos []Todo `json:"todos,omitempty"`

	Model   string          `json:"model,omitempty"`
	Mode    string          `json:"mode,omitempty"`
	Sandbox string          `json:"sandbox,omitempty"`
	Choices json.RawMessage `json:"choices,omitempty"`
	Usage   model.Usage     `json:"usage,omitzero"`
	Seconds float64         `json:"seconds,omitempty"`

	State    State     `json:"state,omitempty"`
	Verdict  string    `json:"verdict,omitempty"`
	Problems []Problem `json:"problems,omitempty"`
	Scope    string    `json:"scope,omitempty"` // of the check
	Reason   string    `json:"reason,omitempty"`

	Generation
	Loop
}

// Encode returns the event as one line of JSON, in which the fields that its type promises are
// present even when they are empty.
func (e *Event) Encode() ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(e); err != nil {
		return nil, err
	}
	line := bytes.TrimSuffix(out.Bytes(), []byte("}\n"))
	promise := func(empty bool, field string) {
		if empty {
			line = append(append(line, ','), field...)
		}
	}
	switch e.Type {
	case ToolFinished:
		promise(e.Output == "", `"output":""`)
		promise(!e.Error, `"error":false`)
	case CheckFinished:
		promise(e.Output == "", `"output":""`)
	case ApprovalOpened:
		promise(e.Rule == "", `"rule":""`)
	case TurnEnded:
		promise(e.Reason == "", `"reason":""`)
	}
	return append(line, '}'), nil
}

// A Problem is a line of the project that a failed check names.
type Problem struct {
	Path    string `json:"path"` // from the root
	Line    int    `json:"line"` // from 1
	Message string `json:"message"`
}
