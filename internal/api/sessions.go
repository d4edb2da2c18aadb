package api

import (
	"encoding/json"

	"vibed/internal/config"
	"vibed/internal/event"
	"vibed/policy"
)

// A Session is one entry of the list of sessions.
type Session struct {
	Session string `json:"session"`
	Title   string `json:"title"`
	Turns   int    `json:"turns"`
	Time    string `json:"time,omitempty"` // of its latest turn, in RFC 3339
	Current bool   `json:"current,omitempty"`
	// A fork has the turns of its Origin up to ForkedAt, and counts them.
	Origin   string `json:"origin,omitempty"`
	ForkedAt int    `json:"forked_at,omitempty"`
}

// A Description is what a view's next turn would run under.
type Description struct {
	config.Choices
	Session  string   `json:"session"`
	Found    string   `json:"found,omitempty"`   // why this model, if none was named
	Caveat   string   `json:"caveat,omitempty"`  // what a person must agree to before a command runs
	Problem  string   `json:"problem,omitempty"` // why no turn can start
	Warnings []string `json:"warnings,omitempty"`
}

// A Configuration picks settings for a session's next turns.
type Configuration struct {
	config.Choices
	Session string `json:"session,omitempty"`
	Author  string `json:"author,omitempty"`
}

// A Page asks for the end of a session's thread.
type Page struct {
	Session string `json:"session,omitempty"`
	Before  int64  `json:"before,omitempty"` // a seq; if 0, the end of the log
}

// A Thread is a part of a session's events, without the deltas that later events repeat.
type Thread struct {
	Events []json.RawMessage `json:"events"`
	Before int64             `json:"before,omitempty"` // asks for the page before this one, if there is one
	Todos  []event.Todo      `json:"todos,omitempty"`  // the to-do list as of the end of this page
}

// Modes are those that a view offers, the strictest first.
func Modes() []policy.Mode { return []policy.Mode{policy.Plan, policy.Review, policy.Ask, policy.Auto} }

// AboutMode says in a few words what a mode does.
func AboutMode(mode string) string {
	return map[policy.Mode]string{
		policy.Plan: "only reads", policy.Review: "edits and commands ask",
		policy.Ask: "edits apply, commands ask", policy.Auto: "edits apply, commands run",
	}[policy.Mode(mode)]
}
