package check

import (
	"path"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// IsTest reports whether a file is a test or its data, by the usual names.
func IsTest(file string) bool {
	name := strings.ToLower(path.Base(file))
	stem := strings.TrimSuffix(name, path.Ext(name))
	inFolder := slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(part string) bool {
		return among(part, "test tests testdata spec __tests__ __snapshots__")
	})
	named := slices.ContainsFunc([]string{"_test", ".test", ".spec", "_spec"}, func(end string) bool { return strings.HasSuffix(stem, end) })
	return inFolder || named || strings.HasPrefix(stem, "test_") || among(stem, "test tests conftest")
}

// Alters reports whether a change to a test does more than add to it. A line that skips a test counts.
func Alters(before, after string) bool {
	lines := func(text string) string {
		return strings.TrimRight(strings.ReplaceAll(text, "\r\n", "\n"), "\n") + "\n"
	}
	before, after = lines(before), lines(after)
	skips := []string{".Skip", ".skip", "@skip", ".xfail", "#[ignore", ".only(", "expectedFailure"}
	return slices.ContainsFunc(udiff.Lines(before, after), func(e udiff.Edit) bool {
		return strings.TrimSpace(before[e.Start:e.End]) != "" ||
			slices.ContainsFunc(skips, func(skip string) bool { return strings.Contains(e.New, skip) })
	})
}

// Redefines reports whether a change to a manifest has altered which command its tests are.
func Redefines(before, after string) bool {
	return testScript(before) != "" && testScript(before) != testScript(after)
}
