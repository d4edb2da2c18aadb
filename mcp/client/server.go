package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"sync"
	"time"

	"vibed/internal/pause"
)

const (
	startTimeout = time.Minute // a package runner may have to download the server first
	firstPause   = time.Second // before a server that failed is tried again unasked; it doubles
	longestPause = time.Minute
	listPause    = 200 * time.Millisecond // between two lists of a server that keeps announcing changes
)

// A server is one entry of the settings, through all its connections.
type server struct {
	address
	key     string
	ctx     context.Context
	stop    context.CancelFunc
	running *sync.WaitGroup
	listing chan struct{} // held while the tools are listed, so that an old list never replaces a newer

	mu  sync.Mutex
	now state
}

// A state is what is known of a server at one moment.
type state struct {
	catalog catalog
	listed  bool          // the catalog is the server's, if only from an earlier run
	link    *link         // nil unless it is connected
	attempt chan struct{} // set while it connects, and closed after
	ended   chan struct{} // closed once nothing is left of the latest attempt
	problem error         // why the latest attempt or connection ended
	pause   time.Duration
	retry   time.Time
}

func newServer(a address, key string, running *sync.WaitGroup) *server {
	s := &server{address: a, key: key, running: running, listing: make(chan struct{}, 1)}
	s.ctx, s.stop = context.WithCancel(context.Background())
	s.now.catalog, s.now.listed = a.cached()
	return s
}

func (s *server) state() state {
	s.mu.Lock()
	defer s.mu.Unlock()
	if l := s.now.link; l != nil && l.ctx.Err() != nil {
		s.now.link = nil
		s.failed(context.Cause(l.ctx))
	}
	return s.now
}

// failed is called with the mutex held.
func (s *server) failed(err error) {
	s.now.problem, s.now.pause = err, min(max(2*s.now.pause, firstPause), longestPause)
	s.now.retry = time.Now().Add(s.now.pause)
}

// connect starts an attempt, unless the server is connected or connecting. The attempt lets the server's
// earlier process end first, also one under other settings, since that may hold a port or a lock.
func (s *server) connect(leaving ...*server) {
	earlier := []chan struct{}{s.state().ended}
	for _, old := range leaving {
		if old.Name == s.Name {
			earlier = append(earlier, old.state().ended)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.now.link != nil || s.now.attempt != nil:
	case s.Problem != "":
		s.failed(errors.New(s.Problem))
	case s.ctx.Err() != nil:
		s.failed(errors.New("it was stopped"))
	default:
		ended := make(chan struct{})
		s.now.attempt, s.now.ended = make(chan struct{}), ended
		s.running.Go(func() {
			defer close(ended)
			for _, done := range earlier {
				if done != nil {
					<-done
				}
			}
			s.run()
		})
	}
}

// run makes one connection, and follows the server's tools until it ends.
func (s *server) run() {
	limit := cmp.Or(s.StartTimeout, startTimeout)
	ctx, cancel := context.WithTimeoutCause(s.ctx, limit, fmt.Errorf("it did not answer in %s", limit))
	l, err := s.dial(ctx, s.running)
	if l != nil {
		defer l.close()
	}
	if err == nil {
		err = s.refresh(ctx, l)
	}
	cancel()
	s.mu.Lock()
	if err != nil {
		s.failed(err)
	} else {
		s.now.link, s.now.problem = l, nil
	}
	close(s.now.attempt)
	s.now.attempt = nil
	s.mu.Unlock()
	if err == nil {
		s.follow(l, limit)
	}
}

func (s *server) follow(l *link, limit time.Duration) {
	defer context.AfterFunc(s.ctx, func() { l.drop(errors.New("it was stopped")) })()
	for l.ctx.Err() == nil {
		select {
		case <-l.ctx.Done():
			return
		case <-l.changed:
		}
		ctx, cancel := context.WithTimeout(l.ctx, limit)
		if err := s.refresh(ctx, l); err != nil {
			l.drop(err)
		}
		cancel()
		_ = pause.For(l.ctx, listPause) // the loop's condition sees the end
	}
}

// refresh lists the tools if they are new or have changed.
func (s *server) refresh(ctx context.Context, l *link) error {
	select {
	case s.listing <- struct{}{}:
		defer func() { <-s.listing }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if l.fresh.Swap(true) {
		return nil
	}
	described, err := l.listTools(ctx)
	if err != nil {
		l.toolsChanged()
		return err
	}
	listed := newCatalog(s.Name, l.instructions, described)
	s.mu.Lock()
	old := s.now.catalog
	s.now.catalog, s.now.listed = listed, true
	s.mu.Unlock()
	if !s.anonymous && digest(old) != digest(listed) {
		if err := s.cache(listed); err != nil {
			log.Printf("keep the tools of the MCP server %q: %v", s.Name, err)
		}
	}
	return nil
}

// await returns when the attempt that is under way has ended, with the reason if there is no connection.
func (s *server) await(ctx context.Context) error {
	_, err := s.connection(ctx)
	return err
}

func (s *server) connection(ctx context.Context) (*link, error) {
	if attempt := s.state().attempt; attempt != nil {
		select {
		case <-attempt:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	now := s.state()
	if now.link == nil {
		return nil, cmp.Or(now.problem, errors.New("it is not connected"))
	}
	return now.link, nil
}
