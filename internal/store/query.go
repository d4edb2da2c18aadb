package store

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"vibed/internal/event"
)

// Session returns a session's events of the given types after a cursor, and the cursor to go on from.
func (l *Log) Session(id string, cursor int64, types ...event.Type) ([]event.Event, int64, error) {
	l.mu.Lock()
	last, tail := l.last, l.tail
	l.mu.Unlock()
	if behind := last - cursor; behind <= int64(len(tail)) {
		entries := slices.DeleteFunc(slices.Clone(tail[len(tail)-int(behind):]), func(e Entry) bool {
			return e.Session != id || !slices.Contains(types, e.Type)
		})
		events, err := l.decode(entries)
		return events, last, err
	}
	args := []any{id, cursor, last}
	for _, t := range types {
		args = append(args, string(t))
	}
	marks := strings.TrimSuffix(strings.Repeat("?,", len(types)), ",")
	events, err := l.events(`INDEXED BY events_by_session
		WHERE session = ? AND seq > ? AND seq <= ? AND type IN (`+marks+`) ORDER BY seq`, args...)
	return events, last, err
}

// Latest returns the event of a type that has the highest turn, and among those the last one. It is
// the zero event if there is none.
func (l *Log) Latest(t event.Type) (event.Event, error) {
	return first(l.events(`WHERE type = ? ORDER BY turn DESC, seq DESC LIMIT 1`, string(t)))
}

// Settled returns the event that settled an approval of a turn, or the zero event.
func (l *Log) Settled(turn int, approval string) (event.Event, error) {
	return first(l.events(`WHERE type = ? AND turn = ? AND json ->> 'approval' = ?`,
		string(event.ApprovalSettled), turn, approval))
}

// HasSession reports whether any event belongs to the session.
func (l *Log) HasSession(id string) (bool, error) {
	entries, err := l.batch(`WHERE session = ? LIMIT 1`, id)
	return len(entries) > 0, err
}

// Unended returns the turn.queued event of every turn that has no turn.ended.
func (l *Log) Unended() ([]event.Event, error) {
	return l.events(`WHERE type = ?1 AND turn IN (
			SELECT turn FROM events WHERE type = ?1 EXCEPT SELECT turn FROM events WHERE type = ?2
		) ORDER BY seq`, string(event.TurnQueued), string(event.TurnEnded))
}

func first(events []event.Event, err error) (event.Event, error) {
	if len(events) == 0 {
		return event.Event{}, err
	}
	return events[0], err
}

func (l *Log) events(where string, args ...any) ([]event.Event, error) {
	var entries []Entry
	err := l.scan(where, args, func(e Entry) bool {
		entries = append(entries, e)
		return true
	})
	if err != nil {
		return nil, err
	}
	return l.decode(entries)
}

// batch stops early once it has batchBytes.
func (l *Log) batch(where string, args ...any) ([]Entry, error) {
	var entries []Entry
	size := 0
	err := l.scan(where, args, func(e Entry) bool {
		entries, size = append(entries, e), size+len(e.JSON)
		return size < batchBytes
	})
	return entries, err
}

func (l *Log) scan(where string, args []any, each func(Entry) bool) (err error) {
	defer func() {
		if err != nil {
			err = l.explain("read", err)
		}
	}()
	rows, err := l.db.Query(`SELECT seq, type, session, turn, json FROM events `+where, args...) //nolint:gosec // where is a constant
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var e Entry
		if err := rows.Scan(&e.Seq, &e.Type, &e.Session, &e.Turn, &e.JSON); err != nil {
			return err
		} else if !json.Valid(e.JSON) { // it is passed on to views unread
			return fmt.Errorf("event %d is not JSON", e.Seq)
		} else if !each(e) {
			return nil
		}
	}
	return rows.Err()
}

func (l *Log) decode(entries []Entry) ([]event.Event, error) {
	events := make([]event.Event, len(entries))
	for i, e := range entries {
		if err := json.Unmarshal(e.JSON, &events[i]); err != nil {
			return nil, l.explain("read", fmt.Errorf("event %d: %w", e.Seq, err))
		}
	}
	return events, nil
}

// All returns every event of a type, in the order of their turns.
func (l *Log) All(t event.Type) ([]event.Event, error) {
	return l.events(`WHERE type = ? ORDER BY turn, seq`, string(t))
}
