// Package config turns flags, variables and files into the settings of one turn, and keeps what the
// user has granted to a workspace. It is handed an environment and never reads its own process's.
// docs/settings.md is its reference.
package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"vibed/internal/environ"
	"vibed/internal/model"
	"vibed/policy"
)

// Settings are what a turn runs under.
type Settings struct {
	Choices
	Isolation
	Provider
	Models     []string // what the pickers offer
	BaseURL    string
	KeyCommand string
	MaxSteps   int
	Budget     Budget
	Rules      policy.Rules

	Check        string // a command, [NoCheck], or "" to detect one
	CheckTimeout time.Duration
	Repairs      int
	Checks       []string // the detected tools that the user has agreed to
	StoreLimit   int64    // the cap on the store of generations in bytes, or 0 for its default

	Draft   bool // turns work in a draft, for whichever reason
	Preview Preview

	Agents map[string]Agent // that the user has defined or adjusted, by name

	MCP []MCPServer // by name

	Hooks []Hook // the user's, then the workspace's

	Origins   []Origin // of the rules
	Warnings  []string // each names its file and line
	Untrusted []Ask    // what the workspace's files ask for in vain
	Withheld  []string // the paths among those that another agent must not find in its draft

	ownModels []string // named in the user's own file
}

// An Origin says where a rule comes from.
type Origin struct{ List, Rule, Where string }

// Choices are the settings that belong to a session. An empty one is not set.
type Choices struct {
	Model   string `json:"model,omitempty"`
	Mode    string `json:"mode,omitempty"`
	Sandbox string `json:"sandbox,omitempty"`
}

// A Launch is how a view was started. It is never stored.
type Launch struct {
	Env       []string    `json:"env"`
	Flags     Choices     `json:"flags"`
	CheckFlag string      `json:"check,omitempty"`
	Draft     bool        `json:"draft,omitempty"`
	Budget    BudgetFlags `json:"budget,omitzero"`
	// RequireCheck keeps a draft from landing unless its check has passed.
	RequireCheck bool `json:"require_check,omitempty"`
	// Dir is the folder that the user is in, for a view that has one.
	Dir string `json:"dir,omitempty"`
	// Script is set for a view that runs one turn. Its flags beat what was picked for the session.
	Script bool `json:"script,omitempty"`
	// MCP are servers that the view adds for its own turns. They need no trust, and replace those of the same name.
	MCP []MCPServer `json:"mcp,omitempty"`
}

// Chosen is what a session remembers of its settings.
type Chosen struct {
	Picked    Choices `json:"picked"`           // by a person, in a view
	Inherited Choices `json:"inherited"`        // from the flags and variables of earlier turns
	Script    bool    `json:"script,omitempty"` // Inherited came from a script
}

// The sandboxes that need no back end.
const (
	AutoSandbox = "auto"
	HostSandbox = "host"
)

// NoCheck, as the check, turns it off.
const NoCheck = "none"

// Load reads the settings for a turn in the workspace at root.
func Load(root string, folders Folders, launch Launch, chosen Chosen) (Settings, error) {
	s := Settings{Choices: Choices{Mode: string(policy.Ask), Sandbox: AutoSandbox}, MaxSteps: 200}
	s.Repairs, s.CheckTimeout = 1, 10*time.Minute
	granted, err := readGrants(folders)
	if err != nil {
		return s, err
	}
	if err := s.readFile(s.locate(folders.Config, "config.toml", "vibed.toml"), nil); err != nil {
		return s, err
	}
	offered := s.Models
	s.Models, s.ownModels = nil, append([]string{s.Model}, offered...)
	s.readMCPJSON(s.locate(root, ".mcp.json"), &granted)
	if err := s.readFile(s.locate(root, "vibed.toml", ".vibed.toml"), &granted); err != nil {
		return s, err
	}
	if s.Models == nil { // a list of models replaces the one under it, where rules add up
		s.Models = offered
	}
	for _, rule := range granted.Rules {
		s.Rules.Allow, s.Origins = append(s.Rules.Allow, rule), append(s.Origins, Origin{"allow", rule, "remembered"})
	}
	for _, host := range granted.Hosts {
		s.Hosts, s.Origins = append(s.Hosts, host), append(s.Origins, Origin{"host", host, "remembered"})
	}
	for _, tool := range granted.Checks {
		s.Origins = append(s.Origins, Origin{"check", tool, "remembered"})
	}
	if err := launch.Check(); err != nil {
		return s, err
	}
	s.Check, s.Checks = strings.TrimSpace(cmp.Or(launch.CheckFlag, environ.Get(launch.Env, "VIBED_CHECK"), s.Check)), granted.Checks
	if strings.EqualFold(s.Check, NoCheck) {
		s.Check = NoCheck
	}
	s.Warnings = append(s.Warnings, misspeltVariables(launch.Env)...)
	s.BaseURL = cmp.Or(environ.Get(launch.Env, "VIBED_BASE_URL"), s.BaseURL)
	s.Choices = chosen.Picked.Over(launch.given()).Over(chosen.inheritance(launch)).Over(s.Choices)
	if launch.Script {
		s.Choices = launch.Flags.Over(s.Choices)
	}
	s.Budget, _ = launch.budget(s.Budget) // the launch was checked
	s.settleDraft(launch)
	s.settleServers(root, launch)
	if s.Model == "" && len(s.Models) > 0 {
		s.Model = s.Models[0]
	}
	s.withholdFromAgent(root, granted)
	return s, nil
}

