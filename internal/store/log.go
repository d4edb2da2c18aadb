// Package store keeps a workspace's events in SQLite. It knows how events are found, not what they
// mean. Only the daemon that holds the workspace's lock opens it.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"vibed/internal/event"
)

// ErrSealed tells a reader that it has seen the last event of this run of the daemon.
var ErrSealed = errors.New("the log is sealed")

// A Log is the ordered record of everything that happened in a workspace.
type Log struct {
	path   string
	db     *sql.DB
	insert *sql.Stmt
	closed atomic.Bool

	writing sync.Mutex // held for a whole Append, so that seq rises in the order of the commits

	mu     sync.Mutex
	last   int64
	tail   []Entry // the latest entries, so that readers who keep up cost no query
	bytes  int     // in tail
	grown  chan struct{}
	sealed bool
}

// An Entry is an event as stored, ready to be passed on without being decoded.
type Entry struct {
	Seq     int64
	Type    event.Type
	Session string
	Turn    int
	JSON    []byte
}

const (
	tailBytes  = 256 << 10
	batchBytes = 1 << 20
)

// Append numbers the events and stores all or none of them, before any reader can see them.
func (l *Log) Append(events ...event.Event) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	last, now := l.Last(), time.Now().UTC().Truncate(time.Millisecond)
	entries := make([]Entry, len(events))
	for i, e := range events {
		e.Seq, e.Time = last+int64(i)+1, now
		data, err := e.Encode()
		if err != nil {
			return fmt.Errorf("encode a %s event: %w", e.Type, err)
		}
		entries[i] = Entry{e.Seq, e.Type, e.Session, e.Turn, data}
	}
	if err := l.write(entries); err != nil {
		return l.explain("write", err)
	}
	l.publish(entries)
	return nil
}

func (l *Log) write(entries []Entry) error {
	if len(entries) == 1 { // A statement is a transaction of its own, at half the cost.
		return entries[0].insertWith(l.insert)
	}
	tx, err := l.db.Begin()
	if err != nil {
		return err
	}
	insert := tx.Stmt(l.insert)
	for _, e := range entries {
		if err := e.insertWith(insert); err != nil {
			_ = tx.Rollback() // SQLite has often done so already, and err is the cause
			return err
		}
	}
	return tx.Commit()
}

func (e Entry) insertWith(insert *sql.Stmt) error {
	_, err := insert.Exec(e.Seq, string(e.Type), e.Session, e.Turn, string(e.JSON))
	return err
}

func (l *Log) publish(entries []Entry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, e := range entries {
		l.tail, l.bytes, l.last = append(l.tail, e), l.bytes+len(e.JSON), e.Seq
	}
	for l.bytes > tailBytes {
		l.bytes -= len(l.tail[0].JSON)
		l.tail = l.tail[1:]
	}
	l.wake()
}

func (l *Log) wake() {
	close(l.grown)
	l.grown = make(chan struct{})
}

// Last returns the seq of the latest event, or 0.
func (l *Log) Last() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.last
}

// After returns the next entries after a cursor, as many as make a modest batch, and waits if there
// are none. The caller must not change them.
func (l *Log) After(ctx context.Context, cursor int64) ([]Entry, error) {
	for {
		l.mu.Lock()
		behind, tail, grown, sealed := l.last-max(cursor, 0), l.tail, l.grown, l.sealed
		l.mu.Unlock()
		switch {
		case behind > int64(len(tail)):
			return l.unbroken(max(cursor, 0))
		case behind > 0:
			return tail[len(tail)-int(behind):], nil
		case sealed:
			return nil, ErrSealed
		}
		select {
		case <-grown:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Seal says that nothing more will be appended, so that readers finish instead of waiting.
func (l *Log) Seal() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sealed = true
	l.wake()
}

// Close seals the log and closes its file.
func (l *Log) Close() error {
	l.Seal()
	l.closed.Store(true)
	return l.db.Close()
}
