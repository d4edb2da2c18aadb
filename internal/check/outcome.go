package check

import (
	"slices"
	"strings"
)

// Inconclusive says why an exit status and output prove nothing about the code, or returns "".
func Inconclusive(status int, output string) string {
	has := func(text string) bool { return strings.Contains(output, text) }
	switch {
	case Missing(status):
		return "a program that it needs is missing or cannot be run"
	case status == 1 && has(": No module named pytest"):
		return "pytest is not installed"
	case (status == 5 && has("no tests ran")) || ((status == 0 || status == 5) && has("\nRan 0 tests in")),
		status == 0 && onlyUntested(output):
		return "it found no tests"
	}
	return ""
}

// onlyUntested reports whether all that go test said is that packages have no tests.
func onlyUntested(output string) bool {
	return !slices.ContainsFunc(strings.Split(strings.TrimSpace(output), "\n"), func(line string) bool {
		return !strings.HasSuffix(line, "\t[no test files]")
	})
}

// Missing reports whether a status is the shell's for a program that it could not run.
func Missing(status int) bool { return status == 126 || status == 127 }
