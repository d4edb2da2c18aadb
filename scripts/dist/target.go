package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"vibed/internal/version"
)

// A target is a kind of machine, as OS/ARCH.
type target string

const here = target(runtime.GOOS + "/" + runtime.GOARCH)

// targets returns those that are named, or else all.
func targets(names []string) ([]target, error) {
	all := []target{"darwin/amd64", "darwin/arm64", "linux/amd64", "linux/arm64"}
	if len(names) == 0 {
		return all, nil
	}
	for _, name := range names {
		if !slices.Contains(all, target(name)) {
			return nil, fmt.Errorf("%q is none of the targets %v", name, all)
		}
	}
	return slices.DeleteFunc(all, func(t target) bool { return !slices.Contains(names, string(t)) }), nil
}

// name starts the names of the target's archive and extension.
func (t target) name() string {
	return "vibed-" + version.Number + "-" + strings.Replace(string(t), "/", "-", 1)
}

// build returns the path of the target's program in scratch, where it is built once.
func (t target) build(scratch string) (string, error) {
	program := filepath.Join(scratch, t.name())
	if _, err := os.Stat(program); err == nil {
		return program, nil
	}
	fmt.Println("Building for", t)
	_, err := t.run(nil, "scripts/build", program)
	return program, err
}

// run returns the output of a command whose Go is set to the target's oldest processors.
func (t target) run(variables []string, argv ...string) ([]byte, error) {
	system, processor, _ := strings.Cut(string(t), "/")
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env = slices.Concat(os.Environ(), []string{"GOOS=" + system, "GOARCH=" + processor, "GOAMD64=v1", "GOARM64=v8.0"}, variables)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s, for %s: %w\n%s", argv[0], t, err, out)
	}
	return out, nil
}
