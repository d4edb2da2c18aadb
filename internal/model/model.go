// Package model talks to the providers. History is kept in one neutral form and made valid for the
// provider at hand each time it is sent. The package knows nothing of sessions, tools' work or views.
package model

import (
	"context"
	"encoding/json"
	"time"
)

// A Model answers a conversation.
type Model interface {
	// Reply returns one whole reply, after retrying what is worth it. With an error it returns the
	// text that had arrived, and never a call.
	Reply(ctx context.Context, request Request, listener Listener) (Reply, error)
}

// A Request is everything that the model is shown.
type Request struct {
	System   string
	Messages []Message
	Tools    []Tool
}

// A Role says who wrote a message.
type Role string

// The roles of a history.
const (
	User      Role = "user"
	Assistant Role = "assistant"
	Result    Role = "tool"
)

// A Message is one entry of a history.
type Message struct {
	Role      Role
	Text      string
	Reasoning string // of an Assistant message
	Calls     []Call // of an Assistant message
	CallID    string // of a Result

	Images []Image // of a User message or a Result
	Failed bool    // of a Result that is an error, or a User message that is the report of a failed check
	// Extra is the opaque part of an Assistant message, such as signed thinking. It must be stored with
	// the message, and goes back to the provider that made it and to no other.
	Extra json.RawMessage
}

// An Image is a picture that the model is shown. A model that takes none is told so in words.
type Image struct {
	MediaType string `json:"media_type"` // image/png, image/jpeg, image/gif or image/webp
	Data      []byte `json:"data"`
}

// A Call is the model's wish to use a tool.
type Call struct {
	ID        string // not empty, and unique in its history
	Name      string
	Arguments string          // as the model wrote them, which may not be JSON
	Extra     json.RawMessage // opaque, for the provider that made the call, such as Gemini's signature
}

// A Tool describes a tool to the model.
type Tool struct {
	Name        string
	Description string
	Parameters  json.RawMessage // a JSON schema
}

func (t Tool) schema() json.RawMessage {
	if len(t.Parameters) == 0 {
		return json.RawMessage(`{"type":"object","properties":{}}`)
	}
	return t.Parameters
}

// A Reply is one step's message. It may be blank.
type Reply struct {
	Message
	Usage   Usage
	Cut     bool   // the model reached its output limit
	Warning string // for the user, such as that the server dropped part of the prompt
}

// Usage counts the tokens of one request, and what they cost.
type Usage struct {
	Input      int `json:"input"`
	Cached     int `json:"cached"`                // the part of Input that came from the provider's cache
	CacheWrite int `json:"cache_write,omitempty"` // the part of Input that was written to it
	Output     int `json:"output"`
	// Cost is in US dollars. At 0 it is unknown, unless Free is set.
	Cost float64 `json:"cost,omitempty"`
	Free bool    `json:"free,omitempty"`
}

// Priced holds if the cost is known.
func (u Usage) Priced() bool { return u.Cost > 0 || u.Free }

// A Listener hears a reply as it arrives, on the goroutine that asked for it.
type Listener interface {
	Text(delta string)
	// Retry says that the text so far is void and that the request is sent again after wait.
	Retry(cause error, wait time.Duration)
}

// A ReasoningListener is a Listener that also hears reasoning as it arrives. Retry voids that too.
type ReasoningListener interface {
	Reasoning(delta string)
}

// A NoticeListener is a Listener that also hears why a reply is slow to start, in a sentence for the user.
type NoticeListener interface {
	Notice(text string)
}
