// Dist builds what users install. `make dist` and `make install` run it, from the repository's root.
package main

import (
	"errors"
	"fmt"
	"os"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	scratch, err := os.MkdirTemp("", "vibed-dist")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	switch {
	case len(args) > 0 && args[0] == "release":
		return release(scratch, args[1:])
	case len(args) == 2 && args[0] == "install":
		return install(scratch, args[1])
	}
	return errors.New("usage: dist release [OS/ARCH...] | dist install PREFIX")
}
