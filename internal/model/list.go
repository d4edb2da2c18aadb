package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
)

// List names the chat models that are reachable, as PROVIDER/NAME. The model that the settings name
// comes first, whether it is reachable or not. A provider that does not answer is left out.
func List(ctx context.Context, s Settings) []string {
	var names []string
	if CheckName(s.Name) == nil {
		names = append(names, s.Name)
	}
	for _, l := range listAll(ctx, s.reachable(ctx), listTimeout) {
		for _, model := range l.models {
			if name := l.provider.name + "/" + model.name; name != s.Name {
				names = append(names, name)
			}
		}
	}
	return names
}

// An Offer is a model that a reachable provider lists.
type Offer struct {
	Name    string `json:"name"`
	Default bool   `json:"default"`          // a new session would take it
	Window  int    `json:"window,omitempty"` // in tokens, if known
	Price   *Price `json:"price,omitempty"`  // if known
}

// Survey returns the chat models that are reachable, and a sentence for each provider that was expected
// to answer and did not. A local server that is merely not running gets none.
func Survey(ctx context.Context, s Settings) (offers []Offer, problems []error) {
	if s.Key != nil {
		key, err := s.Key(ctx) // once, since it may ask the user to unlock a vault
		s.Key = func(context.Context) (string, error) { return key, err }
	}
	named, _, _ := splitName(s.Name)
	chosen := s.Name
	if named == nil || !named.elsewhere() {
		if c, err := Choose(ctx, s); err != nil {
			problems = append(problems, err)
		} else {
			chosen = c.Name()
		}
	}
	for _, l := range listAll(ctx, s.reachable(ctx), listTimeout) {
		f, _ := errors.AsType[*failure](l.err)
		if absent := f != nil && f.kind == unreachable && l.provider.own() && l.provider != named; l.err != nil && !absent {
			problems = append(problems, fmt.Errorf("%s: %w", l.provider.name, l.explain(l.err, "")))
		}
		for _, m := range l.models {
			name := l.provider.name + "/" + m.name
			offer := Offer{Name: name, Default: name == chosen, Window: cmp.Or(m.window, cardOf(name).window)}
			if price, _, known := s.priceOf(l.provider, m.name); known {
				offer.Price = &price
			}
			offers = append(offers, offer)
		}
	}
	return offers, problems
}

// reachable returns an endpoint for each provider that is worth asking. The address and the key of
// the settings belong to the provider that Choose would take, and go to no other.
func (s Settings) reachable(ctx context.Context) []endpoint {
	var endpoints []endpoint
	for i := range providers {
		if key, variable := firstSet(s.Env, providers[i].keys...); key != "" {
			e, _ := locate(&providers[i], "", s.Env)
			e.key, e.keySource = key, variable
			endpoints = append(endpoints, e)
		}
	}
	chosen, _, _ := splitName(s.Name)
	if s.Name == "" && len(endpoints) > 0 {
		chosen = endpoints[0].provider
	} else if s.Name == "" && s.BaseURL != "" {
		chosen = providerNamed(custom)
	}
	servers, _ := localServers(s.Env)
	endpoints = slices.DeleteFunc(append(endpoints, servers...), func(e endpoint) bool { return e.provider == chosen })
	if chosen != nil && !chosen.elsewhere() {
		if e, err := s.endpoint(ctx, chosen); err == nil {
			endpoints = slices.Insert(endpoints, 0, e)
		}
	}
	return endpoints
}

type listing struct {
	endpoint
	models []entry
	err    error
}

// listAll asks all the endpoints for their models at once, and keeps their order.
func listAll(ctx context.Context, endpoints []endpoint, timeout time.Duration) []listing {
	listings := make([]listing, len(endpoints))
	var asking sync.WaitGroup
	for i, e := range endpoints {
		asking.Go(func() {
			models, err := e.models(ctx, timeout)
			listings[i] = listing{e, models, err}
		})
	}
	asking.Wait()
	return listings
}
