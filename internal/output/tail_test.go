package output

import "testing"

func TestATailKeepsTheEnd(t *testing.T) {
	tail := Tail{Size: 4}
	for _, c := range []struct {
		written, want string
		cut           bool
	}{{"ab", "ab", false}, {"cd", "abcd", false}, {"e", "bcde", true}, {"123456789", "6789", true}} {
		n, err := tail.Write([]byte(c.written))
		if text, cut := tail.End(); n != len(c.written) || err != nil || text != c.want || cut != c.cut {
			t.Errorf("after %q: took %d (%v), keeps %q, cut %v", c.written, n, err, text, cut)
		}
	}
	if tail.Written() != 14 {
		t.Errorf("counted %d bytes, want 14", tail.Written())
	}
}
