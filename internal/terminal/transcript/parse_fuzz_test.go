package transcript

import (
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
)

func FuzzDiffLines(f *testing.F) {
	f.Add("-- a\nb\n", "++ a\nb\n@@ -1 +1 @@")
	f.Fuzz(func(t *testing.T, before, after string) {
		if len(parseDiff(before)) != len(lines(before)) {
			t.Error("a line is lost")
		}
		if strings.Contains(before+after, "\r") {
			return
		}
		for _, line := range parseDiff(udiff.Unified("a", "b", before, after)) {
			file := strings.Split(map[bool]string{true: before, false: after}[line.sign == "-"], "\n")
			if line.sign != "" && (line.number < 1 || line.number > len(file) || file[line.number-1] != line.text) {
				t.Errorf("%+v is not that line of its file", line)
			}
		}
	})
}
