package generation

import (
	"encoding/json"
	"slices"
	"time"
	"unicode/utf8"

	"vibed/internal/api"
	"vibed/internal/event"
	"vibed/internal/generation/snapshot"
	"vibed/internal/workspace"
)

// A Record is a generation as it is stored.
type Record struct {
	Start
	Outcome
	Kind   string    `json:"kind"`
	Target int       `json:"target,omitempty"`
	Time   time.Time `json:"time"`
	Head   string    `json:"head,omitempty"` // of the user's repository, before the first change

	Changes   []Change          `json:"changes,omitempty"`  // to the workspace, in order
	Unlanded  []Change          `json:"unlanded,omitempty"` // to a draft, until all of them have landed
	Attempts  []Attempt         `json:"attempts,omitempty"`
	Uncovered []event.Uncovered `json:"uncovered,omitempty"`
	Conflicts []event.Conflict  `json:"conflicts,omitempty"`
	Pruned    bool              `json:"pruned,omitempty"`
}

// Start is what is known of a generation before it changes anything.
type Start struct {
	Number  int    `json:"number"`
	Session string `json:"session,omitempty"`
	Author  string `json:"author,omitempty"`
	Model   string `json:"model,omitempty"`
	Title   string `json:"title,omitempty"`
	Prompt  string `json:"prompt,omitempty"`
	// Draft says that the files are a private copy, whose changes reach the workspace through [Store.Land].
	Draft bool `json:"draft,omitempty"`
	// Folder is where a draft's files are, so that what a command did there can be found after a crash.
	Folder string `json:"folder,omitempty"`
}

// An Outcome is how a turn ended.
type Outcome struct {
	State   event.State `json:"state"`
	Note    string      `json:"note,omitempty"`    // the model's last words
	Verdict string      `json:"verdict,omitempty"` // unchecked, if empty
	Reason  string      `json:"reason,omitempty"`  // for the verdict
	Scope   string      `json:"scope,omitempty"`   // of the check
}

// An Attempt is a state of the files that the check rejected.
type Attempt struct {
	Changes []Change `json:"changes"` // from the start of the turn
	Output  string   `json:"output"`
}

type version = snapshot.Version

// A Change is one unbroken run of changes to a path. If somebody else changes the path in between, the
// next change starts from their version, which is how an undo spares it.
type Change struct {
	Path      string  `json:"path"`
	Before    version `json:"before,omitzero"`
	After     version `json:"after,omitzero"`
	ByCommand bool    `json:"by_command,omitempty"`
	Buffer    buffer  `json:"buffer,omitempty"`
	Disk      version `json:"disk,omitzero"` // while After was only in a buffer
	// Unsure says that a crash has left it open whether the change was made.
	Unsure bool `json:"unsure,omitempty"`
}

// A buffer says what became of a change that was made in an editor.
type buffer string

const (
	unsaved buffer = "unsaved"
	saved   buffer = "saved"
	lost    buffer = "lost"
)

type plainChange Change

// storedChange keeps a name that is not UTF-8, which JSON would damage.
type storedChange struct {
	*plainChange
	Bytes []byte `json:"path_bytes,omitempty"`
}

// MarshalJSON implements [json.Marshaler].
func (c *Change) MarshalJSON() ([]byte, error) {
	stored := storedChange{plainChange: (*plainChange)(c)}
	if !utf8.ValidString(c.Path) {
		stored.Bytes = []byte(c.Path)
	}
	return json.Marshal(stored)
}

// UnmarshalJSON implements [json.Unmarshaler].
func (c *Change) UnmarshalJSON(data []byte) error {
	stored := storedChange{plainChange: (*plainChange)(c)}
	err := json.Unmarshal(data, &stored)
	if stored.Bytes != nil {
		c.Path = string(stored.Bytes)
	}
	return err
}

// hasData reports whether a version is a file or a link.
func hasData(v version) bool { return v.Mode != 0 && v.Mode.Kind() != workspace.Folder }

// isFile is false for a folder's coming and going, which is undone but not listed.
func (c Change) isFile() bool { return hasData(c.Before) || hasData(c.After) }

// A series joins each change to the last one of its path, if it starts where that ended.
type series struct {
	all  []Change
	last map[string]int
}

func (s *series) add(c Change) {
	if s.last == nil {
		s.last = map[string]int{}
	}
	if i, ok := s.last[c.Path]; ok && s.all[i].After == c.Before && !c.Unsure && !s.all[i].Unsure {
		was := s.all[i]
		c.Before, c.ByCommand = was.Before, c.ByCommand || (was.ByCommand && was.Before != was.After)
		s.all[i] = c
		return
	}
	s.last[c.Path], s.all = len(s.all), append(s.all, c)
}

// changes leaves out what ended as it began.
func (s *series) changes() []Change {
	return slices.DeleteFunc(slices.Clone(s.all), func(c Change) bool { return c.Before == c.After })
}

// paths returns the sorted files of the changes that pick accepts.
func paths(changes []Change, pick func(Change) bool) []string {
	found := []string{}
	for _, c := range changes {
		if c.isFile() && pick(c) {
			found = append(found, c.Path)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func all(Change) bool { return true }

// made returns what the turn did, whether or not it is in the workspace.
func (r *Record) made() []Change {
	if len(r.Unlanded) > 0 {
		return r.Unlanded
	}
	return r.Changes
}

// Summary returns the record as views list it.
func (r *Record) Summary() api.Generation {
	g := api.Generation{
		Number: r.Number, Kind: r.Kind, Target: r.Target, Title: r.Title, Author: r.Author, Model: r.Model,
		Session: r.Session, Time: r.Time, State: r.State, Verdict: r.Verdict, Reason: r.Reason, Scope: r.Scope,
		Files: paths(r.made(), all), Attempts: len(r.Attempts),
		ByCommand: paths(r.made(), func(c Change) bool { return c.ByCommand }),
		Unsaved:   paths(r.Changes, func(c Change) bool { return c.Buffer == unsaved }),
		Lost:      paths(r.Changes, func(c Change) bool { return c.Buffer == lost }),
		Uncovered: r.Uncovered, Conflicts: r.Conflicts, Unlanded: len(r.Unlanded) > 0, Pruned: r.Pruned,
	}
	if g.Verdict == "" {
		g.Verdict = event.Unchecked
	}
	return g
}
