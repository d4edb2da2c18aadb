// Package rendezvous is how views find a workspace's daemon: the files in its state folder that say
// whether one runs and where it listens.
package rendezvous

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"vibed/internal/config"
)

// A Place is the state folder of one workspace.
type Place string

// An Address says how to reach the daemon. Only its owner can read the file that holds it.
type Address struct {
	Socket string `json:"socket"`
	Secret string `json:"secret"`
	Pid    int    `json:"pid"`
}

// ErrLocked says that a daemon is running, starting or stopping.
var ErrLocked = errors.New("a daemon holds the workspace's lock")

func (p Place) file(name string) string { return filepath.Join(string(p), name) }

// LogFile is where a detached daemon writes its own troubles.
func (p Place) LogFile() string { return p.file("daemon.log") }

// LockFile is what [Place.Lock] locks.
func (p Place) LockFile() string { return p.file(lockName) }

// EventLog is the workspace's log.
func (p Place) EventLog() string { return p.file("events.db") }

// Explain adds what to do to an error that comes of the state folder's disk or rights.
func (p Place) Explain(err error) error {
	const elsewhere = "or set XDG_STATE_HOME to another place"
	path, isPath := errors.AsType[*fs.PathError](err)
	switch {
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return fmt.Errorf("%w; make room on the disk of vibed's state folder, %s", err, elsewhere)
	case errors.Is(err, syscall.EROFS), isPath && errors.Is(err, fs.ErrPermission) && p.touches(path.Path):
		return fmt.Errorf("%w; make vibed's state folder writable, %s", err, elsewhere)
	}
	return err
}

// touches reports whether a path is in the folder or on the way to it.
func (p Place) touches(path string) bool {
	return strings.HasPrefix(path, string(p)+"/") || strings.HasPrefix(string(p)+"/", path+"/")
}

// Lock takes the lock that a daemon holds for its whole life. It lasts until every copy of the file
// is closed, so it can be handed to a child, and a crash releases it.
func (p Place) Lock() (*os.File, error) { return p.flock(lockName, syscall.LOCK_EX) }

// Occupy makes the holder of the lock the log's one writer, until the file is closed. It waits for a daemon
// whose lock was deleted, which writes until its turn has ended.
func (p Place) Occupy() (*os.File, error) {
	for deadline := time.Now().Add(10 * time.Second); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if file, err := p.flock("events.writer", syscall.LOCK_EX); !errors.Is(err, ErrLocked) {
			return file, err
		}
	}
	return nil, fmt.Errorf("a daemon whose lock was deleted still uses %s; end that `vibed serve` and try again", p)
}

func (p Place) flock(name string, how int) (*os.File, error) {
	if err := os.MkdirAll(string(p), 0o700); err != nil {
		return nil, fmt.Errorf("make vibed's state folder: %w", err)
	}
	file, err := os.OpenFile(p.file(name), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), how|syscall.LOCK_NB); err != nil {
		file.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, ErrLocked
		}
		return nil, fmt.Errorf("lock %s: %w", file.Name(), err)
	}
	return file, nil
}

// Address returns what the daemon published, which is stale if it crashed.
func (p Place) Address() (a Address, err error) {
	data, err := os.ReadFile(p.file("daemon.json"))
	if err != nil {
		return a, err
	}
	return a, json.Unmarshal(data, &a)
}

// Publish is for the holder of the lock.
func (p Place) Publish(a Address) error {
	data, err := json.Marshal(a)
	if err != nil {
		return err
	}
	return config.WritePrivate(p.file("daemon.json"), data)
}

// Withdraw removes the address and the socket, this daemon's or a dead one's. It is for the holder of the lock.
func (p Place) Withdraw() {
	if a, err := p.Address(); err == nil {
		p.RemoveSocket(a.Socket)
	}
	os.Remove(p.file("daemon.json"))
	os.Remove(p.file(socketName))
}

// RemoveSocket removes a socket that lies outside the state folder, with its folder. It leaves one that
// answers: a state folder that was copied names another daemon's.
func (p Place) RemoveSocket(path string) {
	if ours, _ := filepath.Match(shortFolder+"*/"+socketName, path); !ours {
		return
	}
	if conn, err := net.DialTimeout("unix", path, time.Second); err == nil {
		conn.Close()
		return
	}
	os.Remove(path)
	os.Remove(filepath.Dir(path))
}

const (
	lockName    = "daemon.lock"
	socketName  = "vibed.sock"
	shortFolder = "/tmp/vibed-"
)

// NewSocket returns a path to listen on, in a folder private to the user. macOS allows 103 bytes. It is for the holder
// of the lock.
func (p Place) NewSocket() (string, error) {
	if path := p.file(socketName); len(path) <= 103 {
		os.Remove(path)
		return path, os.Chmod(string(p), 0o700)
	}
	dir, err := os.MkdirTemp(filepath.Split(shortFolder))
	return filepath.Join(dir, socketName), err
}

// Expect says that an editor is about to attach, until the file is closed. Without it a turn could
// start in a new daemon first, and write to the disk under that editor's unsaved text.
func (p Place) Expect() (*os.File, error) {
	for range 100 {
		if file, err := p.flock("editors.lock", syscall.LOCK_SH); !errors.Is(err, ErrLocked) {
			return file, err
		}
		time.Sleep(time.Millisecond) // the daemon is looking, which takes an instant
	}
	return nil, ErrLocked
}

// AwaitEditors returns once no editor is expected, or after two seconds, since one may be suspended.
func (p Place) AwaitEditors(ctx context.Context) {
	for deadline := time.Now().Add(2 * time.Second); ctx.Err() == nil && time.Now().Before(deadline); {
		file, err := p.flock("editors.lock", syscall.LOCK_EX)
		if err == nil {
			file.Close()
		}
		if !errors.Is(err, ErrLocked) {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
}
