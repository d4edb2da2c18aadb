package daemon

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"vibed/internal/rendezvous"
)

// A ground is the files that a daemon stands on. What it has open of them, as its lock, its log and a sandbox's
// mounts, would outlive their deletion, and then mean something else than their paths do.
type ground struct {
	// root is kept open, since a folder that is made anew often gets the old one's number.
	root                 *os.File
	workspace, lock, log anchor
}

// An anchor is a path and the file that it led to at the start.
type anchor struct {
	path string
	was  fs.FileInfo
}

// survey is called with the lock held and the log open.
func survey(root string, place rendezvous.Place) (_ *ground, err error) {
	g := &ground{workspace: anchor{path: root}, lock: anchor{path: place.LockFile()}, log: anchor{path: place.EventLog()}}
	if g.root, err = os.Open(root); err != nil {
		return nil, fmt.Errorf("open the workspace: %w", err)
	}
	for _, a := range []*anchor{&g.workspace, &g.lock, &g.log} {
		if a.was, err = os.Stat(a.path); err != nil {
			g.root.Close()
			return nil, err
		}
	}
	return g, nil
}

// lost takes no other error for a loss, since a network's file system may be back in a moment.
func (a anchor) lost() bool {
	now, err := os.Stat(a.path)
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || (err == nil && !os.SameFile(a.was, now))
}

// check returns why the daemon cannot go on, if it cannot.
func (g *ground) check() error {
	if g.workspace.lost() {
		return fmt.Errorf("the workspace %s was deleted or moved; once it is back, send the message again", g.workspace.path)
	}
	for _, a := range []anchor{g.lock, g.log} {
		if a.lost() {
			return fmt.Errorf("vibed's own %s was deleted or moved; send the message again, to go on with what is left", a.path)
		}
	}
	return nil
}
