package sandbox

import "syscall"

// A watch sees nothing on macOS, where watching a tree takes cgo or a descriptor for each file.
type watch struct{}

func newWatch(*sentinel) *watch { return &watch{} }

func (*watch) begin() (end func() []string) { return func() []string { return nil } }
func (*watch) close()                       {}

func changeTime(stat *syscall.Stat_t) int64 { return stat.Ctimespec.Nano() }

func isLocal(string) bool { return false }
