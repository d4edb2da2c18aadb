package store

import (
	"database/sql"
	"fmt"
	"net/url"
	"os"

	_ "modernc.org/sqlite" // the driver
)

// migrations[n] takes a log from format n to n+1. The format is SQLite's user_version.
var migrations = []string{`
	CREATE TABLE events (
		seq     INTEGER PRIMARY KEY,
		type    TEXT NOT NULL,
		session TEXT NOT NULL,
		turn    INTEGER NOT NULL,
		json    TEXT NOT NULL
	) STRICT;
	CREATE INDEX events_by_session ON events (session, seq);
	CREATE INDEX events_by_type ON events (type, turn);
`}

// Open opens the log at path, or creates it. A damaged or newer one is left as it is.
func Open(path string) (*Log, error) {
	if err := checkOrphan(path); err != nil {
		return nil, err
	}
	// SQLite would make the file readable by everyone, and gives its other files the same mode.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600) //nolint:gosec // in our own state folder
	if err != nil {
		return nil, err
	}
	file.Close()
	options := "_pragma=busy_timeout(5000)&_pragma=synchronous(NORMAL)&_pragma=cache_size(-512)"
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: options}).String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(3) // a reader that catches up does not hold up the writer
	db.SetMaxIdleConns(3)
	l := &Log{path: path, db: db, grown: make(chan struct{})}
	if err := l.prepare(); err != nil {
		db.Close()
		return nil, err
	}
	return l, nil
}

func (l *Log) prepare() error {
	var format int
	if err := l.db.QueryRow(`PRAGMA user_version`).Scan(&format); err != nil {
		return l.explain("open", err)
	}
	if format < 0 || format > len(migrations) {
		return fmt.Errorf("the event log %s has format %d, from a newer vibed, and this one reads up to %d; "+
			"upgrade vibed, or move the log aside with its -wal file", l.path, format, len(migrations))
	}
	for ; format < len(migrations); format++ {
		script := fmt.Sprintf("PRAGMA journal_mode = WAL; BEGIN; %s PRAGMA user_version = %d; COMMIT;",
			migrations[format], format+1)
		if _, err := l.db.Exec(script); err != nil {
			return l.explain("open", err)
		}
	}
	err := l.db.QueryRow(`SELECT coalesce(max(seq), 0) FROM events`).Scan(&l.last)
	if err == nil {
		l.insert, err = l.db.Prepare(`INSERT INTO events VALUES (?, ?, ?, ?, ?)`)
	}
	if err != nil {
		return l.explain("open", err)
	}
	return nil
}
