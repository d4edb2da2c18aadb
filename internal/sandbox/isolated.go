package sandbox

import (
	"context"
	"errors"
	"net"
	"strconv"
	"sync"
)

// isolated is all that the isolating back ends share: the start with its probe, the restart, the
// environment, the gateway and the forwards.
type isolated struct {
	name   string
	spec   Spec
	launch func(context.Context) (*launch, error)

	life     context.Context // ended by Close
	end      context.CancelCauseFunc
	turn     chan struct{} // held while a helper is started or closed
	tidying  sync.WaitGroup
	sentinel *sentinel // set by the first start

	mu      sync.Mutex
	current *run
	untold  []string // notes for the next command
}

// A run is a helper that has passed its probe.
type run struct {
	*link
	contract Contract
	env      []string
	guards   *guards
	tidied   chan struct{} // closed after the launch's cleanup

	patrolMu  sync.Mutex
	patrolled bool // what commands left running is being followed
}

// isolate returns a back end that calls launcher for each start, with a context that bounds only that.
func isolate(name string, spec Spec, launcher func(context.Context) (*launch, error)) *isolated {
	s := &isolated{name: name, spec: spec, launch: launcher, turn: make(chan struct{}, 1)}
	s.life, s.end = context.WithCancelCause(context.Background())
	return s
}

func (s *isolated) Name() string { return s.name }

func (s *isolated) Contract() Contract {
	if r := s.latest(); r != nil {
		return r.contract
	}
	return Contract{}
}

func (s *isolated) Prepare(ctx context.Context) error {
	return s.with(ctx, func(*run) error { return nil })
}

func (s *isolated) Dial(ctx context.Context, port int) (net.Conn, error) {
	r := s.latest()
	if r == nil || isClosed(r.gone) {
		if err := s.Prepare(ctx); err != nil {
			return nil, err
		}
		r = s.latest()
	}
	return r.dial(ctx, strconv.Itoa(port))
}

func (s *isolated) Start(ctx context.Context, command Command) (Process, error) {
	// A helper that died while idle may only be found out by the first attempt, which then ran nothing.
	for retried := false; ; retried = true {
		var r *run
		if err := s.with(ctx, func(guarded *run) error { r = guarded; return nil }); err != nil {
			return nil, err
		}
		p, err := s.startOn(r, command, nil)
		if err == nil || retried || !isClosed(r.gone) {
			return p, err
		}
	}
}

// startOn runs a command under the given helper. settle, if set, completes its exit.
func (s *isolated) startOn(r *run, command Command, settle func(*Exit)) (Process, error) {
	command.Env = filterEnv(command.Env, s.spec.Pass, r.env)
	payload, err := encodeCommand(command)
	if err == nil {
		err = r.attach(command)
	}
	if err != nil {
		return nil, err
	}
	patrol := s.newPatrol()
	p, err := r.start(payload, command.Output)
	if err != nil {
		patrol.end()
		return nil, err
	}
	s.mu.Lock()
	notes := s.untold
	s.untold = nil
	s.mu.Unlock()
	return amend(p, func() (exit Exit) {
		patrol.until(p.Exited(), func() bool { return false })
		if exit = p.Exit(); settle != nil {
			settle(&exit)
		} else if !p.(*process).last {
			s.patrolLeftovers(r)
		}
		exit.Notes, exit.Protected = append(notes, exit.Notes...), patrol.finish()
		if r.guards != nil {
			r.guards.accept(exit.Protected)
		}
		return exit
	}), nil
}

func (s *isolated) latest() *run {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current
}

func (s *isolated) Close() error {
	r := s.latest()
	alive := r != nil && !isClosed(r.gone)
	s.end(errClosed)
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	s.tidying.Wait()
	if s.sentinel != nil {
		s.sentinel.watch.close()
	}
	if !alive || !errors.Is(r.refusal, errClosed) {
		return nil
	}
	return r.fault
}
