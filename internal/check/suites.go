package check

import (
	"cmp"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"vibed/internal/environ"
	"vibed/internal/textfile"
)

// goSuite narrows to the package that holds the file, or whose test data it is.
func (p project) goSuite(dir, file string) (suite, bool) {
	s := suite{tool: "go test", command: "go test", whole: "./..."}
	if !p.has(dir, "go.mod") {
		return s, false
	}
	pkg, _, _ := strings.Cut("/"+path.Dir(file)+"/", "/testdata/")
	pkg = path.Clean("./" + pkg)
	if file != "." && !among(path.Base(file), "go.mod go.sum") && p.holds(pkg, "*.go") {
		if name, inside := textfile.Relative(dir, pkg); inside {
			s.targets = []string{strings.TrimSuffix("./"+name, "/.")}
		}
	}
	return s, true
}

func (p project) cargoSuite(dir, _ string) (suite, bool) {
	return suite{tool: "cargo test", command: "cargo test"}, p.has(dir, "Cargo.toml")
}

func testScript(packageJSON string) string {
	var manifest struct{ Scripts struct{ Test string } }
	_ = json.Unmarshal([]byte(packageJSON), &manifest) // one that is broken has no script
	return manifest.Scripts.Test
}

func (p project) nodeSuite(dir, _ string) (suite, bool) {
	manifest := p.text(dir, "package.json")
	// A broken one that seems to have tests gets its check, whose failure names the line.
	broken := !json.Valid([]byte(manifest)) && strings.Contains(manifest, `"test"`)
	if script := testScript(manifest); !broken && (script == "" || strings.Contains(script, "no test specified")) {
		return suite{}, false
	}
	lock := path.Base(p.above(dir, "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb", "package-lock.json"))
	tool := cmp.Or(map[string]string{
		"pnpm-lock.yaml": "pnpm test", "yarn.lock": "yarn test", "bun.lock": "bun run test", "bun.lockb": "bun run test",
	}[lock], "npm test")
	return suite{tool: tool, command: "CI=true " + tool}, true // or Jest and Vitest would watch for ever
}

func (p project) pythonSuite(dir, _ string) (suite, bool) {
	manifests := []string{"pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "pytest.ini", "requirements-dev.txt"}
	if dir != "." && !slices.ContainsFunc(manifests[:5], func(name string) bool { return p.has(dir, name) }) {
		return suite{}, false
	}
	python, venv := p.python(dir)
	_, err := os.Stat(filepath.Join(venv, "bin", "pytest"))
	installed := venv != "" && err == nil
	wanted := p.has(dir, "pytest.ini") || p.has(dir, "conftest.py") || p.has(dir, "tests", "conftest.py") ||
		slices.ContainsFunc(manifests, func(name string) bool { return strings.Contains(p.text(dir, name), "pytest") })
	// Neither may leave files of its own in the project. From the top, unittest enters only packages.
	var runs []string
	for _, folder := range []string{".", "tests", "test"} {
		run := python + " -B -m unittest"
		if folder != "." && !p.has(dir, folder, "__init__.py") {
			run += " discover -s " + folder
		}
		if p.holds(path.Join(dir, folder), "test*.py") && !slices.Contains(runs, run) {
			runs = append(runs, run)
		}
	}
	if wanted || (installed && runs != nil) {
		return suite{tool: "pytest", command: python + " -B -m pytest -q -p no:cacheprovider"}, true
	}
	return suite{tool: "unittest", command: strings.Join(runs, " && ")}, runs != nil
}

// python prefers the project's own environment to the one that is active.
func (p project) python(dir string) (command, venv string) {
	if own := p.above(dir, ".venv/bin/python", "venv/bin/python"); own != "" {
		relative, _ := filepath.Rel(dir, own)
		return quote(relative), filepath.Join(p.root, own, "..", "..")
	}
	if venv = environ.Get(p.env, "VIRTUAL_ENV"); filepath.IsAbs(venv) {
		return quote(filepath.Join(venv, "bin", "python")), venv
	}
	return "python3", ""
}

func (p project) makeSuite(dir, _ string) (suite, bool) {
	text := cmp.Or(p.text(dir, "GNUmakefile"), p.text(dir, "makefile"), p.text(dir, "Makefile"))
	for _, target := range []string{"test", "check"} {
		if text != "" && regexp.MustCompile(`(?m)^(?:[\w.-]+ +)*`+target+`(?: +[\w.-]+)* *::?(?:[^=:]|$)`).MatchString(text) {
			return suite{tool: "make " + target, command: "make " + target}, true
		}
	}
	return suite{}, false
}
