package sandbox

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	watchedEvents = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE | unix.IN_MODIFY | unix.IN_ATTRIB |
		unix.IN_ONLYDIR | unix.IN_DONT_FOLLOW | unix.IN_EXCL_UNLINK
	maxWatches = 20000
	// headStart is how long after the sandbox's start a command still waits for the tree to be watched.
	headStart = 100 * time.Millisecond
)

// A watch follows the workspace's folders through inotify, so that no command waits for a scan. It is
// set up in the background, nearest the root first.
type watch struct {
	sentinel *sentinel
	fd       int
	file     *os.File // nil if inotify is not to be had
	started  time.Time
	walked   chan struct{}
	working  sync.WaitGroup

	mu      sync.Mutex
	closed  bool
	room    int
	folders map[uint32]string
	// commands has, for each running command, the changed paths and whether each was there before.
	commands map[*int]map[string]bool
	buffer   [16 << 10]byte
}

func newWatch(s *sentinel) *watch {
	w := &watch{
		sentinel: s, started: time.Now(), walked: make(chan struct{}), room: maxWatches,
		folders: map[uint32]string{}, commands: map[*int]map[string]bool{},
	}
	var err error
	if w.fd, err = unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK); err != nil {
		w.closed = true
		close(w.walked)
		return w
	}
	// The user's editor needs watches too.
	text, _ := os.ReadFile("/proc/sys/fs/inotify/max_user_watches")
	if allowed, err := strconv.Atoi(string(bytes.TrimSpace(text))); err == nil {
		w.room = min(w.room, allowed/4)
	}
	w.file = os.NewFile(uintptr(w.fd), "inotify")
	w.working.Go(func() {
		for queue := []string{""}; len(queue) > 0; queue = queue[1:] {
			w.mu.Lock()
			queue = append(queue, w.add(queue[0], false)...)
			w.mu.Unlock()
		}
		close(w.walked)
	})
	w.working.Go(func() {
		if raw, err := w.file.SyscallConn(); err == nil {
			_ = raw.Read(func(uintptr) bool { // It ends when the file is closed.
				w.mu.Lock()
				defer w.mu.Unlock()
				w.drain()
				return w.closed
			})
		}
	})
	return w
}

func (w *watch) close() {
	w.mu.Lock()
	w.closed = true
	w.mu.Unlock()
	if w.file != nil {
		w.file.Close()
	}
	w.working.Wait()
}

func (w *watch) begin() (end func() []string) {
	if !isClosed(w.walked) {
		select {
		case <-w.walked:
		case <-time.After(headStart - time.Since(w.started)):
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.drain()
	key, changes := new(int), map[string]bool{}
	w.commands[key] = changes
	return func() (paths []string) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.drain()
		delete(w.commands, key)
		for path, existed := range changes {
			if _, err := os.Lstat(filepath.Join(w.sentinel.root, path)); existed || err == nil {
				paths = append(paths, path)
			}
		}
		return paths
	}
}

// add watches a folder and returns those in it. What a new one holds already is new too.
func (w *watch) add(dir string, isNew bool) (inner []string) {
	name := filepath.Base(dir)
	inGit := filepath.Base(filepath.Dir(dir)) == ".git" && name != "hooks"
	if w.closed || len(w.folders) >= w.room || inGit || among(name, dependencyFolders) {
		return nil
	}
	path := filepath.Join(w.sentinel.root, dir)
	id, err := unix.InotifyAddWatch(w.fd, path, watchedEvents)
	if err != nil {
		return nil
	}
	w.folders[uint32(id)] = dir
	if !isNew && isLeaf(path) {
		return nil
	}
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		if isNew {
			w.record(filepath.Join(dir, entry.Name()), false)
		}
		if entry.IsDir() {
			inner = append(inner, filepath.Join(dir, entry.Name()))
		}
	}
	return inner
}

// isLeaf knows without reading it that a folder holds no other, each of which would be a link to it.
// Most files lie in such folders.
func isLeaf(path string) bool {
	var folder unix.Stat_t
	return unix.Stat(path, &folder) == nil && folder.Nlink == 2 && isLocal(path)
}

// isLocal holds on the file systems whose folders' times and counts of links can be relied on. Btrfs
// always counts one link, and so has no leaves.
func isLocal(path string) bool {
	var system unix.Statfs_t
	return unix.Statfs(path, &system) == nil &&
		slices.Contains([]uint32{unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.TMPFS_MAGIC, unix.BTRFS_SUPER_MAGIC}, uint32(system.Type))
}

func (w *watch) record(path string, existed bool) {
	if len(w.commands) == 0 || !w.sentinel.protected(path) {
		return
	}
	for _, changes := range w.commands {
		if _, seen := changes[path]; !seen && len(changes) < 100*maxProtected {
			changes[path] = existed
		}
	}
}

// drain takes the events that wait, but returns even if a job makes them faster than that.
func (w *watch) drain() {
	for reads := 0; !w.closed && reads < 256; reads++ {
		size, err := unix.Read(w.fd, w.buffer[:])
		if err != nil {
			return
		}
		for events := w.buffer[:size]; len(events) >= unix.SizeofInotifyEvent; {
			id, mask := binary.NativeEndian.Uint32(events), binary.NativeEndian.Uint32(events[4:])
			end := unix.SizeofInotifyEvent + int(binary.NativeEndian.Uint32(events[12:]))
			w.handle(id, mask, unix.ByteSliceToString(events[unix.SizeofInotifyEvent:end]))
			events = events[end:]
		}
	}
}

func (w *watch) handle(id, mask uint32, name string) {
	dir, known := w.folders[id]
	if mask&unix.IN_IGNORED != 0 {
		delete(w.folders, id)
	}
	if !known || name == "" || mask&unix.IN_ISDIR != 0 && mask&unix.IN_ATTRIB != 0 {
		return
	}
	path, appeared := filepath.Join(dir, name), mask&(unix.IN_CREATE|unix.IN_MOVED_TO) != 0
	w.record(path, !appeared)
	if appeared && mask&unix.IN_ISDIR != 0 {
		for queue := []string{path}; len(queue) > 0; queue = queue[1:] {
			queue = append(queue, w.add(queue[0], true)...)
		}
	}
}

func changeTime(stat *syscall.Stat_t) int64 { return stat.Ctim.Nano() }
