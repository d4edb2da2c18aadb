package api

// Commands are those of the user's and the workspace's Markdown files, by name. One is run by sending
// "/NAME ARGUMENTS" as a message's text.
type Commands struct {
	Commands []Command `json:"commands"`
	Problems []string  `json:"problems,omitempty"` // each names a file that is left out
}

// A Command is one custom command. Its name, description and hint are printable, and on one line.
type Command struct {
	Name        string `json:"name"` // without the slash
	Description string `json:"description"`
	Hint        string `json:"hint,omitempty"` // at its arguments
	Path        string `json:"path"`
}
