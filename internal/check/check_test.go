package check

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestDetect(t *testing.T) {
	const npm = `={"scripts":{"test":"vitest"}}`
	for _, c := range []struct{ files, changed, want string }{
		{"go.mod|a/a.go|b/b.go|c/c.go", "b/b.go|a/a.go|README.md", "go test ./a ./b"},
		{"go.mod|main.go", "main.go", "go test ."},
		{"go.mod|a/a.go", "a/testdata/x/in.md", "go test ./a"},
		{"go.mod|a/a.go", "a/a.go|go.mod", "go test ./..."},
		{"go.mod|a/a.go", "gone/gone.go", "go test ./..."},
		{"go.mod|a/a.go", "", "go test ./..."},
		{"go.mod|a/a.go", "README.md", ""},
		{"go.mod|sub/go.mod|sub/p/p.go", "sub/p/p.go", "(cd ./sub && go test ./p)"},
		{"go.mod|$(touch x)/a.go", "$(touch x)/a.go", "go test './$(touch x)'"},
		{"Cargo.toml|crates/a/Cargo.toml", "crates/a/src/lib.rs", "(cd ./crates/a && cargo test)"},
		{"pnpm-lock.yaml|web/package.json" + npm + "|go.mod|a.go", "web/src/a.ts|a.go", "go test . && (cd ./web && CI=true pnpm test)"},
		{"package.json=\ufeff" + npm[1:], "a.js", "CI=true npm test"},
		{`package.json={"scripts":{"test":"jest",}}`, "a.js", "CI=true npm test"},
		{`package.json={"scripts":{"test":"echo no test specified"}}`, "a.js", ""},
		{"a.py|test_a.py", "a.py", "python3 -B -m unittest"},
		{"a.py|tests/test_a.py", "a.py", "python3 -B -m unittest discover -s tests"},
		{"a.py|test_a.py|tests/test_b.py", "a.py", "python3 -B -m unittest && python3 -B -m unittest discover -s tests"},
		{"a.py|test_a.py|tests/__init__.py|tests/test_b.py", "a.py", "python3 -B -m unittest"},
		{"a.py", "a.py", ""},
		{".venv/bin/python|.venv/bin/pytest|lib/setup.py|lib/tests/test_a.py", "lib/a.py", "(cd ./lib && ../.venv/bin/python -B -m pytest -q -p no:cacheprovider)"},
		{"pyproject.toml=[tool.pytest.ini_options]", "a.py", "python3 -B -m pytest -q -p no:cacheprovider"},
		{"Makefile=all test: build\r\n", "src/a.c", "make test"},
		{"Makefile=test := 1\ncheck:\n", "a.py", "make check"},
		{"Makefile=pytest:\n", "a.c", ""},
	} {
		root := t.TempDir()
		for file := range strings.SplitSeq(c.files, "|") {
			name, text, _ := strings.Cut(file, "=")
			if err := os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		plan := Detect(root, nil, strings.FieldsFunc(c.changed, func(r rune) bool { return r == '|' }))
		if plan.Command != c.want || (plan.Scope == "") != (c.want == "") {
			t.Errorf("%+v: got %+v", c, plan)
		}
	}
}

func TestAlters(t *testing.T) {
	const before = "def test_a():\n    assert f() == 1\n"
	for after, want := range map[string]bool{
		before + "\ndef test_b():\n    assert g()\n": false,
		strings.ReplaceAll(before, "\n", "\r\n"):     false,
		strings.ReplaceAll(before, "== 1", "== 2"):   true,
		"@pytest.mark.skip\n" + before:               true,
		"":                                           true,
	} {
		if Alters(before, after) != want {
			t.Errorf("%q: want %v", after, want)
		}
	}
}

func TestIsTest(t *testing.T) {
	for file, want := range map[string]bool{
		"a/a_test.go": true, "test_a.py": true, "src/a.spec.ts": true, "tests/data.json": true, "test.sh": true,
		"latest.go": false, "contest/a.py": false,
	} {
		if IsTest(file) != want {
			t.Errorf("%s: want %v", file, want)
		}
	}
}

func TestProblems(t *testing.T) {
	root := t.TempDir()
	for _, name := range []string{"pkg/a_test.go", "my app.py", "src/lib.rs", "a.ts", "node_modules/x.js"} {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(root, name), nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for output, want := range map[string]string{
		"--- FAIL: TestA\n    a_test.go:7: got 1\n    a_test.go:7: got 1\n":                      "[{pkg/a_test.go 7 got 1}]",
		"\x1b[31mpkg/a_test.go:3:9: undefined: x\x1b[0m\r\n":                                     "[{pkg/a_test.go 3 undefined: x}]",
		"  File \"ROOT/my app.py\", line 4, in f\n    assert x\nAssertionError: no\n":            "[{my app.py 4 AssertionError: no}]",
		"error[E0308]: mismatched types\n --> src/lib.rs:2:5\n":                                  "[{src/lib.rs 2 error[E0308]: mismatched types}]",
		"thread 'a' panicked at src/lib.rs:9:5:\nassertion failed\n":                             "[{src/lib.rs 9 assertion failed}]",
		"a.ts(5,1): error TS2304: Cannot find name\n":                                            "[{a.ts 5 error TS2304: Cannot find name}]",
		"TypeError: x\n    at f (ROOT/node_modules/x.js:1:1)\n    at g (file://ROOT/a.ts:8:2)\n": "[{a.ts 8 TypeError: x}]",
		"missing.go:1: no\n../../a.ts:1: no\n/etc/passwd:1: no\n12:30:45 done\n":                 "[]",
	} {
		if got := fmt.Sprint(Problems(root, strings.ReplaceAll(output, "ROOT", root), []string{"pkg/a.go"})); got != want {
			t.Errorf("%q: got %s", output, got)
		}
	}
}

func TestGoPackagesWithoutTestsProveNothing(t *testing.T) {
	const none = "?   \tm/a\t[no test files]\n"
	for output, want := range map[string]bool{none: true, none + none: true, none + "ok  \tm/b\t0.1s\n": false, "": false} {
		if got := Inconclusive(0, output); (got != "") != want {
			t.Errorf("%q: got %q", output, got)
		}
	}
}
