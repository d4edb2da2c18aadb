package api

import (
	"time"

	"vibed/internal/event"
)

// The kinds of generation.
const (
	KindTurn    = "turn"
	KindUndo    = "undo"
	KindRestore = "restore"
)

// The states of a generation whose turn has not ended.
const (
	Queued  event.State = "queued"
	Running event.State = "running"
)

// A Generation is what a turn, an undo or a restore changed. Paths are relative to the workspace.
type Generation struct {
	Number   int         `json:"number"`
	Kind     string      `json:"kind"`
	Target   int         `json:"target,omitempty"` // what it undid or restored
	Name     string      `json:"name,omitempty"`
	Title    string      `json:"title"`
	Author   string      `json:"author,omitempty"`
	Model    string      `json:"model,omitempty"`
	Session  string      `json:"session,omitempty"`
	Time     time.Time   `json:"time,omitzero"`
	State    event.State `json:"state"`
	Verdict  string      `json:"verdict"`
	Reason   string      `json:"reason,omitempty"` // for the verdict
	Scope    string      `json:"scope,omitempty"`  // of the check
	Files    []string    `json:"files"`
	Attempts int         `json:"attempts"`

	ByCommand []string          `json:"by_command,omitempty"` // the files that changed while a command ran
	Unsaved   []string          `json:"unsaved,omitempty"`    // changed only in an editor so far
	Lost      []string          `json:"lost,omitempty"`       // changed in an editor and closed without saving
	Uncovered []event.Uncovered `json:"uncovered,omitempty"`
	Conflicts []event.Conflict  `json:"conflicts,omitempty"`
	Unlanded  bool              `json:"unlanded,omitempty"` // a draft that is not, or not wholly, in the workspace
	Pruned    bool              `json:"pruned,omitempty"`   // the files' contents were dropped to make room
}

// A Selection is a generation or a part of one.
type Selection struct {
	Number  int    `json:"number,omitempty"`  // if 0, the latest that changed files
	File    string `json:"file,omitempty"`    // or a folder
	Hunk    int    `json:"hunk,omitempty"`    // of one file, from 1
	Attempt int    `json:"attempt,omitempty"` // from 1
}

// Details are a generation with its texts and its changes.
type Details struct {
	Generation
	Prompt  string   `json:"prompt,omitempty"`
	Note    string   `json:"note,omitempty"`    // the model's last words
	Outputs []string `json:"outputs,omitempty"` // what the check said of each attempt
	Diffs   []Diff   `json:"diffs"`
}

// A Diff is one change to a file. A file has several if the user changed it in between.
type Diff struct {
	Path      string `json:"path"`
	Status    string `json:"status"` // added, deleted or changed
	ByCommand bool   `json:"by_command,omitempty"`
	Header    string `json:"header"` // with the hunks' texts, it makes a patch
	Hunks     []Hunk `json:"hunks"`
	Omitted   bool   `json:"omitted,omitempty"`  // the answer was full; select the file alone to get its hunks
	Withheld  bool   `json:"withheld,omitempty"` // a secrets file, whose hunks only the owner gets
}

// A Hunk is a part of a diff that can be undone alone.
type Hunk struct {
	Number  int    `json:"number"`
	Text    string `json:"text"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
}

// FileOf names a file of a generation.
type FileOf struct {
	Generation int    `json:"generation"`
	File       string `json:"file"`
}

// Versions are a file's whole texts, for an editor's diff view. One that did not exist is empty.
type Versions struct {
	Before string `json:"before"`
	After  string `json:"after"`
}

// A Reversal asks for an undo or a restore. If there is nothing to do, the answer has the number 0.
type Reversal struct {
	Selection
	Yes    bool   `json:"yes,omitempty"` // go ahead although HEAD has moved
	Author string `json:"author,omitempty"`
}

// A Naming gives a generation a name, or with an empty one takes it away.
type Naming struct {
	Number int    `json:"number"`
	Name   string `json:"name"`
	Author string `json:"author,omitempty"`
}

// A Collection asks for the store to be made smaller, and says what came of that. Sizes are in bytes.
type Collection struct {
	Limit  *int64 `json:"limit,omitempty"` // the store's cap, if not set
	Before int64  `json:"before"`
	After  int64  `json:"after"`
	Pruned []int  `json:"pruned,omitempty"`
}
