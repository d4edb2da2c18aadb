package guard

import (
	"os"
	"syscall"
)

// Executable names this program.
func Executable() (string, error) { return os.Executable() }

// Tether changes nothing, since only Linux can signal a child when its parent dies.
func Tether(attributes *syscall.SysProcAttr) *syscall.SysProcAttr { return attributes }

func childAttributes() *syscall.SysProcAttr { return nil }