// Ignored returns the warning about what lacks trust, if anything does.
func (s Settings) Ignored() []string {
	if len(s.Untrusted) == 0 {
		return nil
	}
	command := "vibed trust"
	if len(s.Withheld) > 0 {
		command += " --model " + s.Model
	}
	return []string{"These settings are ignored until you trust them with `" + command + "`:\n" + Describe(s.Untrusted)}
}

// Over fills the choices that c leaves open from under.
func (c Choices) Over(under Choices) Choices {
	return Choices{cmp.Or(c.Model, under.Model), cmp.Or(c.Mode, under.Mode), cmp.Or(c.Sandbox, under.Sandbox)}
}

// Check names the first bad choice.
func (c Choices) Check() error { return c.check("the model", "the mode", "the sandbox") }

func (c Choices) check(modelName, modeName, sandboxName string) error {
	return cmp.Or(checkSet(modelName, c.Model, model.CheckName), checkSet(modeName, c.Mode, checkMode),
		checkSet(sandboxName, c.Sandbox, checkSandbox))
}

func checkSet(name, value string, check func(string) error) error {
	if value == "" {
		return nil
	}
	if err := check(value); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// Check names the first bad flag, or the first bad variable that no flag hides.
func (l Launch) Check() error {
	return cmp.Or(l.Flags.check("--model", "--mode", "--sandbox"), l.checkBudget(),
		l.given().check("VIBED_MODEL", "VIBED_MODE", "VIBED_SANDBOX"),
		checkSet("VIBED_BASE_URL", environ.Get(l.Env, "VIBED_BASE_URL"), checkURL))
}

func (l Launch) given() Choices {
	get := func(name string) string { return environ.Get(l.Env, name) }
	return l.Flags.Over(Choices{get("VIBED_MODEL"), get("VIBED_MODE"), get("VIBED_SANDBOX")})
}

// After returns what the session remembers once launch has started a turn in it.
func (c Chosen) After(launch Launch) Chosen {
	given := launch.given()
	if environ.Get(launch.Env, "VIBED_BASE_URL") != "" && launch.Flags.Model == "" {
		given.Model = "" // it would be of no use to a view that lacks the address
	}
	return Chosen{Picked: c.Picked, Inherited: given.Over(c.inheritance(launch)), Script: launch.Script}
}

// inheritance keeps a script's flags, such as `--mode auto --sandbox host`, from carrying over, unseen,
// to the editor that goes on with its session.
func (c Chosen) inheritance(launch Launch) Choices {
	if c.Script && !launch.Script {
		return Choices{}
	}
	return c.Inherited
}

// Policy returns the policy that the settings make, all but its Disk.
func (s Settings) Policy(root string, folders Folders, env []string) policy.Policy {
	s.Rules.Allow = slices.Clip(s.Rules.Allow)
	return policy.Policy{
		Mode: policy.Mode(s.Mode), Rules: s.Rules, Root: root, Home: environ.Get(env, "HOME"),
		// The file may be a link out of its folder, as into a workspace of dotfiles.
		Private: []string{folders.Config, folders.State, UserFile(folders)}, Readable: []string{folders.Output()},
	}
}
