package sandbox

import (
	"os/exec"
	"time"
)

// Host returns the back end without isolation: commands have the user's rights. It starts nothing
// before the first command. The program must call [RunHelper].
func Host() Sandbox { return HostIn("") }

// HostIn is [Host] with a folder for [AwaitEnd], as [Spec.State] is for the other back ends.
func HostIn(state string) Sandbox {
	return &keptAlive{name: "host", launch: hostHelper, patience: 10 * time.Second, state: state}
}

func hostHelper() (*exec.Cmd, error) {
	path, err := executable()
	if err != nil {
		return nil, err
	}
	return &exec.Cmd{
		Path: path,
		Args: []string{"vibed", helperFlag},
		Dir:  "/",
		// The runtime's memory grows with the number of processors, which the helper has no use for.
		Env:         []string{"GOMAXPROCS=2"},
		SysProcAttr: helperAttributes(),
	}, nil
}
