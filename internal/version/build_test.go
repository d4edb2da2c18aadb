package version

import (
	"runtime/debug"
	"testing"
)

func TestWhatTheGoCommandRecorded(t *testing.T) {
	const checkout = "build\tvcs=git\nbuild\tvcs.revision=0123456789abcdef0123456789abcdef01234567\nbuild\tvcs.time=2026-03-04T05:06:07Z\n"
	for notes, want := range map[string]string{
		checkout + "build\tvcs.modified=false\n":     "commit 0123456789ab, 2026-03-04T05:06:07Z, clean",
		checkout + "build\tvcs.modified=true\n":      "commit 0123456789ab, 2026-03-04T05:06:07Z, modified",
		"build\tvcs=git\nbuild\tvcs.modified=true\n": "commit unknown", // before the first commit
		"build\tGOOS=linux\n":                        "commit unknown",
	} {
		info, err := debug.ParseBuildInfo(notes)
		if err != nil {
			t.Fatal(err)
		}
		if got := recorded(info.Settings).String(); got != want {
			t.Errorf("%q gives %q, want %q", notes, got, want)
		}
	}
}
