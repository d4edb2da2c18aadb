package session

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"vibed/internal/api"
	"vibed/internal/backend"
	"vibed/internal/config"
	"vibed/internal/environ"
	"vibed/internal/model"
)

// A setup is the settings of a turn, and the model that they lead to.
type setup struct {
	config.Settings
	client  *model.Client
	agent   *backend.Agent // takes the turn, in the client's place
	place   placement
	secrets secrets
}

// modelName is empty for a turn that has no model.
func (s setup) modelName() string {
	if s.agent != nil {
		return s.agent.String()
	} else if s.client == nil {
		return ""
	}
	return s.client.Name()
}

func (h *Hub) setUp(ctx context.Context, launch config.Launch, chosen config.Chosen) (setup, error) {
	settings, err := config.Load(h.Root, h.Folders, launch, chosen)
	if err != nil {
		return setup{}, err
	}
	wanted := ModelSettings(settings, launch.Env)
	if wanted.Key != nil {
		wanted.Key = func(ctx context.Context) (string, error) { return h.keys.get(ctx, settings.KeyCommand, launch.Env) }
	}
	return h.reach(ctx, settings, wanted, launch)
}

// foresee is setUp without running api_key_command, which may ask the user to unlock a vault.
func (h *Hub) foresee(ctx context.Context, launch config.Launch, chosen config.Chosen) (setup, error) {
	settings, err := config.Load(h.Root, h.Folders, launch, chosen)
	if err != nil {
		return setup{}, err
	}
	wanted := ModelSettings(settings, launch.Env)
	if wanted.Key != nil && wanted.Name != "" {
		wanted.Key = func(context.Context) (string, error) { return "unread", nil }
	}
	return h.reach(ctx, settings, wanted, launch)
}

func (h *Hub) reach(ctx context.Context, settings config.Settings, wanted model.Settings, launch config.Launch) (s setup, err error) {
	s.Settings = settings
	if err := h.serveLocally(&wanted, launch); err != nil {
		return s, s.explain(err)
	}
	hidden := slices.Concat(h.Tokens, settings.MCPSecrets())
	for _, route := range s.Routes {
		hidden = append(hidden, strings.TrimSpace(environ.Get(wanted.Env, route.KeyVariable)))
	}
	if s.place, err = h.place(ctx, settings, findSecrets(wanted.Env, hidden).commandEnv(wanted.Env)); err != nil {
		return s, s.explain(err)
	}
	if backend.Named(wanted.Name) {
		return h.reachAgent(ctx, s, wanted, hidden)
	}
	if s.client, err = model.Choose(ctx, wanted); err != nil {
		return s, s.explain(err)
	}
	s.secrets = findSecrets(wanted.Env, append(hidden, s.client.Key()))
	return s, nil
}

// explain adds what is often the cause: a mistyped key, or a setting that lacks trust.
func (s setup) explain(err error) error {
	return errors.New(strings.Join(append([]string{err.Error()}, s.remarks()...), "\n"))
}

func (s setup) remarks() []string { return slices.Concat(s.Warnings, s.Ignored()) }

// ModelSettings returns the part of the settings that leads to a model.
func ModelSettings(s config.Settings, env []string) model.Settings {
	settings := model.Settings{Name: s.Model, BaseURL: s.BaseURL, Env: env, Window: s.ContextWindow, Wire: s.Wire, Prices: s.Prices}
	if s.KeyCommand != "" {
		settings.Key = func(ctx context.Context) (string, error) { return runKeyCommand(ctx, s.KeyCommand, env) }
	}
	return settings
}

func (h *Hub) chosen(id string) (string, config.Chosen, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	s, err := h.session(id)
	if err != nil {
		return "", config.Chosen{}, err
	}
	return s.id, s.chosen, nil
}

// Describe says what a view's next turn in a session would run under.
func (h *Hub) Describe(ctx context.Context, view View, id string) (api.Description, error) {
	id, chosen, err := h.chosen(id)
	if err != nil {
		return api.Description{}, err
	}
	s, err := h.foresee(ctx, view.Launch, chosen)
	d := api.Description{Choices: s.Choices, Session: id}
	d.Sandbox, d.Caveat = cmp.Or(s.place.name, d.Sandbox), s.place.caveat
	if err != nil {
		d.Problem = err.Error()
	} else if s.agent != nil {
		d.Model, d.Found, d.Warnings = s.modelName(), s.agent.About(), s.remarks()
	} else {
		d.Model, d.Found, d.Warnings = s.client.Name(), s.client.Found(), s.remarks()
	}
	return d, nil
}

// Models lists what a view's picker offers.
func (h *Hub) Models(ctx context.Context, view View) ([]string, error) {
	_, chosen, err := h.chosen("")
	if err != nil {
		return nil, err
	}
	settings, err := config.Load(h.Root, h.Folders, view.Launch, chosen)
	if err != nil {
		return nil, api.BadSettings.Errorf("%v", err)
	}
	if len(settings.Models) > 0 {
		return settings.Models, nil
	}
	wanted := ModelSettings(settings, view.Launch.Env)
	return withAgents(model.List(ctx, wanted), AgentWish(h.Root, settings, wanted)), nil
}
