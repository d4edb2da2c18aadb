package store

import (
	"errors"
	"fmt"
	"os"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// explain adds what to do about an error of the log. Only damage is a reason to move the log aside.
func (l *Log) explain(action string, err error) error {
	advice := "it is damaged; run `vibed stop`, and move it aside with its -wal file to start an empty one. Generations are kept"
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		switch failure.Code() & 0xff { // without the extended part
		case codes.SQLITE_FULL:
			advice = "its disk is full; make room there and try again"
		case codes.SQLITE_IOERR, codes.SQLITE_CANTOPEN, codes.SQLITE_READONLY, codes.SQLITE_PERM:
			advice = "its disk is full, read-only or failing; mend that and try again"
		case codes.SQLITE_BUSY, codes.SQLITE_LOCKED, codes.SQLITE_PROTOCOL:
			advice = "another program has it locked; close that and try again"
		case codes.SQLITE_NOMEM:
			advice = "there is too little memory"
		}
	} else if l.closed.Load() {
		advice = "the daemon has stopped"
	}
	return fmt.Errorf("%s the event log %s: %w: %s", action, l.path, err, advice)
}

// checkOrphan refuses a log of which only the -wal file has content, since SQLite would delete that.
func checkOrphan(path string) error {
	if info, err := os.Stat(path); err == nil && info.Size() > 0 {
		return nil
	}
	if info, err := os.Stat(path + "-wal"); err != nil || info.Size() == 0 {
		return nil
	}
	return fmt.Errorf("the event log %s is damaged: it is missing or empty, though its -wal file is not; "+
		"put it back, or move %[1]s-wal aside to start an empty one. Generations are kept", path)
}

// unbroken returns a batch after a cursor that is behind. A gap is damage, at which a reader would go round for ever.
func (l *Log) unbroken(cursor int64) ([]Entry, error) {
	entries, err := l.batch(`WHERE seq > ? ORDER BY seq`, cursor)
	if err != nil {
		return nil, err
	}
	whole := 0
	for whole < len(entries) && entries[whole].Seq == cursor+int64(whole)+1 {
		whole++
	}
	if whole == 0 {
		return nil, l.explain("read", fmt.Errorf("event %d is missing", cursor+1))
	}
	return entries[:whole], nil
}
