package search

import (
	"strings"
	"testing"
)

func FuzzGlobs(f *testing.F) {
	f.Add("*.{go,md}, !vendor/, ./a/[,]\\,", "vendor/a.go")
	f.Add("../../x/**/", "a/b")
	f.Fuzz(func(t *testing.T, globs, file string) {
		if parts := splitOutsideBraces(globs, ','); strings.Join(parts, ",") != globs {
			t.Errorf("it is split into %q", parts)
		}
		if _, rest, err := SplitGlob(globs); err == nil && rest == "" {
			t.Error("no pattern is left")
		}
		filter, err := ParseFilter(globs)
		if err == nil && filter.keeps("", file) && !(Filter{include: filter.include}).keeps("", file) {
			t.Error("leaving out has added a file")
		}
	})
}
