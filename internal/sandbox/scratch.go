package sandbox

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

const scratchPrefix = "vibed-"

// newScratch makes a folder among the system's temporary files. It is locked while it is in use, and a link
// in the state folder names it, so the next call removes what an owner that was killed has left.
func newScratch(state string) (dir string, remove func(), err error) {
	notes := filepath.Join(state, "scratch")
	for _, name := range namesIn(notes) {
		if old, _ := os.Readlink(filepath.Join(notes, name)); strings.HasPrefix(name, scratchPrefix) && filepath.Base(old) == name {
			if remove, err := holdScratch(old, notes); err == nil {
				remove()
			} else if os.IsNotExist(err) {
				os.Remove(filepath.Join(notes, name))
			}
		}
	}
	if dir, err = os.MkdirTemp("", scratchPrefix); err != nil {
		return "", nil, err
	}
	if remove, err = holdScratch(dir, notes); err != nil {
		return dir, func() { _ = removeAll(dir) }, nil // Its file system has no locks.
	}
	if os.MkdirAll(notes, 0o700) == nil {
		_ = os.Symlink(dir, filepath.Join(notes, filepath.Base(dir))) // Without it, a crash leaves the folder.
	}
	return dir, remove, nil
}

func holdScratch(dir, notes string) (remove func(), err error) {
	lock, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		lock.Close()
		return nil, err
	}
	return func() {
		defer lock.Close()
		if removeAll(dir) == nil {
			os.Remove(filepath.Join(notes, filepath.Base(dir)))
		}
	}, nil
}
