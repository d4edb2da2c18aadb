package tools

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"sync"

	"vibed/internal/textfile"
)

// Seen remembers, by content, the files that the model of one session has read or written, so that
// it never overwrites a file unread, or changes made since. The zero value is ready for concurrent use.
type Seen struct {
	mu    sync.Mutex
	texts map[string][sha256.Size]byte // by resolved path
}

// Forget makes every file unread, as it is for a model whose history was compacted.
func (s *Seen) Forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.texts = nil
}

func (s *Seen) note(path, text string) {
	path, sum := textfile.Resolve(path), textSum(text)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.texts == nil {
		s.texts = map[string][sha256.Size]byte{}
	}
	s.texts[path] = sum
}

// check says why the file that holds text may not be overwritten.
func (s *Seen) check(file target, text string) error {
	path := textfile.Resolve(file.path)
	s.mu.Lock()
	sum, ok := s.texts[path]
	s.mu.Unlock()
	switch {
	case !ok:
		return fmt.Errorf("%s exists and you have not read it; call read_file first, or change a part with edit", file.name)
	case sum != textSum(text):
		return fmt.Errorf("%s has changed since you read it; call read_file again and keep those changes", file.name)
	}
	return nil
}

// textSum leaves out the byte-order mark and the kind of line ending: editors change them by
// themselves, and a write keeps whichever the file has.
func textSum(text string) [sha256.Size]byte {
	return sha256.Sum256([]byte(strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")))
}
