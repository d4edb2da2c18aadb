package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"vibed/internal/search"
)

// A Hook is a shell command that runs at some moment of each turn.
type Hook struct {
	On      string
	Command string
	Timeout time.Duration

	tools []string
	files []string
}

// The moments.
const (
	TurnStart  = "turn_start"
	BeforeTool = "before_tool"
	AfterTool  = "after_tool"
	TurnEnd    = "turn_end"
)

// WantsTool reports whether the hook is for calls of a tool.
func (h Hook) WantsTool(name string) bool {
	return h.tools == nil || slices.ContainsFunc(h.tools, func(pattern string) bool {
		matched, _ := path.Match(strings.ToLower(pattern), strings.ToLower(name)) // the pattern was checked
		return matched
	})
}

// WantsFile reports whether the hook is for a file, named from the root. "" stands for no file.
func (h Hook) WantsFile(name string) bool {
	filter, err := search.ParseFilter(strings.Join(h.files, ","))
	return h.files == nil || (name != "" && err == nil && filter.Keeps(name))
}

func hookKey() key {
	return key{set: addHook, list: true, loosens: func(*Settings, any) bool { return true }}
}

func addHook(s *Settings, value any) error {
	table, ok := value.(map[string]any)
	if !ok {
		return errors.New("each hook is a table, as in [[hooks]]")
	}
	h := Hook{Timeout: 30 * time.Second}
	fields, table := h.fields(), lowered(table)
	for _, field := range slices.Sorted(maps.Keys(table)) {
		if err := oneOf(field, slices.Sorted(maps.Keys(fields))...); err != nil {
			return err
		}
		if err := fields[field](s, table[field]); err != nil {
			return fmt.Errorf("%s: %w", field, err)
		}
	}
	switch {
	case h.On == "" || h.Command == "":
		return fmt.Errorf("%s needs both on and command", show(value))
	case h.tools != nil && (h.On == TurnStart || h.On == TurnEnd):
		return fmt.Errorf("a hook on %s takes no tools", h.On)
	case h.files != nil && h.On == TurnStart:
		return fmt.Errorf("a hook on %s takes no files", h.On)
	}
	s.Hooks = append(s.Hooks, h)
	return nil
}

func (h *Hook) fields() map[string]func(*Settings, any) error {
	return map[string]func(*Settings, any) error{
		"on": text(func(v string) error {
			h.On = strings.ToLower(v)
			return oneOf(h.On, TurnStart, BeforeTool, AfterTool, TurnEnd)
		}, func(*Settings, string) {}),
		"command": text(func(string) error { return nil }, func(_ *Settings, v string) { h.Command = strings.TrimSpace(v) }),
		"timeout": number(1, func(_ *Settings, v int) { h.Timeout = time.Duration(v) * time.Second }),
		"tools": eachPattern(func(v string) error {
			if _, err := path.Match(v, ""); err != nil || strings.ContainsAny(v, "|, ") {
				return fmt.Errorf("%q is not one tool's name, or a pattern such as github__*", v)
			}
			h.tools = append(h.tools, v)
			return nil
		}),
		"files": eachPattern(func(v string) error {
			h.files = append(h.files, v)
			_, err := search.ParseFilter(strings.Join(h.files, ","))
			return err
		}),
	}
}

// eachPattern takes a list of strings, or a single one.
func eachPattern(add func(string) error) func(*Settings, any) error {
	return func(s *Settings, value any) (err error) {
		items, isList := value.([]any)
		if !isList {
			items = []any{value}
		}
		if len(items) == 0 || slices.ContainsFunc(items, func(item any) bool { return item == "" }) {
			return errors.New("this is empty; leave it out to mean all")
		}
		for _, item := range items {
			err = cmp.Or(err, text(add, func(*Settings, string) {})(s, item))
		}
		return err
	}
}
