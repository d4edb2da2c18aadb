package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"vibed/internal/environ"
)

// parseServer reads one server's table, and returns the keys that it does not know.
func parseServer(name string, table map[string]any) (m MCPServer, unknown []string, err error) {
	m.Name = name
	seconds := func(into *time.Duration) func(any) error {
		return func(v any) error {
			return number(1, func(_ *Settings, n int) { *into = time.Duration(n) * time.Second })(nil, v)
		}
	}
	oauth := map[string]func(any) error{
		"client_id": oneText(&m.OAuth.ClientID), "client_secret": oneText(&m.OAuth.ClientSecret), "scopes": textList(&m.OAuth.Scopes),
		"callback_port": func(v any) (err error) { m.OAuth.CallbackPort, err = Port(v); return err },
	}
	err = setFields(table, "", &unknown, map[string]func(any) error{
		"command": oneText(&m.Command), "args": textList(&m.Args), "env": textTable(&m.Env), "cwd": oneText(&m.Dir),
		"url": oneText(&m.URL), "headers": textTable(&m.Headers), "timeout": seconds(&m.Timeout), "start_timeout": seconds(&m.StartTimeout),
		"transport": func(v any) error {
			m.Transport = strings.ToLower(fmt.Sprint(v))
			return oneOf(m.Transport, "stdio", MCPStreamable, MCPSSE)
		},
		"enabled": func(v any) error { return truth(func(_ *Settings, on bool) { m.disabled = !on })(nil, v) },
		"oauth": func(v any) error {
			inner, ok := v.(map[string]any)
			if !ok {
				return errors.New("this is not a table")
			}
			return setFields(inner, "oauth.", &unknown, oauth)
		},
	})
	if err == nil && !m.disabled {
		err = m.check()
	}
	return m, unknown, err
}

func setFields(table map[string]any, prefix string, unknown *[]string, fields map[string]func(any) error) error {
	table = lowered(table)
	for _, name := range slices.Sorted(maps.Keys(table)) {
		if set, known := fields[name]; !known {
			*unknown = append(*unknown, prefix+name)
		} else if err := set(table[name]); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func oneText(into *string) func(any) error {
	return func(value any) error {
		v, ok := value.(string)
		if *into = strings.TrimSpace(v); !ok {
			return errors.New("this is not a string in quotes")
		}
		return nil
	}
}

// scalar also takes a number or a truth value, as in PORT = 8080.
func scalar(value any) (string, bool) {
	switch value.(type) {
	case string, int64, float64, bool:
		return fmt.Sprint(value), true
	}
	return "", false
}

func textList(into *[]string) func(any) error {
	return func(value any) error {
		items, ok := value.([]any)
		for i := 0; ok && i < len(items); i++ {
			var item string
			item, ok = scalar(items[i])
			*into = append(*into, item)
		}
		if !ok {
			return errors.New(`this is not a list of strings, as in ["a", "b"]`)
		}
		return nil
	}
}

func textTable(into *map[string]string) func(any) error {
	return func(value any) error {
		table, ok := value.(map[string]any)
		if !ok {
			return errors.New(`this is not a table, as in { NAME = "value" }`)
		}
		*into = map[string]string{}
		for name, item := range table {
			if (*into)[name], ok = scalar(item); !ok {
				return fmt.Errorf("%q is not a string in quotes", name)
			}
		}
		return nil
	}
}

// expand replaces each ${NAME} and ${NAME:-default}. A variable that has neither value nor default is the server's problem.
func (m *MCPServer) expand(root string, env []string) {
	var missing []string
	value := func(reference string) string {
		name, fallback, optional := strings.Cut(strings.TrimPrefix(reference, "env:"), ":-")
		found := environ.Get(env, name)
		switch {
		case name == "workspaceFolder" || name == "CLAUDE_PROJECT_DIR":
			return root
		case found == "" && !optional && !slices.Contains(env, name+"="):
			missing = append(missing, "${"+name+"}")
		case found == "":
			return fallback
		case holdsSecret(name, found):
			m.expanded = append(m.expanded, strings.TrimSpace(found))
		}
		return found
	}
	for _, field := range []*string{&m.Command, &m.Dir, &m.URL, &m.OAuth.ClientID, &m.OAuth.ClientSecret} {
		*field = substitute(*field, value)
	}
	for i, arg := range m.Args {
		m.Args[i] = substitute(arg, value)
	}
	for name, text := range m.Env {
		m.Env[name] = substitute(text, value)
	}
	for name, text := range m.Headers {
		m.Headers[name] = strings.TrimSpace(substitute(text, value))
	}
	for _, path := range []*string{&m.Command, &m.Dir} {
		if rest, ok := strings.CutPrefix(*path, "~/"); ok {
			*path = environ.Get(env, "HOME") + "/" + rest
		}
	}
	if slices.Sort(missing); missing != nil {
		m.Problem = "it needs " + strings.Join(slices.Compact(missing), " and ") + ", which is not set"
	}
}

// substitute does not look into the values that it puts in. "$${" stands for "${".
func substitute(text string, value func(reference string) string) string {
	var out strings.Builder
	for {
		before, after, opened := strings.Cut(text, "${")
		reference, rest, closed := strings.Cut(after, "}")
		switch {
		case !opened || !closed:
			return out.String() + text
		case strings.HasSuffix(before, "$"):
			out.WriteString(before + "{" + reference + "}")
		default:
			out.WriteString(before + value(reference))
		}
		text = rest
	}
}
