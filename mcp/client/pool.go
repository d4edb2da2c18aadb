// Package client offers the tools of other programs, which it reaches by MCP over standard input and
// output, streamable HTTP or SSE. Nothing here makes a turn wait for a server that it does not call.
// It knows no session and no view. docs/mcp.md is its reference.
package client

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"vibed/internal/config"
	"vibed/internal/environ"
)

// A Pool keeps servers connected from turn to turn. The zero value is ready, and it is safe for concurrent use.
type Pool struct {
	running sync.WaitGroup

	mu      sync.Mutex
	servers []*server
}

// A Site is where servers are used, and by whom.
type Site struct {
	Root    string
	Folders config.Folders
	Env     []string // the view's, of which a server gets only a few
}

// Use starts the servers that are not running under just these settings, stops all others, and returns
// at once. The offer adds to loaded, which should last as long as the conversation.
func (p *Pool) Use(site Site, wanted []config.MCPServer, loaded *Loaded) *Offer {
	p.mu.Lock()
	defer p.mu.Unlock()
	used := make([]*server, len(wanted))
	for i, settings := range wanted {
		a := address{MCPServer: settings, site: site}
		key := a.key()
		if j := slices.IndexFunc(p.servers, func(s *server) bool { return s.key == key }); j >= 0 {
			used[i] = p.servers[j]
		} else {
			used[i] = newServer(a, key, &p.running)
		}
	}
	var leaving []*server
	for _, old := range p.servers {
		if !slices.Contains(used, old) {
			old.stop()
			leaving = append(leaving, old)
		}
	}
	for _, s := range used {
		s.connect(leaving...)
	}
	p.servers = used
	return &Offer{servers: used, loaded: loaded, told: map[string]bool{}}
}

// Close stops every server and waits for that.
func (p *Pool) Close() {
	p.Use(Site{}, nil, nil)
	p.running.Wait()
}

// A Report says what came of trying a server.
type Report struct {
	Tools    []string // as the model calls them
	Warnings []string
	Err      error
}

// Probe connects to the servers side by side, apart from any pool, and stops them again.
func Probe(ctx context.Context, site Site, wanted []config.MCPServer) []Report {
	var pool Pool
	defer pool.Close()
	reports := make([]Report, len(wanted))
	for i, s := range pool.Use(site, wanted, nil).servers {
		if reports[i].Err = s.await(ctx); reports[i].Err != nil {
			continue
		}
		listed := s.state().catalog
		for _, t := range listed.Tools {
			reports[i].Tools = append(reports[i].Tools, t.Name)
		}
		reports[i].Warnings = listed.Warnings
	}
	return reports
}

// An address is all that decides which server is reached, and how.
type address struct {
	config.MCPServer
	site      Site
	anonymous bool // no login is used, and what it lists is not kept
}

// key changes with whatever a running server could have seen.
func (a address) key() string {
	seen := a.environment()
	if a.URL != "" {
		seen = environ.Without(a.site.Env, func(name, _ string) bool {
			return !strings.HasSuffix(strings.ToLower(name), "_proxy") && !strings.Contains(name, "CERT") && !strings.Contains(name, "CA_BUNDLE")
		})
		slices.Sort(seen)
	}
	return digest(a.MCPServer, a.Problem, seen)
}

func digest(values ...any) string {
	data, _ := json.Marshal(values) // they are all strings and numbers
	return fmt.Sprintf("%.16x", sha256.Sum256(data))
}
