// Package generation records what each turn changed, and takes it back or brings it back by a three-way
// merge. It keeps a private bare repository, and only ever reads the user's. It knows no session and
// no log, and its caller hands out the numbers.
package generation

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"vibed/internal/api"
	"vibed/internal/generation/objects"
	"vibed/internal/generation/snapshot"
)

// A Store is the generations of one workspace. It touches the disk only when it is used. Its caller
// lets only one of these run at a time: a turn in place, an undo, a restore, a landing or a collection.
type Store struct {
	dir, asides, root string
	limit             int64
	objects           *objects.Store
	chores            sync.WaitGroup

	mu        sync.Mutex
	snapshot  *snapshot.Snapshot
	draft     *snapshot.Snapshot // of the folder draftRoot
	draftRoot string
	unsettled map[int]bool // the records that have unsaved changes
	tolerated int64        // the size up to which another collection would be in vain

	rewriting sync.Mutex // held from reading a stored record to writing it again
}

// DefaultLimit is the cap on a store's size, in bytes.
const DefaultLimit = 2 << 30

const format = "1"

// gitConfig keeps git from pruning the objects, to which only the records refer.
const gitConfig = "[core]\n\trepositoryformatversion = 1\n\tbare = true\n[extensions]\n\tpreciousObjects = true\n"

// Open returns the store in a workspace's state folder. Half of limit may go to the workspace's present files.
func Open(root, stateDir string, limit int64) *Store {
	dir := filepath.Join(stateDir, "generations.git")
	return &Store{
		dir: dir, asides: filepath.Join(stateDir, "conflicts"), root: root, limit: limit,
		objects: objects.New(filepath.Join(dir, "objects")), unsettled: map[int]bool{},
	}
}

// SetLimit changes the cap, for 0 to the default. No turn may be recording.
func (s *Store) SetLimit(limit int64) {
	if limit = cmp.Or(limit, DefaultLimit); limit == s.limit {
		return
	}
	s.rewriting.Lock() // so that no chore is added during the wait
	defer s.rewriting.Unlock()
	s.chores.Wait() // for the snapshots to be saved, since they are loaded again with the new budget
	s.mu.Lock()
	defer s.mu.Unlock()
	s.limit, s.tolerated, s.snapshot, s.draft = limit, 0, nil, nil
}

// Close waits for what the store does in the background.
func (s *Store) Close() { s.chores.Wait() }

// exists fails for a store that this version must not touch.
func (s *Store) exists() (bool, error) {
	data, err := os.ReadFile(filepath.Join(s.dir, "format"))
	switch found := strings.TrimSpace(string(data)); {
	case errors.Is(err, fs.ErrNotExist) || (err == nil && found == ""):
		return false, nil
	case err != nil:
		return false, err
	case strings.Trim(found, "0123456789") != "":
		return false, fmt.Errorf("%s/format is damaged; restore that folder from a backup, or move it aside to go on without its generations", s.dir)
	case found != format:
		return false, fmt.Errorf("%s has format %.20q, and this vibed knows only %s; use a newer one", s.dir, found, format)
	}
	return true, nil
}

// prepare makes the repository, also if it was removed under a running daemon.
func (s *Store) prepare() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if exists, err := s.exists(); exists || err != nil {
		return err
	}
	s.snapshot, s.draft = nil, nil
	s.objects.Forget()
	for _, folder := range []string{"objects", "refs"} {
		if err := os.MkdirAll(filepath.Join(s.dir, folder), 0o700); err != nil {
			return err
		}
	}
	for _, file := range [][2]string{{"HEAD", "ref: refs/heads/main\n"}, {"config", gitConfig}, {"format", format + "\n"}} {
		if err := os.WriteFile(filepath.Join(s.dir, file[0]), []byte(file[1]), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// snapshotOf keeps the workspace's snapshot between turns, and that of the latest draft.
func (s *Store) snapshotOf(root string) *snapshot.Snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	if root != s.root {
		if s.draft == nil || s.draftRoot != root {
			s.draft, s.draftRoot = snapshot.New(root, filepath.Join(s.dir, "draft-snapshot"), s.objects, s.limit/2), root
		}
		return s.draft
	}
	if s.snapshot == nil {
		s.snapshot = snapshot.New(root, filepath.Join(s.dir, "snapshot"), s.objects, s.limit/2)
	}
	return s.snapshot
}

// The folders that hold a file for each number.
const (
	records  = "records"
	journals = "running"
)

func (s *Store) path(folder string, number int) string {
	return filepath.Join(s.dir, folder, strconv.Itoa(number)+".json")
}

func (s *Store) numbers(folder string) (numbers []int, err error) {
	if exists, err := s.exists(); !exists {
		return nil, err
	}
	dir, err := os.Open(filepath.Join(s.dir, folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	for _, name := range names {
		if n, err := strconv.Atoi(strings.TrimSuffix(name, ".json")); err == nil {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	return numbers, err
}

// Last returns the highest number that the store has seen, or 0.
func (s *Store) Last() (int, error) {
	ended, err := s.numbers(records)
	running, _ := s.numbers(journals)
	return slices.Max(slices.Concat([]int{0}, ended, running)), err
}

// Get returns a generation that has ended.
func (s *Store) Get(number int) (*Record, error) {
	if _, err := s.exists(); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(s.path(records, number))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, api.NotFound.Errorf("generation %d is not in the store: its turn did not run to the point of "+
			"changing a file, or %s was removed", number, s.dir)
	} else if err != nil {
		return nil, err
	}
	r := &Record{}
	if err := json.Unmarshal(data, r); err != nil {
		return nil, fmt.Errorf("the record of generation %d is damaged: %s: %w; only a backup of it can help, and the other generations are not affected",
			number, s.path(records, number), err)
	}
	s.track(r)
	return r, nil
}

// List returns the generations that have ended, oldest first. One damaged record does not hide the others.
func (s *Store) List() ([]api.Generation, error) {
	numbers, err := s.numbers(records)
	list := make([]api.Generation, 0, len(numbers))
	for _, number := range numbers {
		if r, err := s.Get(number); err == nil {
			list = append(list, r.Summary())
		} else {
			log.Print(err)
		}
	}
	return list, err
}

// Latest returns the number of the last generation that changed files.
func (s *Store) Latest() (int, error) {
	numbers, err := s.numbers(records)
	if err != nil {
		return 0, err
	}
	for _, number := range slices.Backward(numbers) {
		if r, err := s.Get(number); err != nil || len(r.made()) > 0 {
			return number, err
		}
	}
	return 0, api.NotFound.Errorf("no generation has changed a file")
}

func (s *Store) save(r *Record) error {
	data, err := json.Marshal(r)
	if err == nil {
		err = s.prepare()
	}
	if err == nil {
		err = objects.WriteFile(s.path(records, r.Number), data)
	}
	if err != nil {
		return fmt.Errorf("store generation %d: %w", r.Number, err)
	}
	s.track(r)
	if ids := r.blobs(); len(ids) > 0 {
		s.chores.Go(func() { s.flush(s.path(records, r.Number), ids) })
	}
	return nil
}

// flush makes a record survive a power cut. It takes longer than a step may, so nothing waits for it.
func (s *Store) flush(record string, ids []objects.ID) {
	for _, id := range ids {
		_ = s.objects.Sync(id) // a blob that did not reach the disk is reported when it is needed
	}
	_ = objects.SyncFile(record)
}
