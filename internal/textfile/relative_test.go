package textfile

import "testing"

func TestRelative(t *testing.T) {
	for path, want := range map[string]string{
		"/work/a/b": "a/b", "/work": ".", "/work/..a": "..a",
		"/workshop/a": "/workshop/a", "/work/../a": "/work/../a", "/": "/", "a": "a",
	} {
		if name, inside := Relative("/work", path); name != want || inside != (want != path) {
			t.Errorf("%s: got %q and %v, want %q", path, name, inside, want)
		}
	}
}
