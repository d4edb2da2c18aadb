package tools

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// arguments reads a call's JSON object as models really write it: under any of a field's common
// names, in any letter case, and with numbers and booleans in quotes. The first fault is kept in err.
type arguments struct {
	fields map[string]json.RawMessage
	err    error
}

// pathNames are the names that models give to a path.
var pathNames = []string{"path", "file_path", "file", "filename", "absolute_path", "target_file"}

func parseArguments(raw json.RawMessage) *arguments {
	var quoted string
	if len(raw) > 0 && raw[0] == '"' && json.Unmarshal(raw, &quoted) == nil {
		raw = json.RawMessage(quoted) // some servers encode the object twice
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(raw, &fields); err != nil {
		return &arguments{err: errors.New("the arguments are not a JSON object; send the call again, whole")}
	}
	a := &arguments{fields: make(map[string]json.RawMessage, len(fields))}
	for name, value := range fields {
		if string(value) == "null" {
			continue
		}
		if other, twice := a.fields[foldName(name)]; twice && string(other) != string(value) {
			a.fail("%.100s is given twice with different values; send it once", name)
		}
		a.fields[foldName(name)] = value
	}
	return a
}

func foldName(name string) string {
	return strings.ToLower(strings.ReplaceAll(name, "_", ""))
}

func (a *arguments) fail(format string, args ...any) {
	if a.err == nil {
		a.err = fmt.Errorf(format, args...)
	}
}

func (a *arguments) find(names []string) (json.RawMessage, bool) {
	for _, name := range names {
		if value, ok := a.fields[foldName(name)]; ok {
			return value, true
		}
	}
	return nil, false
}

// required is text for a field that must be there, though it may be empty.
func (a *arguments) required(names ...string) string {
	if _, ok := a.find(names); !ok {
		a.fail("the argument %s is missing", names[0])
	}
	return a.text(names...)
}

func (a *arguments) text(names ...string) string {
	var text string
	if value, ok := a.find(names); ok && json.Unmarshal(value, &text) != nil {
		a.fail("the argument %s must be a string", names[0])
	}
	return text
}

// prose is a required text that is neither blank nor longer than limit bytes.
func (a *arguments) prose(limit int, names ...string) string {
	text := strings.TrimSpace(a.required(names...))
	if text == "" {
		a.fail("the argument %s is empty", names[0])
	} else if len(text) > limit {
		a.fail("the argument %s has %d bytes, and the limit is %d", names[0], len(text), limit)
	}
	return text
}

func (a *arguments) number(names ...string) int {
	value, ok := a.find(names)
	if !ok || string(value) == `""` {
		return 0
	}
	n, err := strconv.ParseFloat(strings.Trim(string(value), `"`), 64)
	if inRange := n >= -1e9 && n <= 1e9; err != nil || !inRange {
		a.fail("the argument %s must be a whole number of at most nine digits", names[0])
		return 0
	}
	return int(n)
}

// duration keeps a fraction of the unit, and cuts the time to the longest that a call may take.
func (a *arguments) duration(unit time.Duration, names ...string) time.Duration {
	value, _ := a.find(names)
	text := cmp.Or(strings.Trim(string(value), `"`), "0")
	n, err := json.Number(text).Float64()
	if valid := err == nil && n >= 0; !valid {
		a.fail("the argument %s must be a number that is not negative", names[0])
		return 0
	}
	return time.Duration(min(n*float64(unit), float64(longestTimeout)))
}

func (a *arguments) flag(names ...string) bool {
	value, ok := a.find(names)
	if !ok || string(value) == `""` {
		return false
	}
	set, err := strconv.ParseBool(strings.Trim(string(value), `"`))
	if err != nil {
		a.fail("the argument %s must be true or false", names[0])
	}
	return set
}

// list reads an array, also one that was encoded a second time, as a string.
func (a *arguments) list(names ...string) (items []json.RawMessage) {
	value, ok := a.find(names)
	if !ok || string(value) == `""` {
		return nil
	}
	var quoted string
	if json.Unmarshal(value, &quoted) == nil {
		value = json.RawMessage(quoted)
	}
	if json.Unmarshal(value, &items) != nil {
		a.fail("the argument %s must be an array", names[0])
	}
	return items
}

// parseItem reads an item of a list. Anything but an object stands for one with that as its text.
func parseItem(raw json.RawMessage) *arguments {
	switch {
	case raw[0] == '{':
		return parseArguments(raw)
	case raw[0] != '"' && raw[0] != '[' && string(raw) != "null":
		raw = json.RawMessage(`"` + string(raw) + `"`) // a number, true or false
	}
	return &arguments{fields: map[string]json.RawMessage{"text": raw}}
}
