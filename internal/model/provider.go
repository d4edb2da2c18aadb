package model

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// A provider is one row of the table: where it is, how it is spoken to, and what it insists on.
type provider struct {
	name  string // as in PROVIDER/NAME
	title string // as in a sentence
	wire  wire
	url   string
	// urlVariable moves a server that the user runs, and marks it as one to look for.
	urlVariable string
	// keys are the usual variables. A provider without any is run by the user.
	keys []string
	// prefer orders the models to pick when none is named. Each is a name or the start of one, and
	// the first is used as it is when the provider's list cannot be had.
	prefer []string
	// mixed is set when the models come from several makers, who cannot read each other's Call.Extra.
	mixed bool
	// listsWindows is set when the list of models may give their context windows.
	listsWindows bool
	quirks       quirks
}

// providers is in the order in which they are tried when no model is named. A new one takes a row here, a
// strict server in tests/providers and a row in docs/models.md.
var providers = []provider{
	{
		name: "mistral", title: "Mistral", wire: chatWire, url: "https://api.mistral.ai/v1",
		keys:         []string{"MISTRAL_API_KEY"},
		prefer:       []string{"mistral-vibe-cli-latest", "mistral-medium-latest", "mistral-medium", "devstral", "mistral-large"},
		quirks:       quirks{ids: nineIDs, noUsageOption: true},
		listsWindows: true,
	},
	{
		name: "openai", title: "OpenAI", wire: chatWire, url: "https://api.openai.com/v1",
		keys:   []string{"OPENAI_API_KEY"},
		prefer: []string{"gpt-6.1-sol", "gpt-6-sol", "gpt-5.5", "gpt-5.4", "gpt-5.2", "gpt-5", "gpt-4.1"},
		quirks: quirks{ids: plainIDs},
	},
	{
		name: "anthropic", title: "Anthropic", wire: anthropicWire, url: "https://api.anthropic.com/v1",
		keys:         []string{"ANTHROPIC_API_KEY"},
		prefer:       []string{"claude-sonnet-5-5", "claude-sonnet-5", "claude-sonnet", "claude-opus"},
		listsWindows: true,
		quirks:       quirks{ids: plainIDs},
	},
	{
		name: "gemini", title: "Gemini", wire: chatWire, url: "https://generativelanguage.googleapis.com/v1beta/openai",
		keys:   []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"},
		prefer: []string{"gemini-flash-latest", "gemini-pro-latest", "gemini-"},
		quirks: quirks{signedCalls: true},
	},
	{
		name: "openrouter", title: "OpenRouter", wire: chatWire, url: "https://openrouter.ai/api/v1",
		keys:         []string{"OPENROUTER_API_KEY"},
		prefer:       []string{"openrouter/auto"},
		mixed:        true,
		listsWindows: true,
		quirks:       quirks{ids: plainIDs},
	},
	{
		name: "deepseek", title: "DeepSeek", wire: chatWire, url: "https://api.deepseek.com/v1",
		keys:   []string{"DEEPSEEK_API_KEY"},
		prefer: []string{"deepseek-v4-flash", "deepseek-"},
		quirks: quirks{reasoning: alwaysReasoningContent},
	},
	{
		name: "ollama", title: "Ollama", wire: ollamaWire, url: "http://127.0.0.1:11434",
		urlVariable: "VIBED_OLLAMA_URL", prefer: localModels,
		quirks: quirks{reasoning: asReasoning},
	},
	{
		name: "llama.cpp", title: "llama.cpp", wire: chatWire, url: "http://127.0.0.1:8080",
		urlVariable: "VIBED_LLAMACPP_URL", prefer: localModels,
		quirks: quirks{reasoning: asReasoningContent},
	},
	{
		name: "lmstudio", title: "LM Studio", wire: chatWire, url: "http://127.0.0.1:1234",
		urlVariable: "VIBED_LMSTUDIO_URL", prefer: localModels,
	},
	{name: custom, title: "the server", wire: chatWire, mixed: true, listsWindows: true},
}

// elsewhere are the providers that have no address of their own.
var elsewhere = []provider{
	{name: local, title: "llama.cpp", wire: chatWire, quirks: quirks{reasoning: asReasoningContent}},
	{name: agents},
}

const (
	custom = "custom"
	local  = "local" // a llama.cpp server that Settings.Local starts
	agents = "acp"   // other agents, whose names are checked here and which are served elsewhere
)

// localModels are families that were trained to call a coding agent's tools.
var localModels = []string{"devstral", "mistralai/devstral", "qwen3-coder", "qwen/qwen3-coder", "gpt-oss", "openai/gpt-oss"}

func (p *provider) hosted() bool { return len(p.keys) > 0 }

// own holds for a server that the user runs.
func (p *provider) own() bool { return p.urlVariable != "" || p.name == local }

func (p *provider) elsewhere() bool { return p.name == local || p.name == agents }

func providerNamed(name string) *provider {
	for _, table := range [][]provider{providers, elsewhere} {
		if i := slices.IndexFunc(table, func(p provider) bool { return p.name == name }); i >= 0 {
			return &table[i]
		}
	}
	return nil
}

// Providers returns what may stand before the slash of PROVIDER/NAME.
func Providers() (names []string) {
	for _, p := range slices.Concat(providers, elsewhere) {
		names = append(names, p.name)
	}
	return names
}

// CheckName says whether name has the form PROVIDER/NAME, with a provider that exists.
func CheckName(name string) error {
	_, _, err := splitName(name)
	return err
}

func splitName(name string) (*provider, string, error) {
	prefix, model, _ := strings.Cut(name, "/")
	if prefix == "" || !usableName(model) {
		return nil, "", fmt.Errorf("%q is not PROVIDER/NAME, such as mistral/mistral-medium-latest", name)
	}
	if p := providerNamed(prefix); p != nil {
		return p, model, nil
	}
	return nil, "", fmt.Errorf("%q names no known provider; these are %s", name, strings.Join(Providers(), ", "))
}

// usableName holds for a name that can be shown on one line as it is.
func usableName(model string) bool {
	return model != "" && model == strings.TrimSpace(model) &&
		!strings.ContainsFunc(model, func(r rune) bool { return !unicode.IsPrint(r) })
}

// KeyVariables names every variable that may hold a provider's key.
func KeyVariables() []string {
	names := []string{keyVariable}
	for _, p := range providers {
		names = append(names, p.keys...)
	}
	return names
}
