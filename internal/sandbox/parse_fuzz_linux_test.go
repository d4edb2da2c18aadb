package sandbox

import (
	"fmt"
	"strings"
	"testing"
)

// A process chooses its own name, and must not pass for another's child with it.
func FuzzProcessEntry(f *testing.F) {
	f.Add("sleep", uint64(1234))
	f.Add("a) Z 1 1 1 (\n", uint64(1<<63))
	f.Fuzz(func(t *testing.T, name string, born uint64) {
		parseEntry(7, []byte(name)) // it only has to return
		stat := fmt.Sprintf("7 (%s) S 6 5 4%s 1 0 %d 0 0\n", name, strings.Repeat(" 0", 13), born)
		e, ok := parseEntry(7, []byte(stat))
		if !ok || e.zombie || e.pid != 7 || e.parent != 6 || e.group != 5 || e.session != 4 || e.born != born {
			t.Errorf("read %+v from %q", e, stat)
		}
	})
}
