package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"vibed/internal/environ"
)

const (
	// linger is how long the output may stay open after the shell's end and still count as the
	// command's own, as that of `make > >(tee log)` does.
	linger = 200 * time.Millisecond
	// pipeCapacity is the most that a pipe holds, even one that a command has enlarged.
	pipeCapacity = 1 << 20
)

type chunk [32 << 10]byte

var chunks = sync.Pool{New: func() any { return new(chunk) }}

// A child is the helper's view of a command.
type child struct {
	id      uint64
	pid     int // the shell's, and 0 once it is reaped; guarded by the helper's mu
	output  *os.File
	status  chan syscall.WaitStatus
	relayed chan struct{} // closed once all its frames are sent
}

// startChild gives the shell the further files from descriptor 3 on.
func startChild(id uint64, command Command, stdio pipes, further ...*os.File) (*child, error) {
	if _, err := os.Stat(command.Dir + "/."); err != nil {
		return nil, fmt.Errorf("enter the folder %s: %w", command.Dir, errors.Unwrap(err))
	}
	null, err := os.Open(os.DevNull)
	if err != nil {
		return nil, err
	}
	defer null.Close()
	output, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()

	files := []uintptr{cmp.Or(stdio.from, null).Fd(), cmp.Or(stdio.to, theirs).Fd(), theirs.Fd()}
	for _, file := range further {
		files = append(files, file.Fd())
	}
	path, args := findShell(command.Env)
	env, unmark := markChildren(id, environ.Set(command.Env, "PWD", command.Dir))
	pid, err := syscall.ForkExec(path, append(args, "-c", "--", command.Script), &syscall.ProcAttr{
		Dir:   command.Dir,
		Env:   env,
		Files: files,
		Sys:   shellAttributes(),
	})
	unmark()
	if err != nil {
		output.Close()
		return nil, fmt.Errorf("start %s: %w", path, err)
	}
	return &child{id, pid, output, make(chan syscall.WaitStatus, 1), make(chan struct{})}, nil
}

// findShell passes over the relative entries of PATH, which would let a project supply the shell.
func findShell(env []string) (path string, args []string) {
	// Without --norc, bash reads ~/.bashrc when the variables say that sshd started it.
	for _, args := range [][]string{{"bash", "--norc"}, {"sh"}} {
		for _, dir := range filepath.SplitList(environ.Get(env, "PATH")) {
			path := filepath.Join(dir, args[0])
			if !filepath.IsAbs(path) || unix.Access(path, unix.X_OK) != nil {
				continue
			}
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				return path, args
			}
		}
	}
	return "/bin/sh", []string{"sh"}
}

// killGroup is the last resort where the process table cannot be read. The caller holds the helper's
// mu: until the shell is reaped, its pid can name no other group.
func (c *child) killGroup() {
	if c.pid > 1 {
		_ = syscall.Kill(-c.pid, syscall.SIGKILL) // The group is usually empty by now.
	}
}

func (c *child) reaped(status syscall.WaitStatus) {
	c.pid = 0
	_ = c.output.SetReadDeadline(time.Now().Add(linger)) // It stays open until the status is taken.
	c.status <- status
}

// relay sends the command's frames in their order. It reads on after the shell's end, so that what
// the command left running neither blocks nor dies when it prints.
func (c *child) relay(send func(frame), childless func() bool) {
	defer close(c.relayed)
	defer c.output.Close()
	buffer := chunks.Get().(*chunk)
	defer chunks.Put(buffer)
	pass := func(data []byte) { send(frame{frameOutput, c.id, data}) }

	err := c.copy(buffer[:], pass)
	exit := exitOf(<-c.status)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		_ = c.output.SetReadDeadline(time.Time{}) // As above.
		exit.Lingering = c.drain(buffer[:], pass)
	}
	exited := frame{frameExited, c.id, encodeExit(exit)}
	if !exit.Lingering && childless() {
		exited.payload[1] = nothingLeft
	}
	send(exited)
	if exit.Lingering {
		_ = c.copy(buffer[:], pass) // Any error is the output's end.
	}
	send(frame{kind: frameDone, id: c.id})
}

func (c *child) copy(buffer []byte, pass func([]byte)) error {
	for {
		n, err := c.output.Read(buffer)
		if err != nil {
			return err
		}
		pass(buffer[:n])
	}
}

// drain passes on what the pipe holds now, and reports whether it still has a writer. On a busy
// machine the deadline can pass while the shell's own last words are unread.
func (c *child) drain(buffer []byte, pass func([]byte)) (open bool) {
	raw, err := c.output.SyscallConn()
	for total := 0; err == nil && total <= pipeCapacity; {
		var n int
		if raw.Control(func(fd uintptr) { n, err = unix.Read(int(fd), buffer) }) != nil || n == 0 {
			return false
		}
		if err == nil {
			pass(buffer[:n])
			total += n
		}
	}
	return true
}

func exitOf(status syscall.WaitStatus) Exit {
	if !status.Signaled() {
		return Exit{Code: status.ExitStatus()}
	}
	return Exit{Signal: cmp.Or(unix.SignalName(status.Signal()), status.Signal().String())}
}
