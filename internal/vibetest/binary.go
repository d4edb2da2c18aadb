package vibetest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"
)

var binary string

// A Suite is a [testing.M], or something around one.
type Suite interface{ Run() int }

// Main builds vibed, runs a package's tests and exits. With -race, the binary has it too.
// VIBED_TEST_BINARY names one that is built already.
func Main(m Suite) {
	if binary = os.Getenv("VIBED_TEST_BINARY"); binary != "" {
		os.Exit(m.Run())
	}
	dir, err := os.MkdirTemp("", "vibed-binary")
	if err != nil {
		panic(err)
	}
	binary = filepath.Join(dir, "vibed")
	status := 1
	if out, err := Build(binary); err != nil {
		fmt.Fprintf(os.Stderr, "build vibed: %v\n%s", err, out)
	} else {
		status = m.Run()
	}
	os.RemoveAll(dir)
	os.Exit(status)
}

// Build compiles vibed with further flags for `go build`.
func Build(path string, flags ...string) (output []byte, err error) {
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		flags = append(flags, "-race")
	}
	cmd := exec.Command("go", slices.Concat([]string{"build", "-o", path}, flags, []string{"./cmd/vibed"})...)
	cmd.Dir = Source()
	return cmd.CombinedOutput()
}

// Binary is the path of the program under test.
func Binary() string { return binary }

// Source is the root of vibed's own repository.
func Source() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Tool returns the path of a program that `make tools` installs. Without it the test is skipped, which
// with CI=true is a failure.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(filepath.Join(Source(), ".tools", "bin", name))
	switch {
	case err == nil:
	case os.Getenv("CI") == "true":
		t.Fatalf("%s is missing; `make tools` installs it", name)
	default:
		t.Skipf("%s is missing; `make tools` installs it", name)
	}
	return path
}
