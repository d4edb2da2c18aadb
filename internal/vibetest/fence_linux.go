package vibetest

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

const fenced = "VIBED_TEST_FENCED"

// FencedMain is [Main] in a network namespace that has only loopback, for tests of programs that have no
// switch to keep them off the network.
func FencedMain(m Suite) { fencedMain(m, NoNetwork()) }

// MountingMain is [FencedMain] with a mount namespace too, in which tests can mount disks that nobody else sees.
func MountingMain(m Suite) {
	fence := NoNetwork()
	fence.Unshareflags = unix.CLONE_NEWNS
	fencedMain(m, fence)
}

func fencedMain(m Suite, fence *syscall.SysProcAttr) {
	var err error
	if os.Getenv(fenced) == "" {
		err = runFenced(fence)
	} else if err = raiseLoopback(); err == nil {
		Main(m)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "the tests, in a network namespace:", err)
		os.Exit(1)
	}
}

func runFenced(fence *syscall.SysProcAttr) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(self, os.Args[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), fenced+"=1"), os.Stdout, os.Stderr
	cmd.SysProcAttr = fence
	return cmd.Run()
}

// NoNetwork starts a process in a network namespace of its own.
func NoNetwork() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
