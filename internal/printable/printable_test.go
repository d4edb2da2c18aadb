package printable

import "testing"

func TestNothingIsLeftToObey(t *testing.T) {
	for _, c := range []struct{ name, got, want string }{
		{"plain", Text("é\t😀\n"), "é\t😀\n"},
		{"escape", Text("a\x1b]0;title\x07b"), "a^[]0;title^Gb"},
		{"overwrite", Text("rm -rf x\rls\r\n"), "rm -rf x^Mls\n"},
		{"delete", Text("a\x7f\x00"), "a^?^@"},
		{"eight-bit introducer", Text("\u009b2J"), "<U+009B>2J"},
		{"raw introducer", Text("\x9b2J"), "\ufffd2J"},
		{"direction", Text("a\u202eb\u2066"), "a<U+202E>b<U+2066>"},
		{"line", Line("ls\nrm\ta\n"), "ls ⏎ rm a"},
		{"prose", Prose("One.\n\n  Two.\n"), "One. Two."},
		{"cut", Cut("éééééé", 4), "ééé…"},
		{"usual fence", Fence("a `b`"), "```"},
		{"longer fence", Fence("``\n````go\n`"), "`````"},
		{"backticks", Backticks("a") + " " + Backticks("`a`"), "` ``"},
		{"fits", Cut("éééé", 4), "éééé"},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, c.got, c.want)
		}
	}
}
