package model

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"
)

// NoDiscovery is the entry of an environment under which no server on this machine is probed.
const NoDiscovery = discoveryVariable + "=off"

const (
	discoveryVariable = "VIBED_DISCOVERY"
	probeTimeout      = 2 * time.Second
	listTimeout       = 5 * time.Second
)

const howToGetOne = `
Set MISTRAL_API_KEY to a key from https://console.mistral.ai, or set the usual key of OpenAI, Anthropic, Gemini, OpenRouter or DeepSeek.
Or run one here, with no account: --model local/default, or Ollama ("ollama pull devstral"), llama.cpp or LM Studio.
For any other OpenAI-style server, set VIBED_MODEL=custom/NAME and VIBED_BASE_URL.`

func find(ctx context.Context, s Settings) (*Client, error) {
	for i := range providers {
		if _, variable := firstSet(s.Env, providers[i].keys...); variable != "" {
			return findHosted(ctx, s, &providers[i], variable)
		}
	}
	if s.BaseURL != "" {
		return findAtBaseURL(ctx, s)
	}
	return findLocal(ctx, s)
}

// picks remembers, for a pickKey, the model that was picked from a hosted provider's list. So only
// the first turn waits for the list, and the model does not change under a session.
var picks sync.Map

type pickKey struct{ provider, url, key string }

func findHosted(ctx context.Context, s Settings, p *provider, variable string) (*Client, error) {
	e, err := s.endpoint(ctx, p)
	if err != nil {
		return nil, err
	}
	key := pickKey{p.name, e.url.String(), e.key}
	model, known := picks.Load(key)
	if !known {
		// If the list cannot be had, the request that follows will say why, or work all the same.
		model = p.prefer[0]
		if listed, _ := e.models(ctx, listTimeout); len(listed) > 0 {
			model, _ = picks.LoadOrStore(key, listed[0].name)
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return s.client(e, model.(string), variable+" is set")
}

func findAtBaseURL(ctx context.Context, s Settings) (*Client, error) {
	e, err := s.endpoint(ctx, providerNamed(custom))
	if err != nil {
		return nil, err
	}
	listed, err := e.models(ctx, listTimeout)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, fmt.Errorf("%w (name one with VIBED_MODEL=custom/NAME): %v", ErrNone, e.explain(err, ""))
	case len(listed) == 0:
		return nil, fmt.Errorf("%w: %s lists none; name one with VIBED_MODEL=custom/NAME", ErrNone, e.who())
	}
	return s.client(e, listed[0].name, e.who()+" lists it")
}

func findLocal(ctx context.Context, s Settings) (*Client, error) {
	servers, err := localServers(s.Env)
	if err != nil {
		return nil, err
	}
	var notes strings.Builder
	for _, l := range listAll(ctx, servers, probeTimeout) {
		if len(l.models) > 0 {
			return s.client(l.endpoint, l.firstWithTools(ctx, l.models), l.provider.title+" is running at "+l.url.Host)
		}
		if l.err == nil {
			fmt.Fprintf(&notes, "\n%s is running at %s, but has no chat model.", l.provider.title, l.url.Host)
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if key, _ := firstSet(s.Env, keyVariable); key != "" || s.Key != nil {
		notes.WriteString("\nA key is set, but not whose it is: set VIBED_MODEL to PROVIDER/NAME.")
	}
	return nil, fmt.Errorf("%w.%s%s", ErrNone, notes.String(), howToGetOne)
}

// localServers returns the places to look. They get no key, since anything may listen on a port.
func localServers(env []string) ([]endpoint, error) {
	switch value, _ := firstSet(env, discoveryVariable); value {
	case "off":
		return nil, nil
	case "on", "":
	default:
		return nil, fmt.Errorf("%s is %q, but must be on or off", discoveryVariable, value)
	}
	var servers []endpoint
	for i := range providers {
		if providers[i].urlVariable == "" {
			continue
		}
		if e, err := locate(&providers[i], "", env); err == nil {
			servers = append(servers, e)
		} else if !errors.Is(err, errOff) {
			return nil, err
		}
	}
	return servers, nil
}
