package model

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"vibed/internal/environ"
)

// Settings say which model to use and how to reach it.
type Settings struct {
	Name    string // PROVIDER/NAME, or "" to choose
	BaseURL string
	// Key is the user's api_key_command, or nil. It is called only if no variable holds the key.
	Key func(context.Context) (string, error)
	// Env takes the place of the process's environment, for keys, addresses and proxies alike.
	Env []string

	Window int              // overrides the context window, unless 0
	Wire   string           // overrides the wire format, unless empty
	Prices map[string]Price // by PROVIDER/NAME
	// Local returns the llama.cpp server of the model local/name, and starts it if need be. It is called
	// before each request and never by Choose, so it must be quick once the server runs.
	Local func(ctx context.Context, name string) (baseURL, key string, err error)
}

// ErrNone is wrapped when no model is named and none is found.
var ErrNone = errors.New("no model was found")

const keyVariable = "VIBED_API_KEY"

// Choose returns the model that the settings name, which takes no request. With none named it picks
// one: from the first provider whose usual key is set, else at BaseURL, else on this machine.
func Choose(ctx context.Context, s Settings) (*Client, error) {
	if s.Name == "" {
		return find(ctx, s)
	}
	p, model, err := splitName(s.Name)
	if err != nil {
		return nil, err
	}
	switch {
	case p.name == agents:
		return nil, fmt.Errorf("%s is an agent, which takes whole turns and cannot be asked as a model", s.Name)
	case p.name == local && s.Local == nil:
		return nil, fmt.Errorf("%s runs only within a turn", s.Name)
	case p.name == local:
		return s.client(endpoint{provider: p, env: s.Env}, model, "")
	}
	e, err := s.endpoint(ctx, p)
	if err != nil {
		return nil, err
	}
	return s.client(e, model, "")
}

// endpoint says where the settings put a provider, and with which key.
func (s Settings) endpoint(ctx context.Context, p *provider) (endpoint, error) {
	e, err := locate(p, s.BaseURL, s.Env)
	if err != nil {
		return e, err
	}
	e.key, e.keySource = firstSet(s.Env, append([]string{keyVariable}, p.keys...)...)
	if e.key == "" && s.Key != nil {
		printed, err := s.Key(ctx)
		if err != nil {
			return e, err
		}
		if e.key, e.keySource = strings.TrimSpace(printed), "api_key_command"; e.key == "" {
			return e, errors.New("api_key_command printed no key")
		}
	}
	if strings.ContainsFunc(e.key, func(r rune) bool { return r > unicode.MaxASCII || unicode.IsControl(r) }) {
		return e, fmt.Errorf("the key from %s has a line break or another character that no key has", e.keySource)
	}
	// A proxy at another address may add the key itself.
	if e.key == "" && p.hosted() && s.BaseURL == "" {
		return e, fmt.Errorf("there is no key for %s: set %s", p.title, p.keys[0])
	}
	return e, nil
}

// firstSet returns the first of the variables that is not blank.
func firstSet(env []string, names ...string) (value, name string) {
	for _, name := range names {
		if value := strings.TrimSpace(environ.Get(env, name)); value != "" {
			return value, name
		}
	}
	return "", ""
}
