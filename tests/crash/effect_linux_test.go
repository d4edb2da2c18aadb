package crash_test

import (
	"fmt"
	"os"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// onOpenFile and onPath are the system calls whose work others can see. The latter have the path's place among the arguments.
var (
	onOpenFile = map[uint64]string{
		unix.SYS_WRITE: "write", unix.SYS_PWRITE64: "pwrite", unix.SYS_FSYNC: "fsync", unix.SYS_FTRUNCATE: "truncate", unix.SYS_FCHMOD: "chmod",
	}
	onPath = map[uint64]struct {
		effect   string
		argument int
	}{
		unix.SYS_OPENAT: {"create", 1}, unix.SYS_RENAMEAT: {"rename", 3}, unix.SYS_UNLINKAT: {"unlink", 1}, unix.SYS_MKDIRAT: {"mkdir", 1},
		unix.SYS_SYMLINKAT: {"symlink", 2}, unix.SYS_FCHMODAT: {"chmod", 1}, unix.SYS_FCHMODAT2: {"chmod", 1},
	}
)

// effectOf says what a thread that is stopped at a system call is about to do, or "" for nothing of note.
func effectOf(thread int) (effect, path string) {
	var call struct { // struct ptrace_syscall_info
		op     uint8
		_      [23]byte
		number uint64
		args   [6]uint64
	}
	_, _, failed := unix.Syscall6(unix.SYS_PTRACE, unix.PTRACE_GET_SYSCALL_INFO, uintptr(thread), unsafe.Sizeof(call), uintptr(unsafe.Pointer(&call)), 0, 0)
	switch named := onPath[call.number]; {
	case failed != 0 || call.op != unix.PTRACE_SYSCALL_INFO_ENTRY:
	case call.number == unix.SYS_OPENAT && call.args[2]&unix.O_CREAT == 0:
	case call.number == unix.SYS_CLONE && call.args[0]&unix.CLONE_THREAD == 0:
		return "spawn", ""
	case named.effect != "":
		return named.effect, textAt(thread, call.args[named.argument])
	case onOpenFile[call.number] != "":
		path, _ = os.Readlink(fmt.Sprintf("/proc/%d/fd/%d", thread, call.args[0]))
		if strings.HasPrefix(path, "/") {
			return onOpenFile[call.number], path
		} else if !strings.HasPrefix(path, "anon_inode:") { // by which the runtime wakes itself
			return "send", path
		}
	}
	return "", ""
}

func textAt(thread int, address uint64) string {
	data := make([]byte, 256)
	local := unix.Iovec{Base: &data[0]}
	local.SetLen(len(data))
	_, _ = unix.ProcessVMReadv(thread, []unix.Iovec{local}, []unix.RemoteIovec{{Base: uintptr(address), Len: len(data)}}, 0) // it reads what it can
	return unix.ByteSliceToString(data)
}
