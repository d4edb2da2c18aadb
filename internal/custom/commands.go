package custom

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"vibed/internal/printable"
)

// A Command is a message that is kept in a Markdown file and sent as /name.
type Command struct {
	Name, Description string
	Hint              string // at its arguments
	File              File
	body              string
}

// builtIn are the names of the views' own commands. They are refused here, so that a name means the same in every view.
const builtIn = "compact diff export fork help log mode model name new output queue quit reasoning " +
	"restore resume sessions skip todo undo"

// BuiltIn reports whether a name, without its slash, is kept for a command of the views.
func BuiltIn(name string) bool { return slices.Contains(strings.Fields(builtIn), name) }

// handle returns the name by which a skill or a command is called: in lower case, with - for spaces and dots.
func handle(written string) (string, error) {
	name := strings.Join(strings.FieldsFunc(fold(written), func(r rune) bool { return unicode.IsSpace(r) || r == '.' }), "-")
	odd := func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) && !strings.ContainsRune("-_:", r)
	}
	if name == "" || utf8.RuneCountInString(name) > maxName || strings.ContainsFunc(name, odd) {
		return "", fmt.Errorf("its name is not 1 to %d letters, digits, - and _", maxName)
	}
	return name, nil
}

func fold(name string) string { return norm.NFC.String(strings.ToLower(name)) }

// commandFiles returns the files that define commands, with only Name and File set. Of two with one
// name the user's counts, so that a repository cannot change what their habit does.
func (s Site) commandFiles(met *troubles) (found []Command) {
	var visit func(folder File, prefix string)
	visit = func(folder File, prefix string) {
		names, err := s.entries(folder)
		met.add(err)
		for _, entry := range names {
			file, ending := folder.child(entry), filepath.Ext(entry)
			if !strings.EqualFold(ending, ".md") {
				if strings.HasSuffix(strings.ToLower(entry), ".md.txt") {
					met.add(file.fault(errTxt))
				} else if prefix == "" {
					visit(file, entry+":")
				}
				continue
			}
			switch name, err := handle(prefix + strings.TrimSuffix(entry, ending)); {
			case err != nil:
				met.add(file.fault(err))
			case BuiltIn(name):
				met.add(file.fault(fmt.Errorf("/%s is built in, so give the file another name", name)))
			case len(found) == maxEntries:
				met.add(file.fault(fmt.Errorf("%d commands are the limit", maxEntries)))
				return
			case name != "readme" && !slices.ContainsFunc(found, func(c Command) bool { return c.Name == name }):
				found = append(found, Command{Name: name, File: file})
			}
		}
	}
	workspace, own := s.folders("commands")
	for _, folder := range slices.Concat(own, workspace) {
		visit(folder, "")
	}
	return found
}

// Commands returns the commands by name, and what is wrong with others.
func (s Site) Commands() (commands []Command, faults []error) {
	var met troubles
	for _, c := range s.commandFiles(&met) {
		if err := s.fill(&c); err != nil {
			met.add(err)
		} else {
			commands = append(commands, c)
		}
	}
	slices.SortFunc(commands, func(a, b Command) int { return strings.Compare(a.Name, b.Name) })
	return commands, met
}

func (s Site) fill(c *Command) error {
	d, err := s.document(c.File)
	if err != nil {
		return err
	} else if d.body == "" {
		return c.File.fault(errors.New("it has no text to send"))
	}
	first, _, _ := strings.Cut(d.body, "\n")
	c.Description = printable.Cut(printable.Prose(cmp.Or(d.fields["description"], strings.TrimLeft(first, "# "))), 200)
	c.Hint, c.body = printable.Cut(printable.Prose(d.fields["argument-hint"]), 60), d.body
	if c.Hint == "" && placeholders().MatchString(d.body) {
		c.Hint = "[ARGUMENTS]"
	}
	return nil
}

// Expand returns the message that a line such as "/review main" stands for, within limit bytes. Any
// line that names no command is returned as it is.
func (s Site) Expand(line string, limit int) (string, error) {
	name, arguments := line, ""
	if end := strings.IndexFunc(line, unicode.IsSpace); end >= 0 {
		name, arguments = line[:end], strings.TrimSpace(line[end:])
	}
	name, slashed := strings.CutPrefix(name, "/")
	if !slashed {
		return line, nil
	}
	name = fold(name)
	for _, c := range s.commandFiles(new(troubles)) {
		if c.Name != name {
			continue
		}
		if err := s.fill(&c); err != nil {
			return "", err
		}
		switch text := substitute(c.body, arguments, limit); {
		case len(text) > limit:
			return "", fmt.Errorf("with these arguments /%s is over the limit of %d bytes for a message", name, limit)
		case strings.TrimSpace(text) == "":
			return "", fmt.Errorf("/%s needs arguments", name)
		default:
			return text, nil
		}
	}
	return line, nil
}
