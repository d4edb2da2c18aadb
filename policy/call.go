package policy

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// call is one simple command.
type call struct {
	scope
	// settings are the variables set for it, other than harmless ones.
	settings []word
	// words begin with the program.
	words []word
}

func (j *judge) simple(expr *syntax.CallExpr, s scope) outcome {
	var settings []word
	for _, assign := range expr.Assigns {
		settings = append(settings, j.setting(assign, s))
	}
	for _, arg := range expr.Args {
		j.expansions(arg, s)
	}
	words := j.words(expr.Args, s)
	if len(words) == 0 {
		j.assign(settings, s)
		return stay(s)
	}
	c := call{scope: s, settings: slices.DeleteFunc(settings, harmless), words: words}
	if words[0].literal() && words[0].text == "cd" {
		return j.changeFolder(c)
	}
	j.call(c)
	return stay(s)
}

func (j *judge) call(c call) {
	j.restrict(c.words)
	program := c.words[0]
	if !program.literal() {
		j.object(c, unknowable(program), "")
		return
	}
	name := programName(program.text)
	if j.unwrap(name, c) {
		return
	}
	read := readerNamed(name)
	if len(c.words) == 2 && c.words[1].literal() && printsVersion(name, c.words[1].text) {
		read = anyWords
	}
	if read == nil || name == "git" && !gitReads(c.words[1:]) {
		j.object(c, quoteWords(c.words)+" is not known to be read-only", offer(c.settings, c.words))
		return
	}
	if concern := j.impostor(c); concern != "" {
		j.object(c, concern, exactly(slices.Concat(c.settings, c.words)))
		return
	}
	for _, dir := range c.dirs {
		r := reading{judge: j, name: name, dir: dir}
		if r.check(read, c.words[1:]); r.concern != "" {
			rule := ""
			if r.offerable {
				rule = exactly(c.words)
			}
			j.object(c, r.concern, rule)
			return
		}
	}
}

// object records a simple command that is not known to be read-only, and looks for its allow rule.
func (j *judge) object(c call, concern, rule string) {
	first(&j.change, concern)
	if private := j.namesPrivate(c); private != "" {
		first(&j.doubt, private)
		return
	}
	if c.covered || j.allows(c) {
		return
	}
	first(&j.doubt, concern)
	first(&j.offer, rule)
}

func (j *judge) allows(c call) bool {
	if len(j.allow) == 0 {
		return false
	}
	words := c.words
	if len(c.settings) > 0 {
		words = slices.Concat(c.settings, c.words)
	}
	for _, r := range j.allow {
		if r.covers(words) {
			first(&j.covered, r.text)
			return true
		}
	}
	return false
}

// namesPrivate keeps an allow rule from reaching the settings that hold the rules.
func (j *judge) namesPrivate(c call) string {
	if len(j.Private) == 0 || j.Mode == Auto {
		return ""
	}
	for _, w := range c.words[1:] {
		name := w.text
		if _, value, ok := strings.Cut(name, "="); ok {
			name = value
		}
		if w.unknown || len(name) > maxPath {
			continue
		}
		for _, dir := range c.dirs {
			if !j.spend(1) {
				return tooMuch
			}
			if target := j.resolve(join(dir, name)); j.private(target) && !j.readable(target) {
				return quote(name) + " is in vibed's own folders"
			}
		}
	}
	return ""
}

// impostor says why a program with a familiar name may not be, or act as, the familiar one.
func (j *judge) impostor(c call) string {
	if len(c.settings) > 0 {
		return quote(c.settings[0].text) + " may change what " + quote(c.words[0].text) + " does"
	}
	for _, dir := range c.dirs {
		key := [2]string{dir, c.words[0].text}
		concern, seen := j.programs[key]
		if !seen {
			concern = j.origin(dir, c.words[0].text)
			j.programs[key] = concern
		}
		if concern != "" {
			return concern
		}
	}
	return ""
}

func (j *judge) origin(dir, program string) string {
	name := path.Base(program)
	system := program == name || among(path.Dir(program), "/bin /usr/bin") && program == path.Clean(program)
	if !system || name != fold(name) {
		return quote(program) + " may not be the system's program of that name"
	}
	file := program
	if program == name {
		file = j.Disk.Program(dir, name)
	}
	if file != "" && within(j.resolve(file), j.root()) {
		return quote(program) + " would run " + quote(j.relative(file)) + " from the workspace"
	}
	return ""
}
