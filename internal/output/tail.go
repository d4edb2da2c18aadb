package output

import "sync"

// A Tail keeps the last Size bytes that were written to it. It is safe for concurrent use.
type Tail struct {
	Size int

	mu      sync.Mutex
	text    []byte
	written int64
}

// Write never fails.
func (t *Tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.written += int64(len(data))
	t.text = append(t.text, data[max(len(data)-t.Size, 0):]...)
	t.text = t.text[max(len(t.text)-t.Size, 0):]
	return len(data), nil
}

// End returns what is kept, which may start inside a character, and whether anything came before it.
func (t *Tail) End() (text string, cut bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.text), t.written > int64(len(t.text))
}

// Written counts all bytes, kept or not.
func (t *Tail) Written() int64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.written
}
