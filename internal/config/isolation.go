package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"vibed/internal/gateway"
)

// Isolation is what a sandbox is made of, and the ways in and out of it.
type Isolation struct {
	Hosts    []string // that the gateway lets through
	Routes   []Route
	Forwards []string // the host's ports and sockets that are let in
	Exposed  []int    // the ports inside that the host can reach
	Pass     []string // variables
	Image    string
	Packages []string
}

// A Route adds a key, on the host's side, to the requests for one address.
type Route struct {
	Name        string
	URL         string
	Header      string
	Prefix      string // before the key, in the header
	KeyVariable string // holds the key on the host, and a placeholder inside
	URLVariable string // if set, holds the route's address inside
}

func isolationKeys() map[string]key {
	always := func(*Settings, any) bool { return true }
	list := func(set func(*Settings, any) error) key { return key{set: set, list: true, loosens: always} }
	return map[string]key{
		"network.allow":   list(text(gateway.CheckPattern, func(s *Settings, v string) { s.Hosts = append(s.Hosts, v) })),
		"network.presets": {set: text(checkPreset, addPreset), list: true, word: true, loosens: always},
		"network.forward": list(addForward),
		"network.expose":  list(addExposed),
		"network.routes":  {set: addRoutes, loosens: always},
		"env.pass":        list(text(checkVariable, func(s *Settings, v string) { s.Pass = append(s.Pass, v) })),
		"image":           {set: text(checkWord, func(s *Settings, v string) { s.Image = v }), loosens: always},
		"packages":        list(text(checkWord, func(s *Settings, v string) { s.Packages = append(s.Packages, v) })),
	}
}

func checkPreset(name string) error { return oneOf(name, gateway.Presets()...) }

func addPreset(s *Settings, name string) {
	hosts, _ := gateway.Preset(name)
	s.Hosts = append(s.Hosts, hosts...)
}

// Port reads a port that is given as a number or as its digits.
func Port(value any) (int, error) {
	port, err := strconv.ParseUint(fmt.Sprint(value), 10, 16)
	if err != nil || port == 0 {
		return 0, fmt.Errorf("%s is not a port from 1 to 65535", show(value))
	}
	return int(port), nil
}

func addForward(s *Settings, value any) error {
	target := fmt.Sprint(value)
	if port, err := Port(value); err == nil {
		target = strconv.Itoa(port)
	} else if !filepath.IsAbs(target) {
		return fmt.Errorf("%w, nor the absolute path of a socket", err)
	}
	if !slices.Contains(s.Forwards, target) {
		s.Forwards = append(s.Forwards, target)
	}
	return nil
}

func addExposed(s *Settings, value any) error {
	port, err := Port(value)
	s.Exposed = append(s.Exposed, port)
	return err
}

func addRoutes(s *Settings, value any) error {
	tables, ok := value.(map[string]any)
	if !ok {
		return errors.New("each route is a table, as in [network.routes.NAME]")
	}
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		route, err := readRoute(name, tables[name])
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		s.Routes = append(slices.DeleteFunc(s.Routes, func(r Route) bool { return r.Name == name }), route)
	}
	return nil
}

func readRoute(name string, value any) (Route, error) {
	r := Route{Name: name}
	fields := map[string]*string{"url": &r.URL, "header": &r.Header, "key_variable": &r.KeyVariable, "url_variable": &r.URLVariable}
	table, _ := value.(map[string]any)
	for field, value := range lowered(table) {
		text, isText := value.(string)
		if fields[field] == nil || !isText {
			return r, fmt.Errorf("%s is not one of the strings url, key_variable, header, url_variable", field)
		}
		*fields[field] = text
	}
	if r.Header = cmp.Or(r.Header, "Authorization"); strings.EqualFold(r.Header, "Authorization") {
		r.Prefix = "Bearer "
	}
	if r.URL == "" || r.KeyVariable == "" {
		return r, errors.New("a route needs url and key_variable")
	}
	return r, cmp.Or(gateway.CheckRoute(gateway.Route{Name: name, URL: r.URL, Header: r.Header, Value: gateway.Placeholder}),
		checkVariable(r.KeyVariable), checkSet("url_variable", r.URLVariable, checkVariable))
}

func matches(pattern, text string) bool {
	return regexp.MustCompile("^(?:" + pattern + ")$").MatchString(text)
}

func checkVariable(name string) error {
	if !matches(`[A-Za-z_][A-Za-z0-9_]*`, name) {
		return fmt.Errorf("%q is not the name of a variable", name)
	}
	return nil
}

func checkWord(word string) error {
	if !matches(`[A-Za-z0-9][[:graph:]]*`, word) {
		return fmt.Errorf("%q is not a name: it must begin with a letter or a digit, and have no space", word)
	}
	return nil
}
