// Package preview keeps a project's own server running, and passes a browser's requests on to it. It knows
// no session, and nothing of the panel or its tokens.
package preview

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"time"

	"vibed/internal/output"
	"vibed/internal/sandbox"
)

// A State says whether the app can be shown.
type State string

// The states.
const (
	Starting State = "starting"
	Running  State = "running"
	Failed   State = "failed"
)

// A Status is a state, and for [Failed] the reason.
type Status struct {
	State   State
	Problem string
}

// Options say what to run.
type Options struct {
	// Box is the app's own, and is closed with it.
	Box     sandbox.Sandbox
	Command sandbox.Command
	Port    int
	// Changed is called when the status changes and after [App.Refresh], from one goroutine. It is not told
	// of the first status, which is [Starting].
	Changed func(Status)
}

// An App is one command, which is started again whenever it ends.
type App struct {
	Options
	stop    context.CancelFunc
	stopped chan struct{}
	nudged  chan struct{}

	mu      sync.Mutex
	status  Status
	failed  time.Time // when it gave up, if it has
	restart bool      // the nudge asks for that
}

const (
	// tries is how many quick failures in a row end the restarts, until something changes.
	tries      = 4
	firstPause = 250 * time.Millisecond
	// steady is how long a run must last to count as no quick failure.
	steady = 10 * time.Second
	// patience is how long the port may stay closed before that is called a problem.
	patience = 2 * time.Minute
)

// Start returns at once.
func Start(o Options) *App {
	ctx, stop := context.WithCancel(context.Background())
	a := &App{Options: o, stop: stop, stopped: make(chan struct{}), nudged: make(chan struct{}, 1), status: Status{State: Starting}}
	go a.keep(ctx)
	return a
}

// Close ends the command and its sandbox, and waits for that.
func (a *App) Close() error {
	a.stop()
	<-a.stopped
	return a.Box.Close()
}

// Status returns how the app is doing.
func (a *App) Status() Status {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.status
}

// Refresh says that the files have changed. An app that is not running gets another try.
func (a *App) Refresh(restart bool) {
	a.mu.Lock()
	a.restart, a.failed = a.restart || restart, time.Time{}
	a.mu.Unlock()
	select {
	case a.nudged <- struct{}{}:
	default:
	}
}

// Retry starts an app again that gave up a while ago. Pages ask at every change, so one that has just failed is left alone.
func (a *App) Retry() {
	a.mu.Lock()
	failed := a.failed
	a.mu.Unlock()
	if !failed.IsZero() && time.Since(failed) > steady {
		a.Refresh(true)
	}
}

// Dial reaches the app, and never whatever else has its port while it is down.
func (a *App) Dial(ctx context.Context) (net.Conn, error) {
	if a.Status().State != Running {
		return nil, errors.New("it is not running")
	}
	return a.Box.Dial(ctx, a.Port)
}

func (a *App) set(status Status) {
	a.mu.Lock()
	same := a.status == status
	a.status = status
	a.mu.Unlock()
	if !same {
		a.Changed(status)
	}
}

func (a *App) takeRestart() (restart bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	restart, a.restart = a.restart, false
	return restart
}

func (a *App) keep(ctx context.Context) {
	defer close(a.stopped)
	for failures := 0; ctx.Err() == nil; {
		a.takeRestart()
		a.set(Status{State: Starting})
		began := time.Now()
		err := a.run(ctx)
		if err == nil || time.Since(began) > steady {
			failures = 0
		}
		if err == nil || ctx.Err() != nil {
			continue
		}
		var again <-chan time.Time
		if failures++; failures < tries {
			again = time.After(firstPause << (2 * (failures - 1)))
		} else {
			a.mu.Lock()
			a.failed = time.Now()
			a.mu.Unlock()
		}
		a.set(Status{Failed, err.Error()})
		select {
		case <-again:
		case <-a.nudged:
			failures = 0
		case <-ctx.Done():
		}
	}
}

// run returns nil if it ended the command itself.
func (a *App) run(ctx context.Context) error {
	if err := a.Box.Prepare(ctx); err != nil {
		return err
	}
	if a.answers(ctx) {
		return fmt.Errorf("another program already listens on port %d", a.Port)
	}
	command, printed := a.Command, &output.Tail{Size: 2000}
	command.Output = printed
	process, err := a.Box.Start(ctx, command)
	if err != nil {
		return err
	}
	defer process.Stop() //nolint:errcheck // a survivor shows as a port that is taken
	began, probe, refreshed := time.Now(), time.After(0), false
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-process.Done():
			return errors.New(strings.TrimSpace(ending(process.Exit()) + "\n" + lastLines(printed)))
		case <-a.nudged:
			if a.takeRestart() || a.Status().State == Failed {
				return nil
			}
			probe, refreshed = time.After(0), true
		case <-probe:
			if a.answers(ctx) {
				if refreshed && a.Status().State == Running {
					a.Changed(Status{State: Running})
				}
				a.set(Status{State: Running})
				probe, refreshed = time.After(watchEvery), false
				continue
			}
			switch state := a.Status().State; {
			case state == Running:
				began = time.Now() // it may be restarting by itself
				a.set(Status{State: Starting})
			case state == Starting && time.Since(began) > patience:
				a.set(Status{Failed, strings.TrimSpace(fmt.Sprintf("nothing listens on port %d\n%s", a.Port, lastLines(printed)))})
			}
			probe = time.After(min(10*time.Millisecond+time.Since(began)/10, time.Second))
		}
	}
}

// watchEvery is how often a running app's port is tried, since a watcher outlives the server that it runs.
const watchEvery = 5 * time.Second

func (a *App) answers(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	conn, err := a.Box.Dial(ctx, a.Port)
	if err == nil {
		conn.Close()
	}
	return err == nil
}

func ending(exit sandbox.Exit) string {
	switch {
	case exit.Err != nil:
		return exit.Err.Error()
	case exit.Signal != "":
		return "the command was killed by " + exit.Signal
	}
	return fmt.Sprintf("the command ended with status %d", exit.Code)
}

// lastLines leaves out a first line whose start is gone.
func lastLines(printed *output.Tail) string {
	text, cut := printed.End()
	if _, rest, found := strings.Cut(text, "\n"); cut && found {
		text = rest
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
