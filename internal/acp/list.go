package acp

import (
	"context"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"vibed/internal/api"
	"vibed/internal/client"
	"vibed/internal/printable"
)

// ListSessions without a folder lists those of the workspaces that have a session open, or else of
// the folder that the program was started in.
func (s *server) ListSessions(ctx context.Context, r sdk.ListSessionsRequest) (list sdk.ListSessionsResponse, err error) {
	defer answered(&err)
	list.Sessions = []sdk.SessionInfo{}
	if r.Cursor != nil {
		return list, api.Invalid.Errorf("the list has one page, so there is no cursor")
	}
	for _, cwd := range s.listed(r.Cwd) {
		sessions, err := s.sessionsAt(ctx, cwd)
		if err != nil {
			return list, err
		}
		for _, found := range sessions {
			if found.Turns > 0 {
				list.Sessions = append(list.Sessions, sdk.SessionInfo{
					SessionId: sdk.SessionId(found.Session), Cwd: cwd, Title: new(printable.Line(found.Title)), UpdatedAt: &found.Time,
				})
			}
		}
	}
	return list, nil
}

func (s *server) listed(cwd *string) (folders []string) {
	if cwd != nil {
		return []string{*cwd}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.projects {
		folders = append(folders, p.root)
	}
	if root, err := s.rootOf("."); len(folders) == 0 && err == nil {
		return []string{root}
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

func (s *server) sessionsAt(ctx context.Context, cwd string) ([]api.Session, error) {
	o, err := s.viewAt(cwd)
	if err != nil {
		return nil, err
	}
	c, err := client.Connect(ctx, o)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	return c.Sessions(ctx)
}
