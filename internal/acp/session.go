package acp

import (
	"context"
	"slices"
	"strings"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"vibed/internal/api"
	"vibed/internal/client"
	"vibed/internal/event"
	"vibed/internal/printable"
)

// A session is one of the editor's threads.
type session struct {
	*project
	id sdk.SessionId

	prompting   sync.Mutex // held for a whole prompt
	configuring sync.Mutex // held from asking for the settings until the editor has them
	// sending is held from a message's sending until awaited is set, so that the message's own event,
	// which may come sooner, can wait for that.
	sending sync.Mutex

	// The project's mutex guards these.
	described  api.Description
	models     []string
	custom     []api.Command // that the editor knows of
	introduced bool
	replaying  bool
	left       bool
	titled     bool
	awaited    *awaited
	abandoned  int // the turn whose end was told when the daemon was lost
	cards      map[string]*card
	reply      strings.Builder // what has been shown of the step's text
	thought    bool            // some of the step's reasoning has been shown
	last       voice
	noticed    map[string]bool
}

// A voice is who wrote the thread's latest text. Editors join chunks, so a change needs a break.
type voice int

const (
	nobody voice = iota
	theUser
	theModel
	vibedItself
)

func newSession(p *project, d api.Description) *session {
	return &session{project: p, id: sdk.SessionId(d.Session), described: d, cards: map[string]*card{}, noticed: map[string]bool{}}
}

// join starts the flow of the session's events, with no gap after those that it replays.
func (s *session) join(ctx context.Context, c *client.Client, replay bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	// The follower may be a moment behind; it then brings the rest itself.
	var pages [][]client.Event
	for before := s.cursor + 1; replay && before != 0; {
		events, earlier, err := c.Thread(ctx, api.Page{Session: string(s.id), Before: before})
		if err != nil {
			return err
		}
		pages, before = append(pages, events), earlier
	}
	s.replaying = true
	for _, page := range slices.Backward(pages) {
		for i, e := range page {
			// The log has a step's reasoning after its reply.
			if e.Role == event.Assistant && i+1 < len(page) && !s.thought {
				s.think(page[i+1].Reasoning)
			}
			s.show(e.Event)
		}
	}
	s.replaying, s.sessions[string(s.id)] = false, s
	s.buffers.through(s.id)
	s.server.mu.Lock()
	defer s.server.mu.Unlock()
	s.server.sessions[s.id] = s
	return nil
}

// introduce sends what follows the response that opened the session.
func (s *session) introduce() {
	s.mu.Lock()
	s.introduced = true
	s.send(commandsUpdate(nil))
	if s.described.Problem != "" {
		s.notice(sdk.NoticeSeverityError, s.described.Problem)
	}
	s.offer()
	s.mu.Unlock()
	if c := s.link.Attached(); c != nil {
		s.offerCustom(c)
		models, _ := c.Models(s.life) // the one in use is offered all the same
		s.mu.Lock()
		s.models = models
		s.mu.Unlock()
		s.refresh()
	}
}

// leave takes the session from the editor, and ends its prompt.
func (s *session) leave() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, a := range s.approvals {
		if a.session == s {
			a.withdraw(event.Event{})
		}
	}
	s.release(event.Event{State: event.Interrupted})
	s.left = true
	delete(s.sessions, string(s.id))
	s.buffers.through("")
	for _, other := range s.sessions {
		s.buffers.through(other.id)
	}
	s.server.mu.Lock()
	defer s.server.mu.Unlock()
	delete(s.server.sessions, s.id)
}

// send is called with the mutex held, as are the methods below.
func (s *session) send(update sdk.SessionUpdate) {
	if !s.left {
		_ = s.server.conn.SessionUpdate(s.life, sdk.SessionNotification{SessionId: s.id, Update: update}) // it fails once the editor has left
	}
}

// write adds Markdown to the thread. Only the model's continues the text before it.
func (s *session) write(who voice, markdown string) {
	if markdown == "" {
		return
	}
	if s.last != nobody && (s.last == theUser) == (who == theUser) && (who != theModel || s.last != theModel) {
		markdown = "\n\n" + markdown
	}
	if s.last = who; who == theUser {
		s.send(sdk.UpdateUserMessageText(markdown))
	} else {
		s.send(sdk.UpdateAgentMessageText(markdown))
	}
}

// say adds plain lines of vibed's own to the thread.
func (s *session) say(lines ...string) { s.write(vibedItself, escaped(strings.Join(lines, "\n"))) }

func (s *session) showsNotices() bool {
	return s.editor.Session != nil && s.editor.Session.Notices != nil && !s.replaying
}

func (s *session) notice(severity sdk.NoticeSeverity, text string) {
	if !s.showsNotices() {
		s.say(text)
		return
	}
	title, rest, more := strings.Cut(printable.Text(strings.TrimSpace(text)), "\n")
	notice := &sdk.SessionUpdateNotice{Severity: severity, Title: title}
	if more {
		notice.Description = &rest
	}
	s.send(sdk.SessionUpdate{Notice: notice})
}
