package crash_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"vibed/internal/environ"
	"vibed/internal/rendezvous"
	. "vibed/internal/vibetest"
)

// A daemon is a `vibed serve` that the test follows with ptrace. A timer would hardly ever fall between two
// calls that are microseconds apart, and that is where a crash does harm.
type daemon struct {
	env     *Env
	process *os.Process
	gate    io.Closer // it starts once this is closed
	mark    uint64    // which all that descends from it inherits
	follow  sync.Once
	doomed  atomic.Bool
	gone    chan struct{}
}

func newDaemon(env *Env) *daemon {
	cmd := exec.Command("/bin/sh", "-c", `read -r _; exec "$0" serve --listen 127.0.0.1:0 </dev/null`, Binary())
	tmp := filepath.Join(env.Home, "..", "tmp")
	Must(env.T, os.MkdirAll(tmp, 0o700))
	cmd.Dir, cmd.Env, cmd.SysProcAttr = env.Root, environ.Set(env.Vars, "TMPDIR", tmp), &syscall.SysProcAttr{Setsid: true}
	troubles, err := os.CreateTemp(env.Home, "stderr")
	Must(env.T, err)
	defer troubles.Close()
	cmd.Stderr = troubles
	d := &daemon{env: env, mark: 1<<50 + rand.Uint64N(1<<50), gone: make(chan struct{})}
	d.gate, err = cmd.StdinPipe()
	Must(env.T, err)
	Must(env.T, cmd.Start())
	d.process = cmd.Process
	env.T.Cleanup(func() {
		d.end()
		for _, pid := range d.descendants() {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		if said := env.Read(troubles.Name()); strings.Contains(said, "DATA RACE") || strings.Contains(said, "[running]:") {
			env.T.Errorf("the daemon said:\n%s", said)
		}
	})
	// This limit binds only real-time processes. Unlike a variable or a session, it survives all ways to detach.
	Must(env.T, unix.Prlimit(d.process.Pid, unix.RLIMIT_RTTIME, &unix.Rlimit{Cur: d.mark, Max: unix.RLIM_INFINITY}, nil))
	return d
}

// start returns once the daemon listens, or has been killed.
func (d *daemon) start() {
	d.gate.Close()
	Until(d.env.T, "the daemon's start", func() bool {
		address, _ := rendezvous.Place(d.env.Folders().Workspace).Address()
		return address.Pid == d.process.Pid || d.doomed.Load()
	})
}

func (d *daemon) kill() {
	d.doomed.Store(true)
	_ = d.process.Kill() // it may be gone already
}

// end kills the daemon, if that is still to do, and waits for it.
func (d *daemon) end() {
	d.kill()
	d.trace(func(_, _ string) {})
	<-d.gone
}

// descendants returns the processes that the daemon has started, at whatever remove, and that still run.
func (d *daemon) descendants() (pids []int) {
	paths, _ := filepath.Glob("/proc/[0-9]*")
	for _, path := range paths {
		pid, _ := strconv.Atoi(filepath.Base(path))
		var limit unix.Rlimit
		if unix.Prlimit(pid, unix.RLIMIT_RTTIME, nil, &limit) != nil || limit.Cur != d.mark {
			continue
		}
		if stat, err := os.ReadFile(path + "/stat"); err == nil && !strings.Contains(string(stat), ") Z ") {
			pids = append(pids, pid)
		}
	}
	return pids
}

func (d *daemon) wantNoProcess() {
	for deadline := time.Now().Add(Patience / 2); len(d.descendants()) > 0; <-time.After(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			for _, pid := range d.descendants() {
				line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
				d.env.T.Errorf("process %d is left: %.200q", pid, line)
			}
			return
		}
	}
}

// trace calls before, from now on, whenever a thread of the daemon is about to have an effect. The thread
// waits meanwhile, so a kill prevents that effect. Only the first call of trace counts.
func (d *daemon) trace(before func(effect, path string)) {
	d.follow.Do(func() {
		seized := make(chan error)
		go func() {
			defer close(d.gone)
			runtime.LockOSThread() // the tracer is a thread
			defer runtime.UnlockOSThread()
			seized <- d.seize()
			d.relay(before)
		}()
		if err := <-seized; err != nil && !d.doomed.Load() {
			d.env.T.Errorf("trace the daemon: %v", err)
		}
	})
}

func (d *daemon) seize() error {
	known := map[int]bool{}
	for count := -1; count < len(known); {
		count = len(known)
		threads, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", d.process.Pid))
		for _, entry := range threads {
			thread, _ := strconv.Atoi(entry.Name())
			if known[thread] {
				continue
			}
			known[thread] = true
			_, _, failed := unix.Syscall6(unix.SYS_PTRACE, unix.PTRACE_SEIZE, uintptr(thread), 0, unix.PTRACE_O_TRACESYSGOOD|unix.PTRACE_O_TRACECLONE, 0, 0)
			if failed != 0 && thread == d.process.Pid { // another may have ended, or been born traced
				return failed
			}
			_ = unix.PtraceInterrupt(thread)
		}
	}
	return nil
}

// relay keeps the threads going until the daemon has ended. It waits for the daemon's process group, so
// that it takes no news of the test's other children.
func (d *daemon) relay(before func(effect, path string)) {
	for pid := d.process.Pid; ; {
		var status unix.WaitStatus
		thread, err := unix.Wait4(-pid, &status, unix.WALL, nil)
		switch signal := status.StopSignal(); {
		case err == unix.EINTR:
		case err != nil || (thread == pid && !status.Stopped()):
			return
		case !status.Stopped():
		case signal == unix.SIGTRAP|0x80:
			if effect, path := effectOf(thread); effect != "" {
				before(effect, path)
			}
			_ = unix.PtraceSyscall(thread, 0) // which fails once it is killed
		case status>>16 != 0:
			_ = unix.PtraceSyscall(thread, 0)
		default:
			_ = unix.PtraceSyscall(thread, int(signal))
		}
	}
}
