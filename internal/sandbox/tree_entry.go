package sandbox

import (
	"os"
	"syscall"
)

// An identity names one process for good, which a pid alone does not.
type identity struct {
	pid  int
	born uint64
}

// An entry is a row of the system's process table.
type entry struct {
	identity
	parent, session, group int
	zombie                 bool
}

// holds reports whether the process is still there, and in the same session.
func (e entry) holds() bool {
	now, ok := readEntry(e.pid)
	return ok && now.identity == e.identity && now.session == e.session
}

// signal checks the identity after it has a handle on the process. On Linux that is a pidfd, so a
// signal cannot reach a stranger that was given the pid meanwhile.
func (e entry) signal(signals []syscall.Signal) {
	p, err := os.FindProcess(e.pid)
	if err != nil {
		return
	}
	if now, ok := readEntry(e.pid); ok && now.identity == e.identity {
		for _, signal := range signals {
			_ = p.Signal(signal) // The next look at the table shows what came of it.
		}
	}
	_ = p.Release() // It cannot fail on Unix.
}
