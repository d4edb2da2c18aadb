package model

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"
)

// An entry is a model in a server's list.
type entry struct {
	name   string
	window int  // or 0
	llama  bool // the server is llama.cpp
}

// models returns the server's chat models, the best default first.
func (e endpoint) models(ctx context.Context, timeout time.Duration) ([]entry, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var list struct {
		Object string
		Data   []struct {
			ID           string
			Capabilities json.RawMessage
			Owner        loose `json:"owned_by"`
			// Each server has its own name for the window.
			Anthropic  loose `json:"max_input_tokens"`
			Mistral    loose `json:"max_context_length"`
			OpenRouter loose `json:"context_length"`
			VLLM       loose `json:"max_model_len"`
			Groq       loose `json:"context_window"`
		}
	}
	url := e.address() + "/models"
	if e.provider.wire == anthropicWire {
		url = e.root() + "/v1/models?limit=1000" // a page has 20 otherwise
	}
	if err := e.fetch(ctx, http.MethodGet, url, nil, &list); err != nil {
		return nil, err
	}
	// An Ollama without models sends null for the data.
	if list.Data == nil && list.Object != "list" {
		return nil, &failure{kind: foreign, words: "its answer is not a list of models"}
	}
	var entries []entry
	seen := map[string]bool{}
	for _, m := range list.Data {
		name := m.ID
		if e.provider.name == "gemini" {
			name = strings.TrimPrefix(name, "models/")
		}
		if usableName(name) && !seen[name] && chats(name, m.Capabilities) {
			seen[name] = true
			window := cmp.Or(m.Anthropic, m.Mistral, m.OpenRouter, m.VLLM, m.Groq).count()
			entries = append(entries, entry{name, plausible(window), m.Owner == "llamacpp"})
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(e.provider.rank(a.name), e.provider.rank(b.name)) })
	return entries, nil
}

// chats goes by the name, since of all the lists only Mistral's says what a model can do.
func chats(name string, capabilities json.RawMessage) bool {
	var can struct {
		Tools *bool `json:"function_calling"`
	}
	if json.Unmarshal(capabilities, &can) == nil && can.Tools != nil {
		return *can.Tools
	}
	return !containsAny(strings.ToLower(name), "embed", "rerank", "bge-", "minilm", "whisper", "tts", "transcribe",
		"realtime", "-audio", "-image", "imagen", "dall-e", "moderation", "-ocr")
}

// rank is lower for a better default: a preferred name, then the names that begin with it.
func (p *provider) rank(name string) int {
	for i, preferred := range p.prefer {
		if name == preferred {
			return 2 * i
		}
		if strings.HasPrefix(name, preferred) {
			return 2*i + 1
		}
	}
	return 2 * len(p.prefer)
}

// firstWithTools passes over the models of which Ollama says that they cannot call tools, unless it
// says so of all. Other servers do not say.
func (e endpoint) firstWithTools(ctx context.Context, models []entry) string {
	if e.provider.wire != ollamaWire || len(models) == 1 {
		return models[0].name
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	for _, model := range models {
		if shown, err := e.ollamaShow(ctx, model.name); err != nil || !shown.lacks("tools") {
			return model.name
		}
	}
	return models[0].name
}
