package config

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"vibed/internal/model"
	"vibed/policy"
)

// A key is one entry of a settings file.
type key struct {
	// set checks a value and stores it. For a list it is called with each item.
	set  func(s *Settings, value any) error
	list bool
	word bool // the value is one of a few words, in any letter case
	// loosens reports whether a workspace's file needs trust for the value. If nil, it never does.
	loosens  func(s *Settings, value any) bool
	userOnly bool
}

// freeRepairs is how many rounds, each a paid request, a repository may ask for without trust.
const freeRepairs = 5

// Modes lists the modes, strictest first.
func Modes() []string {
	return []string{string(policy.Plan), string(policy.Review), string(policy.Ask), string(policy.Auto)}
}

func keys() map[string]key {
	always := func(*Settings, any) bool { return true }
	nothing := func(string) error { return nil }
	all := map[string]key{
		"model": {set: text(model.CheckName, func(s *Settings, v string) { s.Model = v }), loosens: otherProvider},
		"models": {
			set:  text(model.CheckName, func(s *Settings, v string) { s.Models = append(s.Models, v) }),
			list: true, loosens: otherProvider,
		},
		"base_url": {set: text(checkURL, func(s *Settings, v string) { s.BaseURL = v }), loosens: always},
		"api_key_command": {
			set: text(nothing, func(s *Settings, v string) { s.KeyCommand = v }), userOnly: true,
		},
		"mode": {
			set: text(checkMode, func(s *Settings, v string) { s.Mode = v }), word: true,
			loosens: func(s *Settings, v any) bool {
				return slices.Index(Modes(), fmt.Sprint(v)) > slices.Index(Modes(), s.Mode)
			},
		},
		"sandbox": {
			set: text(checkSandbox, func(s *Settings, v string) { s.Sandbox = v }), word: true,
			loosens: func(s *Settings, v any) bool { return strength(fmt.Sprint(v)) < strength(s.Sandbox) },
		},
		"max_steps": {
			set: number(1, func(s *Settings, v int) { s.MaxSteps = v }),
			loosens: func(s *Settings, v any) bool {
				steps, _ := v.(int64)
				return steps > int64(s.MaxSteps)
			},
		},
		"store_limit_mib": {
			set: number(1, func(s *Settings, v int) { s.StoreLimit = int64(v) << 20 }), userOnly: true,
		},
		"policy.allow":  {set: rule(func(r *policy.Rules) *[]string { return &r.Allow }), list: true, loosens: always},
		"policy.ask":    {set: rule(func(r *policy.Rules) *[]string { return &r.Ask }), list: true},
		"policy.deny":   {set: rule(func(r *policy.Rules) *[]string { return &r.Deny }), list: true},
		"check":         {set: text(nothing, func(s *Settings, v string) { s.Check = strings.TrimSpace(v) }), loosens: always},
		"check_timeout": {set: number(1, func(s *Settings, v int) { s.CheckTimeout = time.Duration(v) * time.Second })},
		"repairs": {
			set: number(0, func(s *Settings, v int) { s.Repairs = v }),
			loosens: func(s *Settings, v any) bool {
				rounds, _ := v.(int64)
				return rounds > int64(max(s.Repairs, freeRepairs))
			},
		},
	}
	maps.Copy(all, isolationKeys())
	maps.Copy(all, draftKeys())
	maps.Copy(all, budgetKeys())
	all["hooks"] = hookKey()
	all["agents"] = key{set: addAgents, userOnly: true}
	maps.Copy(all, providerKeys())
	return all
}

// otherProvider holds for a model that would send the user's code, and perhaps their key, to someone
// whom they did not name. The address of custom is always the user's own, or trusted.
func otherProvider(s *Settings, name any) bool {
	if named := fmt.Sprint(name); strings.HasPrefix(named, AgentPrefix) { // each agent has a provider of its own
		return !slices.Contains(s.ownModels, named)
	}
	provider, _, _ := strings.Cut(fmt.Sprint(name), "/")
	if provider == "local" { // its weights are downloaded, and parsed outside the sandbox
		return !slices.Contains(s.ownModels, fmt.Sprint(name))
	}
	return provider != "custom" && !slices.ContainsFunc(s.ownModels, func(own string) bool { return strings.HasPrefix(own, provider+"/") })
}

func text(check func(string) error, store func(*Settings, string)) func(*Settings, any) error {
	return func(s *Settings, value any) error {
		v, ok := value.(string)
		if !ok {
			return fmt.Errorf("%s is not a string in quotes", show(value))
		}
		if err := check(v); err != nil {
			return err
		}
		store(s, v)
		return nil
	}
}

func number(least int64, store func(*Settings, int)) func(*Settings, any) error {
	return func(s *Settings, value any) error {
		v, ok := value.(int64)
		if _, quoted := value.(string); quoted {
			return fmt.Errorf("%s is not a whole number; a number has no quotes", show(value))
		} else if !ok || v < least || v > 1e6 {
			return fmt.Errorf("%s is not a whole number from %d to 1000000", show(value), least)
		}
		store(s, int(v))
		return nil
	}
}

func rule(list func(*policy.Rules) *[]string) func(*Settings, any) error {
	return text(policy.CheckRule, func(s *Settings, v string) { *list(&s.Rules) = append(*list(&s.Rules), v) })
}

func checkMode(mode string) error { return oneOf(mode, Modes()...) }

// Sandboxes lists the values of the setting.
func Sandboxes() []string {
	return []string{AutoSandbox, "bwrap", "landlock", "seatbelt", "container", "vm", HostSandbox}
}

func checkSandbox(name string) error {
	if name == "docker" || name == "podman" {
		return fmt.Errorf("%q is not a sandbox's name; container uses Podman or Docker", name)
	}
	return oneOf(name, Sandboxes()...)
}

func strength(sandbox string) int {
	return map[string]int{"landlock": 1, AutoSandbox: 2, "bwrap": 2, "seatbelt": 2, "container": 3, "vm": 4}[sandbox]
}

func oneOf(value string, names ...string) error {
	if slices.Contains(names, value) {
		return nil
	}
	return fmt.Errorf("%q is not one of %s", value, strings.Join(names, ", "))
}

// checkURL does not repeat an address that may hold a password.
func checkURL(address string) error {
	u, err := url.Parse(address)
	switch {
	case err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != "":
		return nil
	case strings.Contains(address, "@"):
		return errors.New("this is not an address such as http://127.0.0.1:8080/v1")
	}
	return fmt.Errorf("%q is not an address such as http://127.0.0.1:8080/v1", address)
}
