package generation

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"vibed/internal/event"
)

// An entry is one line of the journal, from which a generation that a crash cut off is put together.
type entry struct {
	Record    *Record           `json:"record,omitempty"` // the first line
	Changes   []Change          `json:"changes,omitempty"`
	Uncovered []event.Uncovered `json:"uncovered,omitempty"`
	Conflicts []event.Conflict  `json:"conflicts,omitempty"`
	Attempt   *Attempt          `json:"attempt,omitempty"`
	Commands  *bool             `json:"commands,omitempty"` // whether there may be changes that no scan has found

	// Writing says that Changes are yet to be made, and Written that the journal now has what came of them.
	Writing destination `json:"writing,omitempty"`
	Written bool        `json:"written,omitempty"`
	// Time is when the commands began or, in an entry of its own, when they ended.
	Time time.Time `json:"time,omitzero"`
	// Saved is what editors wrote while commands ran.
	Saved []Change `json:"saved,omitempty"`
}

// A destination says whether the disk can tell if a write was made.
type destination string

const (
	toDisk   destination = "disk"
	toBuffer destination = "buffer"
)

// note adds to the generation, even if it cannot add to the journal.
func (r *Recorder) note(e entry) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	err := r.openJournal()
	r.take(e)
	if err != nil {
		return err
	}
	return json.NewEncoder(r.journal).Encode(e)
}

func (r *Recorder) openJournal() error {
	if r.journal != nil {
		return nil
	}
	r.record.Head = head(r.store.root)
	path := r.store.path(journals, r.record.Number)
	if err := errors.Join(r.store.prepare(), os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if err := json.NewEncoder(file).Encode(entry{Record: &r.record, Changes: r.series.all}); err != nil {
		file.Close()
		return err
	}
	r.journal = file
	return nil
}

func (r *Recorder) closeJournal() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.journal != nil {
		r.journal.Close()
	}
}

func (r *Recorder) take(e entry) {
	for _, c := range e.Changes {
		r.series.add(c)
	}
	for _, u := range e.Uncovered {
		switch list := &r.record.Uncovered; {
		case len(*list) == maxUncovered:
			*list = append(*list, event.Uncovered{Path: ".", Reason: "more than are listed"})
		case len(*list) < maxUncovered && !slices.Contains(*list, u):
			*list = append(*list, u)
		}
	}
	r.record.Conflicts = append(r.record.Conflicts, e.Conflicts...)
	if e.Attempt != nil {
		r.record.Attempts = append(r.record.Attempts, *e.Attempt)
	}
}
