package guard

import "syscall"

// Executable names this very program, even after its file was replaced or removed.
func Executable() (string, error) { return "/proc/self/exe", nil }

// Tether has a child get SIGTERM when this process dies. No goroutine here may end while locked to its
// thread, since the kernel takes the thread that started the child for its parent.
func Tether(attributes *syscall.SysProcAttr) *syscall.SysProcAttr {
	attributes.Pdeathsig = syscall.SIGTERM
	return attributes
}

func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
