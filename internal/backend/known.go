package backend

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"vibed/internal/config"
	"vibed/internal/gateway"
)

// A known agent needs no settings. Its Hosts are those of its login.
type known struct {
	config.Agent
	title   string
	install string
	// version is the end of its provider's usual address, which the agent appends itself.
	version string
	// pick chooses the provider of an agent that has several.
	pick func(a *Agent, baseURL string) error
	// configure returns further variables. url is "" under a login.
	configure func(a *Agent, url string) map[string]string
}

type object = map[string]any

// checkPatience, in milliseconds, keeps an agent from giving up on a long check. check_timeout ends it.
const checkPatience = 24 * 60 * 60 * 1000

// knownAgents are set to ask before they act, since that is where the policy applies, and not to call home,
// since each host would open an approval.
func knownAgents() map[string]known {
	return map[string]known{
		"claude": {title: "Claude Code", install: "npm install -g @agentclientprotocol/claude-agent-acp", version: "/v1", Agent: config.Agent{
			Command: "claude-agent-acp",
			URL:     "https://api.anthropic.com", Header: "x-api-key", KeyVariable: "ANTHROPIC_API_KEY", URLVariable: "ANTHROPIC_BASE_URL",
			Env:        map[string]string{"ANTHROPIC_MODEL": "{model}", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"},
			LoginFiles: []string{"~/.claude/.credentials.json"}, Hosts: []string{"api.anthropic.com:443", "platform.claude.com:443"},
		}},
		"codex": {title: "Codex", install: "npm install -g @agentclientprotocol/codex-acp", configure: configureCodex, Agent: config.Agent{
			Command: "codex-acp",
			URL:     "https://api.openai.com/v1", KeyVariable: "OPENAI_API_KEY",
			Env:        map[string]string{"INITIAL_AGENT_MODE": "read-only", "NO_BROWSER": "1"},
			LoginFiles: []string{"~/.codex/auth.json"}, Hosts: []string{"chatgpt.com:443", "auth.openai.com:443"},
		}},
		"gemini": {title: "Gemini CLI", install: "npm install -g @google/gemini-cli", Agent: config.Agent{
			Command: "gemini", Args: []string{"--acp"},
			URL: "https://generativelanguage.googleapis.com", Header: "x-goog-api-key", KeyVariable: "GEMINI_API_KEY", URLVariable: "GOOGLE_GEMINI_BASE_URL",
			// In a folder that it does not trust it starts no MCP server.
			Env:        map[string]string{"GEMINI_MODEL": "{model}", "GEMINI_CLI_TRUST_WORKSPACE": "true"},
			LoginFiles: []string{"~/.gemini/oauth_creds.json"}, Hosts: []string{"cloudcode-pa.googleapis.com:443", "oauth2.googleapis.com:443"},
		}},
		"opencode": {title: "opencode", install: "npm install -g opencode-ai", pick: pickForOpencode, configure: configureOpencode, Agent: config.Agent{
			Command: "opencode", Args: []string{"acp"},
			Env: map[string]string{
				"OPENCODE_DISABLE_AUTOUPDATE": "1", "OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_LSP_DOWNLOAD": "1", "npm_config_offline": "true",
			},
			LoginFiles: []string{"~/.local/share/opencode/auth.json"},
		}},
		"vibe": {title: "Mistral Vibe", install: "uv tool install mistral-vibe", version: "/v1", configure: configureVibe, Agent: config.Agent{
			Command: "vibe-acp",
			URL:     "https://api.mistral.ai/v1", KeyVariable: "MISTRAL_API_KEY",
			Env: map[string]string{
				"VIBE_ACTIVE_MODEL": "{model}", "VIBE_DEFAULT_AGENT": "ask",
				"VIBE_ENABLE_TELEMETRY": "false", "VIBE_ENABLE_UPDATE_CHECKS": "false", "VIBE_ENABLE_CONNECTORS": "false",
			},
			LoginFiles: []string{"~/.vibe/.env"}, Hosts: []string{"api.mistral.ai:443"},
		}},
	}
}

// Known returns the names of the agents that need no settings.
func Known() []string { return slices.Sorted(maps.Keys(knownAgents())) }

func encode(value any) string {
	text, _ := json.Marshal(value) // it holds only what JSON can
	return string(text)
}

func configureCodex(a *Agent, url string) map[string]string {
	settings, env := object{"analytics": object{"enabled": false}}, map[string]string{}
	if a.Model != "" {
		settings["model"] = a.Model
	}
	if url != "" {
		settings["model_providers"] = object{"vibed": object{"name": "OpenAI", "base_url": url, "env_key": a.KeyVariable, "wire_api": "responses"}}
		env["MODEL_PROVIDER"], env["DEFAULT_AUTH_REQUEST"] = "vibed", `{"methodId":"api-key"}`
	}
	env["CODEX_CONFIG"] = encode(settings)
	return env
}

func configureVibe(a *Agent, url string) map[string]string {
	if url == "" {
		return nil
	}
	return map[string]string{"VIBE_PROVIDERS": encode([]object{{"name": "mistral", "api_base": url + a.known.version, "api_key_env_var": a.KeyVariable, "backend": "mistral"}})}
}

// An opencodeProvider has opencode's own name.
type opencodeProvider struct{ name, url, header, keyVariable string }

func opencodeProviders() []opencodeProvider {
	return []opencodeProvider{
		{"mistral", "https://api.mistral.ai/v1", "", "MISTRAL_API_KEY"},
		{"openai", "https://api.openai.com/v1", "", "OPENAI_API_KEY"},
		{"anthropic", "https://api.anthropic.com/v1", "x-api-key", "ANTHROPIC_API_KEY"},
		{"google", "https://generativelanguage.googleapis.com/v1beta", "x-goog-api-key", "GEMINI_API_KEY"},
		{"openrouter", "https://openrouter.ai/api/v1", "", "OPENROUTER_API_KEY"},
	}
}

// pickForOpencode goes by the model's provider, or else by the first key that is set.
func pickForOpencode(a *Agent, baseURL string) error {
	named, _, _ := strings.Cut(a.Model, "/")
	all := opencodeProviders()
	i := slices.IndexFunc(all, func(p opencodeProvider) bool {
		return p.name == named || named == "" && a.variable(p.keyVariable) != ""
	})
	switch {
	case i >= 0:
		p := all[i]
		a.provider, a.URL, a.Header, a.KeyVariable = p.name, cmp.Or(a.URL, p.url), cmp.Or(a.Header, p.header), cmp.Or(a.KeyVariable, p.keyVariable)
	case named == "":
		return errors.New(`there is no key: set one such as MISTRAL_API_KEY, or under [agents.opencode] in your config.toml set model = "PROVIDER/NAME" or login = true`)
	case cmp.Or(baseURL, a.URL) == "":
		return fmt.Errorf("the address of the provider %q is not known; set url under [agents.opencode], or base_url", named)
	default:
		a.provider, a.URL = named, cmp.Or(a.URL, baseURL)
	}
	return nil
}

func configureOpencode(a *Agent, url string) map[string]string {
	settings := object{
		"permission": object{"edit": "ask", "bash": "ask", "webfetch": "ask"},
		"snapshot":   false, "share": "disabled", "experimental": object{"mcp_timeout": checkPatience},
		"agent": object{"title": object{"disable": true}}, // a request for each session, whose answer no view shows
	}
	if a.Model != "" {
		settings["model"] = a.Model
	}
	if url != "" {
		provider := object{"options": object{"baseURL": url, "apiKey": gateway.Placeholder}}
		if !slices.ContainsFunc(opencodeProviders(), func(p opencodeProvider) bool { return p.name == a.provider }) {
			provider["npm"], provider["models"] = "@ai-sdk/openai-compatible", object{strings.TrimPrefix(a.Model, a.provider+"/"): object{}}
		}
		settings["provider"], settings["enabled_providers"] = object{a.provider: provider}, []string{a.provider}
	}
	return map[string]string{"OPENCODE_CONFIG_CONTENT": encode(settings)}
}
