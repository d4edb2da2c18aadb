// Package daemon is the one process that owns a workspace's sessions: its start and end, and the
// socket over which views reach the hub. It holds no rule about turns.
package daemon

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"log"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"vibed/internal/api"
	"vibed/internal/config"
	"vibed/internal/rendezvous"
	"vibed/internal/session"
	"vibed/internal/store"
	"vibed/internal/textfile"
	"vibed/internal/version"
	"vibed/internal/web"
	"vibed/internal/workspace"
)

// Options say how to serve a workspace.
type Options struct {
	Root    string
	Folders config.Folders
	Idle    time.Duration // with no view and no turn, before it ends; 0 for never
	Lapse   time.Duration // after which an MCP client's approval that nobody can answer gives way; 0 for [DefaultLapse]
	// Launch is set in the foreground. The panel borrows it until a view lends its own.
	Launch *config.Launch
	Web    *web.Options // nil for no HTTP at all
	// Ready is called once views can attach.
	Ready func(api.Welcome)
}

type daemon struct {
	hub      *session.Hub
	activity *activity
	secret   string
	welcome  api.Welcome
	stop     context.CancelFunc
	stopping func() bool
	audience atomic.Int64 // the views in which a person can answer
	forms    atomic.Int64 // the MCP requests that show a person a form
	drafts   bool         // it was started with --draft, which no view's variables take back

	mu     sync.Mutex
	lent   config.Launch
	views  map[*view]bool
	serial int
}

// Serve returns when ctx ends, a view stops the daemon or it has been idle. The caller holds the
// workspace's lock.
func Serve(ctx context.Context, o Options) (err error) {
	place := rendezvous.Place(o.Folders.Workspace)
	defer func() { err = place.Explain(err) }()
	writer, err := place.Occupy()
	if err != nil {
		return err
	}
	defer writer.Close()
	place.Withdraw()
	trouble := textfile.Recover(o.Folders.Journal())
	if trouble != nil {
		trouble = fmt.Errorf("finish the writes that a crash cut off: %w", trouble)
		log.Print(trouble)
	}
	events, err := store.Open(place.EventLog())
	if err != nil {
		return err
	}
	defer events.Close()
	ground, err := survey(o.Root, place)
	if err != nil {
		return err
	}
	defer ground.root.Close()

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	d := &daemon{secret: rand.Text(), stop: stop, activity: newActivity(o.Idle, stop), views: map[*view]bool{}}
	d.stopping = func() bool { return ctx.Err() != nil }
	d.welcome = api.Welcome{Version: version.Number, Pid: os.Getpid(), Workspace: o.Root, Foreground: o.Launch != nil}
	d.welcome.Program, d.welcome.Built = version.Program()
	if o.Launch != nil {
		d.lent, d.drafts = *o.Launch, o.Launch.Draft
	}
	var panel *web.Server
	if o.Web != nil {
		if panel, err = web.Listen(*o.Web); err != nil {
			return err
		}
		defer panel.Close()
		d.welcome.Panel = panel.Panel()
		d.welcome.MCPToken = rand.Text()
	}
	d.hub, err = session.Open(session.Options{
		Root: o.Root, Folders: o.Folders, Log: events, Workspace: workspace.New(o.Root, o.Folders.Journal()),
		Tokens:       []string{d.secret, d.welcome.Token, d.welcome.GuestToken, d.welcome.WatchToken, d.welcome.MCPToken},
		AwaitEditors: place.AwaitEditors, Busy: d.activity.hold, Trouble: trouble, Ground: ground.check,
	})
	if err != nil {
		return err
	}
	if panel != nil {
		handlers := &mcpHandlers{daemon: d}
		defer handlers.close()
		panel.Serve(d.hub, d.borrow, web.MCP{Token: d.welcome.MCPToken, Handler: handlers.get, Attend: d.attend})
	}
	return d.serve(ctx, place, ground, o)
}

func (d *daemon) serve(ctx context.Context, place rendezvous.Place, ground *ground, o Options) error {
	door := &door{place: place, secret: d.secret, accept: d.accept}
	err := door.open()
	if err == nil {
		o.Ready(d.welcome)
		err = d.watch(ctx, door, &lapse{after: cmp.Or(o.Lapse, DefaultLapse)})
	}
	d.stop()
	door.close()
	if place.RemoveSocket(door.address.Socket); !ground.lock.lost() {
		place.Withdraw()
	}
	d.hub.Close()
	d.hub.Log.Seal()
	d.dismiss()
	return err
}

// lookEvery is how often the daemon looks for what nothing announces.
const lookEvery = 500 * time.Millisecond

// watch returns when ctx ends, or with the fault that ends the daemon.
func (d *daemon) watch(ctx context.Context, door *door, lapse *lapse) error {
	ticks := time.NewTicker(lookEvery)
	defer ticks.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case err := <-d.hub.Broken():
			return err
		case now := <-ticks.C:
			if d.hub.Stands() == nil {
				_ = door.open() // the next look tries again
				lapse.look(d.hub, d.audience.Load()+d.forms.Load() > 0, now)
			}
		}
	}
}

// dismiss gives the views a moment to read the last events, and then hangs up on them.
func (d *daemon) dismiss() {
	patience, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	d.mu.Lock()
	views := make([]*view, 0, len(d.views))
	for v := range d.views {
		views = append(views, v)
	}
	d.mu.Unlock()
	for _, v := range views {
		select {
		case <-v.conn.Done():
		case <-patience.Done():
		}
		v.conn.Close()
		<-v.gone
	}
}

// borrow returns the variables under which the panel's turns run.
func (d *daemon) borrow() config.Launch {
	d.mu.Lock()
	defer d.mu.Unlock()
	lent := d.lent
	lent.Draft = lent.Draft || d.drafts
	return lent
}
