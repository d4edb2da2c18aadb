// Package terminal is the view behind `vibed`: the current session, inline in a terminal or as plain
// lines without one. It holds no rule of its own. docs/terminal.md is its manual.
//
// A new command goes into the table in commands.go, which help and completion read too. An event's rows come
// from Transcript.Add, which ignores unknown events, and a turn's last line from turn.figures beside it.
// tests/terminal drives a real pseudo-terminal and an emulated screen.
package terminal

import (
	"context"
	"errors"
	"os"
	"time"

	"golang.org/x/term"

	"vibed/internal/api"
	"vibed/internal/client"
	"vibed/internal/config"
	"vibed/internal/environ"
)

// Options say how a terminal starts.
type Options struct {
	Daemon  client.Options
	Text    string // its first message, if it has one
	Resume  string // the id of the session to go back to, or its start
	In, Out *os.File
	// Interrupts delivers SIGINT, which does what Ctrl-C does.
	Interrupts <-chan os.Signal
}

// The ends that the user has been told of already.
var (
	ErrInterrupted = errors.New("interrupted")
	ErrUnanswered  = errors.New("a message was refused, or its turn failed")
)

// windDown bounds the wait for a view that is stuck in writing when its context ends.
const windDown = 2 * time.Second

// Run returns when the user leaves or ctx ends, with the terminal as it was. Turns go on without it.
func Run(ctx context.Context, o Options) error {
	settings, _ := term.GetState(int(o.In.Fd())) // nil without a terminal
	done := make(chan error, 1)
	go func() { done <- o.run(ctx) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	select {
	case <-done:
	case <-time.After(windDown):
		if settings != nil && o.hasScreen() {
			_ = term.Restore(int(o.In.Fd()), settings)
		}
	}
	return context.Cause(ctx)
}

func (o Options) run(ctx context.Context) error {
	link := client.NewLink(o.Daemon)
	defer link.Close()
	welcome, description, err := o.connect(ctx, link)
	if err != nil {
		return err
	}
	if description.Problem != "" && !term.IsTerminal(int(o.In.Fd())) {
		return api.BadSettings.Errorf("%s", description.Problem)
	}
	v := newView(ctx, o, link, welcome, description)
	defer v.close()
	if o.hasScreen() {
		return runScreen(v)
	}
	return runPlain(v)
}

func (o Options) hasScreen() bool {
	return term.IsTerminal(int(o.In.Fd())) && term.IsTerminal(int(o.Out.Fd())) && environ.Get(o.Daemon.Launch.Env, "TERM") != "dumb"
}

// resume has a connection of its own, so that the view's begins with that session.
func (o Options) resume(ctx context.Context) error {
	if o.Resume == "" {
		return nil
	}
	c, err := client.Connect(ctx, o.Daemon)
	if err != nil {
		return err
	}
	defer c.Close()
	_, err = c.Resume(ctx, o.Resume)
	return err
}

// connect makes the flags the session's picks, which would otherwise beat them.
func (o Options) connect(ctx context.Context, link *client.Link) (welcome api.Welcome, d api.Description, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	done := make(chan struct{})
	go func() {
		defer close(done)
		var c *client.Client
		if err = o.resume(ctx); err != nil {
			return
		}
		if c, err = link.Client(ctx); err != nil {
			return
		}
		if welcome = c.Welcome; o.Daemon.Launch.Flags == (config.Choices{}) {
			d, err = c.Describe(ctx)
		} else {
			d, err = c.Configure(ctx, api.Configuration{Choices: o.Daemon.Launch.Flags})
		}
	}()
	select {
	case <-done:
		return welcome, d, err
	case <-o.Interrupts:
		cancel()
		<-done
		return welcome, d, ErrInterrupted
	}
}
