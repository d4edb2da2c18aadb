package client

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"vibed/agent/tools"
	"vibed/internal/printable"
)

const (
	maxLoaded = 64 // providers take 128 tools in all
	// framing is what a request spends on a tool beside its name, description and schema.
	framing = 80
)

// An Offer is one turn's use of its servers. It is safe for concurrent use.
type Offer struct {
	servers []*server
	loaded  *Loaded

	mu   sync.Mutex
	told map[string]bool
}

// Loaded is the tools that a conversation has asked for, oldest first. The zero value has none.
type Loaded struct {
	mu    sync.Mutex
	names []string
}

func (l *Loaded) add(name string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !slices.Contains(l.names, name) {
		l.names = append(l.names[max(len(l.names)+1-maxLoaded, 0):], name)
	}
}

func (l *Loaded) all() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.names)
}

// Tools returns the tools for a step, without waiting: those of the servers that fit into room bytes of
// a request, a tool that loads the others, and what that has loaded. The order depends only on names and
// on the order of loading, never on which server answered first. A server that has listed nothing looks
// the same whether it is starting or has failed, so trying it again changes no request.
func (o *Offer) Tools(room int) (offered []tools.Tool) {
	room = max(room, loaderRoom) // tools that cost less than loading them are always offered
	states, sizes := make([]state, len(o.servers)), make([]int, len(o.servers))
	total := 0
	for i, s := range o.servers {
		if states[i] = s.state(); states[i].problem != nil && time.Now().After(states[i].retry) {
			s.connect()
		}
		for _, t := range states[i].catalog.Tools {
			sizes[i] += size(t.Name, t.Description) + len(t.Schema)
		}
		if total += sizes[i]; !states[i].listed {
			total += room + 1
		}
	}
	left := room
	if total > room {
		left -= loaderRoom
	}
	var hidden []shelf
	for i, s := range o.servers {
		if !states[i].listed || sizes[i] > max(left, 0) {
			hidden = append(hidden, shelf{s, states[i]})
			continue
		}
		left -= sizes[i]
		for _, t := range states[i].catalog.Tools {
			offered = append(offered, s.offer(t))
		}
	}
	if hidden == nil {
		return offered
	}
	offered = append(offered, o.loader(index(hidden, left+loaderRoom-loaderSize)))
	for _, name := range o.loaded.all() {
		for _, h := range hidden {
			if t, ok := h.catalog.find(name); ok {
				offered = append(offered, h.offer(t))
			}
		}
	}
	return offered
}

// size is generous, since quotes and other characters are escaped in a request.
func size(name, description string) int {
	escaped := 0
	for _, r := range description {
		if r < ' ' || strings.ContainsRune(`"\<>&`, r) {
			escaped += 5
		}
	}
	return framing + len(name) + len(description) + escaped
}

// Find returns a tool that was called although the step did not offer it, and loads it. It waits for a
// server that is starting if the name is one of its own.
func (o *Offer) Find(ctx context.Context, name string) (tools.Tool, bool) {
	if name == loaderName && len(o.servers) > 0 {
		return o.loader(""), true
	}
	for _, s := range o.servers {
		if !strings.HasPrefix(name, prefix(s.Name)) {
			continue
		}
		if _, ok := s.state().catalog.find(name); !ok {
			s.connect()
			if err := s.await(ctx); err != nil {
				return s.unavailable(name, err), true
			}
		}
		if t, ok := s.state().catalog.find(name); ok {
			o.loaded.add(name)
			return s.offer(t), true
		}
	}
	return tools.Tool{}, false
}

// News returns what the user has not been told in this turn: which servers do not work, and which tools are left out.
func (o *Offer) News() []string {
	var news []string
	for _, s := range o.servers {
		now := s.state()
		if now.problem != nil && now.attempt == nil {
			news = append(news, fmt.Sprintf("The MCP server %q is not available: %v.", s.Name, now.problem))
		}
		for _, warning := range now.catalog.Warnings {
			news = append(news, fmt.Sprintf("The MCP server %q: %s.", s.Name, warning))
		}
	}
	return o.untold(news)
}

// LastNews is [Offer.News] for the end of a turn. It also names the servers that the turn went without.
func (o *Offer) LastNews() []string {
	var news []string
	for _, s := range o.servers {
		switch now := s.state(); {
		case now.attempt == nil:
		case now.problem != nil:
			news = append(news, fmt.Sprintf("The MCP server %q is being tried again. Last time, %v.", s.Name, now.problem))
		case !now.listed:
			news = append(news, fmt.Sprintf("The MCP server %q has not answered yet, so this turn went without its tools.", s.Name))
		}
	}
	return append(o.News(), o.untold(news)...)
}

func (o *Offer) untold(news []string) (fresh []string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, text := range news {
		if !o.told[text] {
			o.told[text], fresh = true, append(fresh, printable.Prose(text))
		}
	}
	return fresh
}
