package api

import "vibed/internal/config"

// Hello introduces a view.
type Hello struct {
	Secret  string        `json:"secret"`
	Version string        `json:"version"`
	Name    string        `json:"name"` // the author of its messages and answers
	Launch  config.Launch `json:"launch"`
	Buffers bool          `json:"buffers,omitempty"` // it answers the calls for buffers
	Lends   bool          `json:"lends,omitempty"`   // the panel may borrow its variables
	// ForModel says that a model reads what the view gets, so diffs of secrets files are withheld.
	ForModel bool `json:"for_model,omitempty"`
}

// Welcome introduces the daemon.
type Welcome struct {
	Version    string `json:"version"`
	Pid        int    `json:"pid"`
	Workspace  string `json:"workspace"`
	Program    string `json:"program"`
	Built      int64  `json:"built"` // when Program was last written, in Unix nanoseconds
	Foreground bool   `json:"foreground,omitempty"`
	Panel
}

// Panel says how to reach the HTTP routes. It is empty if they are off.
type Panel struct {
	URL        string `json:"url"`
	Token      string `json:"token"`
	GuestToken string `json:"guest_token"`
	WatchToken string `json:"watch_token"`
	MCPToken   string `json:"mcp_token,omitempty"` // for /mcp alone
	Exposed    bool   `json:"exposed,omitempty"`   // other machines can reach it
}

// Link returns the panel's address for one of its tokens.
func (p Panel) Link(token string) string { return p.URL + "/?token=" + token }
