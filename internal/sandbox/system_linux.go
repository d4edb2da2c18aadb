package sandbox

import (
	"bytes"
	"errors"
	"os"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// executable names this very program, even after its file was replaced or removed.
func executable() (string, error) { return "/proc/self/exe", nil }

// helperAttributes keep the helper clear of signals to its owner's group, and wake a stopped helper
// when it has to clear up.
func helperAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGCONT}
}

// shellAttributes leave the shell without a controlling terminal.
func shellAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
}

// adoptOrphans keeps every descendant under this process, whatever becomes of its parent.
func adoptOrphans() {
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) // Where it is refused, marks still find them.
}

// shieldHelper keeps commands out of the memory and descriptors of a helper that shares their namespace.
// Those lead to the daemon and to this program's file on the host.
func shieldHelper() {
	if os.Getpid() == 1 {
		_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) // It cannot fail with this argument.
	}
}

// markChildren marks the processes started before unmark is called, and all their descendants. The
// mark is the soft limit on file locks, which Linux does not enforce and no program has a reason to
// set. Unlike a variable, a session or a descriptor, it survives all that a daemon does to detach.
func markChildren(id uint64, env []string) (marked []string, unmark func()) {
	var old unix.Rlimit
	if unix.Prlimit(0, unix.RLIMIT_LOCKS, nil, &old) != nil ||
		unix.Prlimit(0, unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: id, Max: old.Max}, nil) != nil {
		return env, func() {}
	}
	return env, func() {
		_ = unix.Prlimit(0, unix.RLIMIT_LOCKS, &old, nil) // The limit was valid a moment ago.
	}
}

func markOf(pid int) uint64 {
	var limit unix.Rlimit
	if unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit) != nil {
		return 0
	}
	return limit.Cur
}

func readTable() ([]entry, error) {
	// The /proc of another pid namespace has numbers that mean other processes here.
	if self, err := os.Readlink("/proc/self"); err != nil || self != strconv.Itoa(os.Getpid()) {
		return nil, errForeignProc
	}
	dir, err := os.Open("/proc")
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	table := make([]entry, 0, len(names))
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			if e, ok := readEntry(pid); ok {
				table = append(table, e)
			}
		}
	}
	return table, err
}

var errForeignProc = errors.New("/proc is not mounted for this pid namespace")

func readEntry(pid int) (entry, bool) {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if err != nil {
		return entry{}, false
	}
	return parseEntry(pid, stat)
}

func parseEntry(pid int, stat []byte) (entry, bool) {
	// The fields of proc_pid_stat(5), counted from the end of the name, which may hold anything.
	const state, parent, group, session, threads, born = 0, 1, 2, 3, 17, 19
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= born {
		return entry{}, false
	}
	// A process whose first thread has ended shows as a zombie while the others run.
	e := entry{identity: identity{pid: pid}, zombie: fields[state] == "Z" && fields[threads] == "1"}
	e.parent, _ = strconv.Atoi(fields[parent])
	e.group, _ = strconv.Atoi(fields[group])
	e.session, _ = strconv.Atoi(fields[session])
	var err error
	e.born, err = strconv.ParseUint(fields[born], 10, 64)
	return e, err == nil
}
