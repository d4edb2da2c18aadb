package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"vibed/internal/gateway"
)

// An Agent is another program that takes whole turns over ACP. In the settings of a known one, what is
// empty keeps its usual value.
type Agent struct {
	Command string
	Args    []string // in these and in Env, {url} stands for the provider and {model} for Model
	Env     map[string]string
	Model   string
	Files   []string // that it must be able to read, beside its own installation

	URL         string // of its provider
	Header      string // that carries the key
	KeyVariable string // holds the key on the host, and a placeholder inside
	URLVariable string // holds the provider's address inside

	Login      bool     // it uses its own login, and no key
	LoginFiles []string // from the home folder
	Hosts      []string // that the gateway lets through
}

// AgentPrefix begins a model's name that names an agent.
const AgentPrefix = "acp/"

func addAgents(s *Settings, value any) error {
	tables, ok := value.(map[string]any)
	if !ok {
		return errors.New("each agent is a table, as in [agents.NAME]")
	}
	s.Agents = map[string]Agent{}
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		table, ok := tables[name].(map[string]any)
		if !ok || !matches(`[A-Za-z0-9][A-Za-z0-9_-]{0,63}`, name) {
			return fmt.Errorf("%q: each agent is a table, as in [agents.NAME], with a name of letters, digits, - and _", name)
		}
		agent, err := readAgent(lowered(table))
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		s.Agents[name] = agent
	}
	return nil
}

func readAgent(table map[string]any) (a Agent, err error) {
	anything := func(string) error { return nil }
	one := func(into *string, check func(string) error) func(*Settings, any) error {
		return text(check, func(_ *Settings, v string) { *into = v })
	}
	several := func(into *[]string, check func(string) error) func(*Settings, any) error {
		return func(_ *Settings, value any) (err error) {
			items, ok := value.([]any)
			if *into = []string{}; !ok {
				return fmt.Errorf("%s is not a list, as in [\"a\", \"b\"]", show(value))
			}
			for _, item := range items {
				err = cmp.Or(err, text(check, func(_ *Settings, v string) { *into = append(*into, v) })(nil, item))
			}
			return err
		}
	}
	fields := map[string]func(*Settings, any) error{
		"command": one(&a.Command, anything), "args": several(&a.Args, anything), "env": a.setEnv, "model": one(&a.Model, checkWord),
		"files": several(&a.Files, checkAnchored), "url": one(&a.URL, checkURL), "header": one(&a.Header, checkWord),
		"key_variable": one(&a.KeyVariable, checkVariable), "url_variable": one(&a.URLVariable, checkVariable),
		"login": truth(func(_ *Settings, v bool) { a.Login = v }), "login_files": several(&a.LoginFiles, checkInHome),
		"hosts": several(&a.Hosts, gateway.CheckPattern),
	}
	for _, field := range slices.Sorted(maps.Keys(table)) {
		if err := oneOf(field, slices.Sorted(maps.Keys(fields))...); err != nil {
			return a, err
		}
		if err := fields[field](nil, table[field]); err != nil {
			return a, fmt.Errorf("%s: %w", field, err)
		}
	}
	return a, nil
}

func (a *Agent) setEnv(_ *Settings, value any) error {
	table, ok := value.(map[string]any)
	if !ok {
		return errors.New(`this is not a table, as in { NAME = "value" }`)
	}
	a.Env = map[string]string{}
	for name, value := range table {
		if a.Env[name], ok = value.(string); !ok {
			return fmt.Errorf("the value of %q is not a string in quotes", name)
		}
		if err := checkVariable(name); err != nil {
			return err
		}
	}
	return nil
}

func checkAnchored(path string) error {
	if !filepath.IsAbs(path) && checkInHome(path) != nil {
		return fmt.Errorf("%q is neither an absolute path nor one under ~/", path)
	}
	return nil
}

func checkInHome(path string) error {
	if rest, ok := strings.CutPrefix(path, "~/"); !ok || !filepath.IsLocal(rest) || filepath.Clean(rest) == "." {
		return fmt.Errorf("%q is not a path under ~/", path)
	}
	return nil
}
