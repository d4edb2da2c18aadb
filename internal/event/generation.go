package event

// Generation holds the fields of the events about generations.
type Generation struct {
	Name      string      `json:"name,omitempty"`
	Target    int         `json:"target,omitempty"` // what was undone or restored
	Files     []string    `json:"files,omitempty"`  // the first of them, if Total is more
	Conflicts []Conflict  `json:"conflicts,omitempty"`
	Uncovered []Uncovered `json:"uncovered,omitempty"`
	Unlanded  bool        `json:"unlanded,omitempty"` // a draft that is not, or not wholly, in the workspace
	Done      int         `json:"done,omitempty"`
	Total     int         `json:"total,omitempty"`
}

// A Conflict is a file that kept the user's version, wholly or in part.
type Conflict struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
	Saved  string `json:"saved,omitempty"` // the absolute path of a copy of the other side, if that is a file
}

// An Uncovered is a path that changed during a turn and that an undo cannot bring back.
type Uncovered struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}
