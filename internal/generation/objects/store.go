// Package objects keeps the contents of files as blobs in a bare git repository. It knows nothing of
// paths or generations. Only the daemon that holds the workspace's lock opens it.
package objects

import (
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"sync"
)

// A Store is the objects folder of a repository. It touches the disk only when it is first used, and
// is safe for concurrent use.
type Store struct {
	dir string

	mu     sync.Mutex
	packs  []*pack
	listed bool
	size   int64 // 0 until it has been measured
}

// An ID is the name that git gives a blob.
type ID [sha1.Size]byte

// ErrMissing says that the store has no intact copy of a blob.
var ErrMissing = errors.New("is missing from the store, or damaged")

// New returns the store in an objects folder.
func New(dir string) *Store { return &Store{dir: dir} }

// Hash returns the ID that data has or would have.
func Hash(data []byte) (id ID) {
	sum := sha1.New()
	sum.Write(header(data))
	sum.Write(data)
	sum.Sum(id[:0])
	return id
}

func header(data []byte) []byte {
	return append(strconv.AppendInt([]byte("blob "), int64(len(data)), 10), 0)
}

func (id ID) String() string { return hex.EncodeToString(id[:]) }

// MarshalText implements [encoding.TextMarshaler].
func (id ID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (id *ID) UnmarshalText(text []byte) error {
	if len(text) != 2*len(id) {
		return fmt.Errorf("%q is not the name of an object", text)
	}
	_, err := hex.Decode(id[:], text)
	return err
}

// Get returns a blob, after checking it against its name.
func (s *Store) Get(id ID) ([]byte, error) {
	data, err := s.readLoose(id)
	if p, offset := s.find(id); p != nil && (err != nil || Hash(data) != id) {
		data, err = p.read(offset)
	}
	if _, failed := errors.AsType[*fs.PathError](err); failed && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if err != nil || Hash(data) != id {
		return nil, fmt.Errorf("the object %s %w; only a backup of %s has it", id, ErrMissing, s.dir)
	}
	return data, nil
}

// Has reports whether a blob is there, without reading it.
func (s *Store) Has(id ID) bool {
	if s.holder(id) != nil {
		return true
	}
	info, err := os.Stat(s.loosePath(id))
	return err == nil && info.Size() > 0
}

// Forget drops what is remembered of the folder, for when something else has changed it.
func (s *Store) Forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.packs, s.listed, s.size = nil, false, 0
}

// Size returns the bytes that the objects take.
func (s *Store) Size() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.size == 0 {
		_ = filepath.WalkDir(s.dir, func(_ string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				if info, err := entry.Info(); err == nil {
					s.size += info.Size()
				}
			}
			return nil
		})
	}
	return s.size
}

func (s *Store) grow(bytes int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.size > 0 {
		s.size += bytes
	}
}

// Weight returns the most bytes that a blob takes in the store, or 0 if it is not there.
func (s *Store) Weight(id ID) int64 {
	if p, offset := s.find(id); p != nil {
		return p.weight(offset)
	}
	if info, err := os.Stat(s.loosePath(id)); err == nil {
		return info.Size()
	}
	return 0
}

// Keep compresses the given blobs into one pack and removes all others. Nothing may be added meanwhile.
func (s *Store) Keep(ids []ID) error {
	w, err := s.NewPack()
	if err != nil {
		return err
	}
	defer w.Discard()
	for _, id := range ids {
		data, err := s.Get(id)
		if err == nil {
			err = w.add(id, data, compressed)
		}
		if err != nil && !errors.Is(err, ErrMissing) {
			return err
		}
	}
	kept, err := w.finish()
	if err != nil {
		return err
	}
	defer s.Forget()
	return filepath.WalkDir(s.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || path == kept+".pack" || path == kept+".idx" {
			return err
		}
		return os.Remove(path)
	})
}
