package sandbox

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strconv"
	"sync"
	"syscall"
	"time"

	"vibed/internal/sandbox/guard"
	"vibed/internal/sandbox/vm"
)

// helperFlag is a flag so that a program that lacks the call to RunHelper, a test binary above all,
// refuses it and does not run again from the top.
const helperFlag = "--sandbox-helper"

// RunHelper returns at once unless this process was started as a sandbox's helper, and then it never
// does. A program that uses a sandbox calls it first thing in main, or in TestMain.
func RunHelper() {
	enterLandlock()
	guard.Main()
	vm.Main()
	if len(os.Args) != 2 || os.Args[1] != helperFlag {
		return
	}
	if err := serve(os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	// os.Exit(0) would idle for a second in a build with the race detector.
	syscall.Exit(0)
}

// A helper runs the commands of one sandbox.
type helper struct {
	sendMu sync.Mutex
	out    io.Writer
	unsent []byte
	mux    *mux
	exits  chan os.Signal // also woken when a command's last frame is sent

	unclaimed sync.Map // pipes by name, until their command starts

	// mu is held while a child is started or reaped, so no exit is seen before its start is recorded.
	mu        sync.Mutex
	children  map[uint64]*child
	spare     *spare // or nil
	ids       span
	leaving   bool
	retired   bool
	childless bool // at the last reaping
}

func serve(in io.Reader, out io.Writer) error {
	adoptOrphans()
	sealDescriptors()
	shieldHelper()
	// Little is alive here. The default would keep the garbage of the libraries' start, and let 4 MiB gather.
	debug.SetGCPercent(25)
	go debug.FreeOSMemory()
	// These are caught, since commands would inherit a signal that is ignored. Without SIGPIPE among
	// them, writing to a dead owner would kill the helper before it has cleared up. It is no reason to
	// quit, since it also comes of a command that ends without reading its input.
	quit, exits := make(chan os.Signal, 1), make(chan os.Signal, 1)
	signal.Notify(quit, syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM)
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signal.Notify(exits, syscall.SIGCHLD)

	h := &helper{out: out, exits: exits, children: map[uint64]*child{}}
	h.mux = newMux(1, h.send, h.dial)
	hungUp := make(chan struct{})
	go func() {
		defer close(hungUp)
		h.obey(bufio.NewReader(in))
	}()
	for {
		select {
		case <-exits:
			if h.reap() {
				return nil
			}
		case <-quit:
			return h.leave()
		case <-hungUp:
			return h.leave()
		}
	}
}

// sealDescriptors keeps from commands whatever the owner was itself handed, such as a lock.
func sealDescriptors() {
	entries, _ := os.ReadDir("/dev/fd")
	for _, entry := range entries {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > 2 {
			syscall.CloseOnExec(fd)
		}
	}
}

func (h *helper) obey(in *bufio.Reader) {
	var f frame
	for f.read(in) == nil {
		switch f.kind {
		case frameStart:
			if err := h.start(f.id, f.payload); err != nil {
				h.send(frame{frameDone, f.id, encodeError(err)})
			}
		case frameStop:
			go h.stop(f.id)
		case frameRetire, frameBusy:
			h.sayIfBusy(f.id, f.kind == frameRetire)
		case frameListen:
			h.listen(f.id, string(f.payload))
		default:
			h.mux.receive(f)
		}
	}
}

func (h *helper) send(f frame) {
	h.sendMu.Lock()
	defer h.sendMu.Unlock()
	h.unsent = f.appendTo(h.unsent[:0])
	_, _ = h.out.Write(h.unsent) // If the owner is gone, the end of the input says so.
}

func (h *helper) start(id uint64, payload []byte) error {
	command, err := decodeCommand(payload)
	if err != nil {
		return err
	}
	stdio := h.claimPipes(command)
	defer stdio.Close()
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.leaving {
		return errClosed
	}
	c := h.spare.take(id, command)
	if h.spare = nil; c == nil {
		if c, err = startChild(id, command, stdio); err != nil {
			return err
		}
	}
	h.children[id], h.ids = c, h.ids.with(id)
	go func() {
		c.relay(h.send, h.isChildless)
		h.forget(id, command)
	}()
	return nil
}

func (h *helper) isChildless() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.childless
}

// forget follows a command's last frame.
func (h *helper) forget(id uint64, command Command) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.children, id)
	switch {
	case h.retired:
		select {
		case h.exits <- syscall.SIGCHLD:
		default:
		}
	case command.ReadOnly && h.childless && len(h.children) == 0 && !h.leaving:
		h.spare = startSpare(h.ids.end, command)
	}
}

// reap collects the shells that have ended, and the orphans that the helper adopted. It reports
// whether the helper has retired and has nothing left to look after.
func (h *helper) reap() (idle bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
		if pid <= 0 {
			h.childless = errors.Is(err, syscall.ECHILD)
			return h.retired && h.childless && len(h.children) == 0
		}
		if h.spare != nil && h.spare.pid == pid {
			h.spare.reaped(status)
		}
		for _, c := range h.children {
			if c.pid == pid {
				c.reaped(status)
			}
		}
	}
}

// busy answers a frameRetire or frameBusy while something runs.
const busy = "busy"

func (h *helper) sayIfBusy(id uint64, retire bool) {
	h.reap()
	h.mu.Lock()
	h.retired = h.retired || retire
	answer := busy
	if h.childless || h.spare != nil {
		answer = ""
	}
	h.mu.Unlock()
	h.mux.answer(id, answer, nil)
}

func (h *helper) stop(id uint64) {
	t := newTree(span{id, id + 1}, &h.mu)
	h.mu.Lock()
	c := h.children[id]
	if c != nil && c.pid != 0 {
		t.add(c.pid)
	}
	h.mu.Unlock()
	err := t.end()
	if c != nil {
		h.mu.Lock()
		c.killGroup()
		h.mu.Unlock()
		select {
		case <-c.relayed:
		case <-time.After(time.Second): // Something out of reach holds the output open.
		}
	}
	h.send(frame{frameStopped, id, encodeError(err)})
}

func (h *helper) leave() error {
	defer signOut()
	h.mu.Lock()
	h.leaving = true
	if h.spare != nil {
		h.spare.dismiss()
	}
	t := newTree(h.ids, &h.mu)
	h.mu.Unlock()
	t.parent = os.Getpid()
	err := t.end()
	h.reap()
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, c := range h.children {
		c.killGroup()
	}
	return err
}
