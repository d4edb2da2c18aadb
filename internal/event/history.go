package event

// Loop holds the fields about the model's history and its window.
type Loop struct {
	// Parent keeps an event out of the session's history. It is the id of the call that a subagent
	// works for, or else names whoever made a call from outside.
	Parent string  `json:"parent,omitempty"`
	Images []Image `json:"images,omitempty"`
	Kept   []Words `json:"kept,omitempty"`
	Filled int     `json:"filled,omitempty"` // tokens of the window that are in use
	Window int     `json:"window,omitempty"`
	Origin string  `json:"origin,omitempty"` // the session whose history a fork begins with
}

// An Image refers to a picture in the workspace's state folder.
type Image struct {
	ID    string `json:"id"`
	Type  string `json:"type"` // such as image/png
	Bytes int    `json:"bytes"`
	Name  string `json:"name,omitempty"`
	// Data is set on the way into the store and on the way to the model, and is never in the log.
	Data []byte `json:"-"`
}

// Words is a user's message that a compaction keeps.
type Words struct {
	Text   string  `json:"text"`
	Images []Image `json:"images,omitempty"`
	New    bool    `json:"new,omitempty"` // the model has not replied to it, so it follows the summary
}
