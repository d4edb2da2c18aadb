package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"path/filepath"

	sdk "github.com/coder/acp-go-sdk"

	"vibed/internal/api"
	"vibed/internal/client"
	"vibed/internal/config"
	"vibed/internal/printable"
)

// A wish is a request for a session. Without an id it asks for a new one.
type wish struct {
	id      sdk.SessionId
	cwd     string
	servers []sdk.McpServer
	replay  bool
}

func (s *server) NewSession(ctx context.Context, r sdk.NewSessionRequest) (_ sdk.NewSessionResponse, err error) {
	defer answered(&err)
	d, err := s.open(ctx, wish{cwd: r.Cwd, servers: r.McpServers})
	return sdk.NewSessionResponse{SessionId: sdk.SessionId(d.Session), Modes: modeState(d), ConfigOptions: configOptions(d, nil)}, err
}

func (s *server) LoadSession(ctx context.Context, r sdk.LoadSessionRequest) (_ sdk.LoadSessionResponse, err error) {
	defer answered(&err)
	d, err := s.reopen(ctx, wish{id: r.SessionId, cwd: r.Cwd, servers: r.McpServers, replay: true})
	return sdk.LoadSessionResponse{Modes: modeState(d), ConfigOptions: configOptions(d, nil)}, err
}

func (s *server) ResumeSession(ctx context.Context, r sdk.ResumeSessionRequest) (_ sdk.ResumeSessionResponse, err error) {
	defer answered(&err)
	d, err := s.reopen(ctx, wish{id: r.SessionId, cwd: r.Cwd, servers: r.McpServers})
	return sdk.ResumeSessionResponse{Modes: modeState(d), ConfigOptions: configOptions(d, nil)}, err
}

func (s *server) reopen(ctx context.Context, w wish) (api.Description, error) {
	if w.id == "" {
		return api.Description{}, api.Invalid.Errorf("the request has no sessionId")
	}
	return s.open(ctx, w)
}

func (s *server) open(ctx context.Context, w wish) (d api.Description, err error) {
	s.opening.Lock()
	defer s.opening.Unlock()
	p, err := s.projectFor(w)
	if err != nil {
		return d, err
	}
	defer p.endIfUnused()
	c, err := p.ready(ctx)
	if err != nil {
		return d, err
	}
	id := string(w.id)
	if id == "" {
		if id, err = c.Switch(ctx, ""); err != nil {
			return d, err
		}
	}
	if d, err = c.Configure(ctx, api.Configuration{Session: id}); err != nil {
		return d, err
	}
	opened := newSession(p, d)
	opened.titled = w.id != "" && !w.replay
	old, _ := s.session(opened.id)
	if old != nil {
		old.leave()
	}
	if err = opened.join(ctx, c, w.replay); old != nil && old.project != p {
		old.endIfUnused()
	}
	if err == nil {
		// The library ends a request's context once the response is written, before which the editor may not know the session.
		context.AfterFunc(ctx, func() { s.background(opened.introduce) })
	}
	return d, err
}

// CloseSession stops the turn that the editor waits for. The session itself stays in the log.
func (s *server) CloseSession(_ context.Context, r sdk.CloseSessionRequest) (_ sdk.CloseSessionResponse, err error) {
	defer answered(&err)
	s.opening.Lock()
	defer s.opening.Unlock()
	open, err := s.session(r.SessionId)
	if err == nil {
		open.stopAwaited()
		open.leave()
		open.endIfUnused()
	}
	return sdk.CloseSessionResponse{}, err
}

func (s *server) session(id sdk.SessionId) (*session, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if open := s.sessions[id]; open != nil {
		return open, nil
	}
	return nil, api.NotFound.Errorf("the session %q is not open; load or resume it first", printable.Cut(string(id), 40))
}

func (s *server) rootOf(dir string) (string, error) {
	if s.Workspace != "" {
		return config.NamedRoot(s.Workspace)
	}
	return config.FindRoot(dir, s.Launch.Env)
}

// viewAt returns the way to the daemon of a session's folder.
func (s *server) viewAt(cwd string) (o client.Options, err error) {
	s.mu.Lock()
	o = client.Options{Name: s.editor.name, Launch: s.Launch}
	s.mu.Unlock()
	switch {
	case o.Name == "":
		return o, api.Invalid.Errorf("the first request must be initialize")
	case !filepath.IsAbs(cwd):
		return o, api.Invalid.Errorf("the cwd %q is not an absolute path", printable.Cut(cwd, 200))
	}
	if o.Launch.Dir, err = config.NamedRoot(cwd); err == nil {
		o.Root, err = s.rootOf(cwd)
	}
	if err == nil {
		o.Folders, err = config.FindFolders(o.Root, o.Launch.Env)
	}
	if err = cmp.Or(err, o.Launch.Check()); err != nil {
		return o, api.Invalid.Errorf("%v", err)
	}
	return o, nil
}

// projectFor is called with opening held. Sessions share a project if their turns start alike.
func (s *server) projectFor(w wish) (*project, error) {
	o, err := s.viewAt(w.cwd)
	if err != nil {
		return nil, err
	}
	if o.Launch.MCP, err = mcpServers(w.servers); err != nil {
		return nil, err
	}
	key, _ := json.Marshal([]any{w.cwd, o.Launch.MCP}) // it holds only strings
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() != nil {
		return nil, errors.New("the editor has left")
	}
	p := s.projects[string(key)]
	if p == nil {
		p = newProject(s, string(key), w.cwd, o)
		s.projects[p.key] = p
		s.workers.Go(p.follow)
	}
	return p, nil
}

func mcpServers(given []sdk.McpServer) (servers []config.MCPServer, _ error) {
	headers := func(list []sdk.HttpHeader) map[string]string {
		byName := map[string]string{}
		for _, h := range list {
			byName[h.Name] = h.Value
		}
		return byName
	}
	for _, g := range given {
		switch {
		case g.Stdio != nil:
			env := map[string]string{}
			for _, variable := range g.Stdio.Env {
				env[variable.Name] = variable.Value
			}
			servers = append(servers, config.MCPServer{Name: g.Stdio.Name, Command: g.Stdio.Command, Args: g.Stdio.Args, Env: env})
		case g.Http != nil:
			servers = append(servers, config.MCPServer{Name: g.Http.Name, URL: g.Http.Url, Headers: headers(g.Http.Headers), Transport: config.MCPStreamable})
		case g.Sse != nil:
			servers = append(servers, config.MCPServer{Name: g.Sse.Name, URL: g.Sse.Url, Headers: headers(g.Sse.Headers), Transport: config.MCPSSE})
		default:
			return nil, api.Invalid.Errorf("an MCP server must use stdio, http or sse")
		}
	}
	return servers, nil
}
