package sandbox

import (
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// listings remembers the names in the few folders that are looked at around every command.
type listings struct {
	mu    sync.Mutex
	known map[string]listing
}

type listing struct {
	folder stamp
	device uint64
	names  []string
}

// names is [namesIn], but reads a folder again only if its entries have changed.
func (l *listings) names(path string) []string { return slices.Clone(l.namesAt(path, time.Now())) }

func (l *listings) namesAt(path string, began time.Time) []string {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return nil
	}
	now := listing{folder: stamp{stat.Ino, stat.Size, stat.Ctim.Nano()}, device: uint64(stat.Dev)} //nolint:unconvert // narrower on macOS
	l.mu.Lock()
	defer l.mu.Unlock()
	if then, ok := l.known[path]; ok && then.folder == now.folder && then.device == now.device {
		return then.names
	}
	if l.known == nil || len(l.known) > maxStamps {
		l.known = map[string]listing{}
	}
	// A second change within the file system's tick would leave the same stamp.
	if now.names = namesIn(path); now.names != nil && began.Sub(time.Unix(0, now.folder.changed)) > coarsestTick && isLocal(path) {
		l.known[path] = now
	}
	return now.names
}

// coarsestTick allows for a file system that keeps whole seconds.
const coarsestTick = 2 * time.Second
