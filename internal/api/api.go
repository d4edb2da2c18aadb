// Package api names the calls between the daemon and its views, and their shapes. docs/protocol.md is
// the reference. Calls and fields are only ever added, so an older view works with a newer daemon.
// It knows neither side: nothing here makes a call or answers one.
package api

import (
	"encoding/json"

	"vibed/internal/event"
)

// The limits of the interface.
const (
	MaxMessage = 1 << 20
	MaxQueued  = 100
)

// A Message starts a turn or steers the running one.
type Message struct {
	Text    string         `json:"text"`
	Author  string         `json:"author,omitempty"`
	Context *event.Context `json:"context,omitempty"`
	Session string         `json:"session,omitempty"` // the current one if empty
	New     bool           `json:"new,omitempty"`     // in a new session
	Queue   bool           `json:"queue,omitempty"`   // wait for a turn of its own
	Model   string         `json:"model,omitempty"`   // picked for the session, if a turn starts
	Name    string         `json:"name,omitempty"`    // for its generation, if a turn starts
	// Showing is the number of the generation that the sender was looking at. The model is told of it.
	Showing int `json:"showing,omitempty"`
	// Unattended denies whatever would ask.
	Unattended bool `json:"unattended,omitempty"`
	// Images are shown to the model with the text, which may then be empty.
	Images []Image `json:"images,omitempty"`
}

// An Image is a PNG, JPEG, GIF or WebP file. Its content says which.
type Image struct {
	Name string `json:"name,omitempty"`
	Data []byte `json:"data"` // base64 in JSON
}

// A Receipt says where a message went.
type Receipt struct {
	Turn    int    `json:"turn"`
	Session string `json:"session"`
	Steered bool   `json:"steered,omitempty"`
	Queued  bool   `json:"queued,omitempty"` // behind another turn
	Cursor  int64  `json:"cursor"`           // the message's events come after it
}

// An Answer is a view's word on an approval.
type Answer struct {
	Approval string       `json:"approval"`
	Decision event.Answer `json:"decision"`
	Reason   string       `json:"reason,omitempty"`
	Author   string       `json:"author,omitempty"`
}

// An Outcome is the answer that holds.
type Outcome struct {
	Decision event.Answer `json:"decision"`
	By       string       `json:"by"`
	Late     bool         `json:"late,omitempty"` // another answer came first
}

// A Target names a turn or a session. Empty, it means the current session.
type Target struct {
	Turn    int    `json:"turn,omitempty"`
	Session string `json:"session,omitempty"`
}

// A Cursor is the seq of the last event that a view has.
type Cursor struct {
	Since int64 `json:"since"`
}

// A Batch is the next events, as they are stored.
type Batch struct {
	Events []json.RawMessage `json:"events"`
}

// State is what is going on, as of the event at Cursor.
type State struct {
	Cursor    int64         `json:"cursor"`
	Session   string        `json:"session"`   // the current one
	Turns     []Turn        `json:"turns"`     // the running one, then the queue
	Approvals []event.Event `json:"approvals"` // as they were opened
}

// A Turn is one that has not ended.
type Turn struct {
	Turn    int    `json:"turn"`
	Session string `json:"session"`
}

// Ports joins a port in the sandbox to one on the host.
type Ports struct {
	Inside  int `json:"inside"`
	Outside int `json:"outside"`
}

// Stop asks the daemon to end.
type Stop struct {
	IfIdle bool `json:"if_idle,omitempty"` // refuse with Busy while a turn runs
}

// A Path names a file, with its links resolved.
type Path struct {
	Path string `json:"path"`
}
