package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"vibed/internal/spelling"
	"vibed/internal/textfile"
)

// A file is a settings file while it is applied.
type file struct {
	path    string
	lines   map[string]int // by dotted key, in lower case
	keys    map[string]key
	granted *grants // nil for the user's own file, which needs no trust
}

// UserFile returns the path of the user's own settings, which need not exist.
func UserFile(folders Folders) string { return new(Settings).locate(folders.Config, "config.toml") }

// ProjectFile returns the path of the settings of the workspace at root, which need not exist.
func ProjectFile(root string) string { return new(Settings).locate(root, "vibed.toml") }

// maxFile bounds what a cloned repository can make every turn parse.
const maxFile = 1 << 20

func (s *Settings) readFile(path string, granted *grants) error {
	content, err := textfile.Read(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return fmt.Errorf("read the settings in %s: %w", path, cause(err))
	case len(content.Text) > maxFile:
		return fmt.Errorf("%s is larger than the limit of 1 MiB for settings", path)
	}
	data := []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(content.Text))
	var table map[string]any
	if err := toml.Unmarshal(data, &table); err != nil {
		line, reason := spelling.TOML(string(data), err)
		if line > 0 {
			path = fmt.Sprintf("%s:%d", path, line)
		}
		return fmt.Errorf("%s: %s", path, reason)
	}
	return file{path, keyLines(data), keys(), granted}.apply(s, "", table)
}

func (f file) apply(s *Settings, prefix string, table map[string]any) error {
	table = lowered(table)
	names := slices.SortedFunc(maps.Keys(table), func(a, b string) int {
		return cmp.Or(f.line(prefix+a)-f.line(prefix+b), strings.Compare(a, b))
	})
	for _, short := range names {
		name, value := prefix+short, table[short]
		inner, isTable := value.(map[string]any)
		var err error
		switch k, known := f.keys[name]; {
		case name == "mcp":
			err = f.readServers(s, value)
		case known:
			err = f.set(s, name, k, value)
		case f.hasTable(name) && isTable:
			err = f.apply(s, name+".", inner)
		case f.hasTable(name):
			err = fmt.Errorf("%s: %s must be a table, as in [%[2]s]", f.place(name), name)
		default:
			f.warn(s, name, fmt.Sprintf("unknown key %q%s", name, f.suggest(name)))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f file) set(s *Settings, name string, k key, value any) error {
	if k.userOnly && f.granted != nil {
		f.warn(s, name, name+" is ignored here; it counts only in your own config.toml")
		return nil
	}
	items, isList := value.([]any)
	if !k.list {
		items = []any{value}
	} else if !isList {
		return fmt.Errorf("%s: %s: %s is not a list, as in [\"a\", \"b\"]", f.place(name), name, show(value))
	}
	for i, item := range items {
		where := f.place(name)
		if line := f.lines[nth(name, i)]; line > 0 {
			where = fmt.Sprintf("%s:%d", f.path, line)
		}
		if word, ok := item.(string); ok && k.word {
			item = strings.ToLower(strings.TrimSpace(word)) // before it is judged for trust
		} else if strings.Contains(show(item), "\u00a0") {
			s.Warnings = append(s.Warnings, where+": "+name+" has a no-break space, as in text from a web page, which does not count as a space")
		}
		into := s
		if f.granted != nil && k.loosens != nil && k.loosens(s, item) {
			if ask := (Ask{name + " = " + show(item), where}); !slices.Contains(f.granted.Trusted, ask.What) {
				s.Untrusted, into = append(s.Untrusted, ask), &Settings{}
			}
		}
		if err := k.set(into, item); err != nil {
			return fmt.Errorf("%s: %s: %w", where, name, err)
		}
		if list, ok := strings.CutPrefix(name, "policy."); ok {
			into.Origins = append(into.Origins, Origin{list, fmt.Sprint(item), where})
		} else if name == "network.allow" || name == "network.presets" {
			into.Origins = append(into.Origins, Origin{"host", fmt.Sprint(item), where})
		}
	}
	return nil
}

func (f file) hasTable(name string) bool {
	for known := range f.keys {
		if strings.HasPrefix(known, name+".") {
			return true
		}
	}
	return false
}

func (f file) warn(s *Settings, name, text string) {
	s.Warnings = append(s.Warnings, f.place(name)+": "+text)
}

func (f file) place(name string) string { return fmt.Sprintf("%s:%d", f.path, f.line(name)) }

// line falls back on the table around a key, for one that stands in an inline table.
func (f file) line(name string) int {
	name = strings.ToLower(name)
	for f.lines[name] == 0 && strings.Contains(name, ".") {
		name = name[:strings.LastIndexByte(name, '.')]
	}
	return f.lines[name]
}

// keyLines finds the first line that names each key and table of a valid document.
func keyLines(data []byte) map[string]int {
	lines, line, counted := map[string]int{}, 1, 0
	var parser unstable.Parser
	var table []string
	headers := map[string]int{} // how many [[tables]] of each name there have been
	for parser.Reset(data); parser.NextExpression(); {
		expression := parser.Expression()
		path := slices.Clone(table)
		if expression.Kind != unstable.KeyValue {
			path = nil
		}
		for parts := expression.Key(); parts.Next(); {
			offset := max(int(parts.Node().Raw.Offset), counted)
			line, counted = line+bytes.Count(data[counted:offset], []byte("\n")), offset
			if len(path) == 2 {
				continue // no key of ours lies deeper
			}
			path = append(path, string(parts.Node().Data))
			if name := strings.ToLower(strings.Join(path, ".")); lines[name] == 0 {
				lines[name] = line
			}
		}
		if expression.Kind != unstable.KeyValue {
			table = path
		}
		if name := strings.ToLower(strings.Join(path, ".")); expression.Kind == unstable.ArrayTable {
			lines[nth(name, headers[name])] = line
			headers[name]++
		}
	}
	return lines
}

// nth is the name under which [keyLines] has one of several [[tables]].
func nth(name string, i int) string { return fmt.Sprintf("%s[%d]", name, i) }

// show writes a value on one line, the same way each time, since trust compares this text.
func show(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil {
		return fmt.Sprintf("%#v", value)
	}
	return strings.TrimSpace(out.String())
}
