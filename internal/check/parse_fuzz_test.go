package check

import (
	"os"
	"path/filepath"
	"testing"
	"unicode/utf8"
)

func FuzzProblems(f *testing.F) {
	f.Add("a.go:3:1: wrong\n\x1b[31m  --> dir/../a.go:99999999999999999999:1\nFile \"../outside.go\", line 2\n")
	f.Add("thread panicked at a.go:1:2:\r\nwhy\na.go(1,2): error\n    at f (file://a.go:4:5)")
	top := f.TempDir()
	root := filepath.Join(top, "work")
	for _, err := range []error{os.Mkdir(root, 0o700), os.WriteFile(root+"/a.go", nil, 0o600), os.WriteFile(top+"/outside.go", nil, 0o600)} {
		if err != nil {
			f.Fatal(err)
		}
	}
	f.Fuzz(func(t *testing.T, output string) {
		for i, p := range Problems(root, output, []string{"dir/b.go"}) {
			if i >= maxProblems || p.Path != "a.go" || p.Line < 1 || p.Message == "" || utf8.RuneCountInString(p.Message) > 500 {
				t.Errorf("problem %d is %+v", i, p)
			}
		}
	})
}
