// Package check finds a project's own command for the files that changed, and reads what came of it.
// It runs nothing, and knows nothing of sessions.
package check

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A Plan is a check that was detected. Its Command is empty if nothing covers the files.
type Plan struct {
	Command string   // for a shell at the workspace's root
	Scope   string   // what it covers, in words
	Tools   []string // such as "go test", sorted; a person agrees to these, whatever the scope
}

// A suite is one folder's tests.
type suite struct {
	dir, tool string
	command   string   // without targets
	targets   []string // none for the whole suite
	whole     string   // the target that stands for the whole suite, if it needs one
}

// A detector says whether a folder has a suite of its kind, and which part of it covers a file.
type detector struct {
	extensions string
	detect     func(p project, dir, file string) (suite, bool)
}

func detectors() []detector {
	return []detector{
		{".go", project.goSuite},
		{".rs", project.cargoSuite},
		{".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte", project.nodeSuite},
		{".py .pyi", project.pythonSuite},
	}
}

// Detect returns the check for changed files, which are relative to root. With none it covers the
// project at the root.
func Detect(root string, env, changed []string) Plan {
	p, suites := project{root, env}, map[string]suite{}
	if len(changed) == 0 {
		changed = []string{"."}
	}
	found := map[[2]string]bool{} // one file stands for all of its kind in its folder
	for _, file := range changed {
		kind := [2]string{path.Dir(file), path.Ext(file)}
		if found[kind] || prose(file) || !filepath.IsLocal(file) {
			continue
		}
		found[kind] = true
		if s, ok := p.suiteFor(file); ok {
			key := s.dir + "\x00" + s.tool
			suites[key] = s.join(suites[key])
		}
	}
	var plan Plan
	var commands, scopes []string
	for _, key := range slices.Sorted(maps.Keys(suites)) {
		s := suites[key]
		commands, scopes, plan.Tools = append(commands, s.script()), append(scopes, s.scope()), append(plan.Tools, s.tool)
	}
	slices.Sort(plan.Tools)
	return Plan{strings.Join(commands, " && "), strings.Join(scopes, "; "), slices.Compact(plan.Tools)}
}

func prose(file string) bool {
	return among(path.Ext(file), ".md .rst .adoc") && !slices.ContainsFunc(strings.Split(file, "/"), func(part string) bool {
		return among(part, "testdata fixtures")
	})
}

func among(word, words string) bool { return slices.Contains(strings.Fields(words), word) }

// suiteFor takes the nearest suite of the file's language. For other files it takes the nearest of
// any language, and for want of one a Makefile.
func (p project) suiteFor(file string) (suite, bool) {
	all := detectors()
	if i := slices.IndexFunc(all, func(d detector) bool { return among(path.Ext(file), d.extensions) }); i >= 0 {
		all = all[i : i+1]
	}
	for _, group := range [][]detector{all, {{detect: project.makeSuite}}} {
		for dir := path.Dir(file); ; dir = path.Dir(dir) {
			for _, d := range group {
				if s, ok := d.detect(p, dir, file); ok {
					s.dir = dir
					return s, true
				}
			}
			if dir == "." {
				break
			}
		}
	}
	return suite{}, false
}

// join widens a suite by what other covers of it. other may be zero.
func (s suite) join(other suite) suite {
	const most = 50
	if other.tool == "" {
		return s
	}
	targets := slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.targets, other.targets))))
	if len(s.targets) == 0 || len(other.targets) == 0 || len(targets) > most {
		targets = nil
	}
	s.targets = targets
	return s
}

func (s suite) script() string {
	script := strings.TrimSpace(s.command + " " + s.whole)
	if len(s.targets) > 0 {
		script = s.command
	}
	for _, target := range s.targets {
		script += " " + quote(target)
	}
	if s.dir != "." {
		return "(cd " + quote("./"+s.dir) + " && " + script + ")"
	}
	return script
}

func (s suite) scope() string {
	switch {
	case len(s.targets) > 0:
		names := make([]string, len(s.targets))
		for i, target := range s.targets {
			names[i] = path.Join(s.dir, target)
		}
		return s.tool + " of the packages " + strings.Join(names, ", ")
	case s.dir == ".":
		return s.tool + " of the whole project"
	}
	return s.tool + " of " + s.dir
}

// quote keeps a file's name from being run.
func quote(word string) string {
	if quoted, err := syntax.Quote(word, syntax.LangPOSIX); err == nil {
		return quoted
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
