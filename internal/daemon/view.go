package daemon

import (
	"context"
	"crypto/subtle"
	"errors"
	"log"
	"net"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"vibed/internal/api"
	"vibed/internal/rpc"
	"vibed/internal/session"
)

// A view is one connection to the socket.
type view struct {
	daemon *daemon
	conn   *rpc.Conn
	gone   chan struct{}

	// hello sets these before any other call is read.
	session.View
	greeted   bool
	impatient *time.Timer
	cleanups  []func()

	form atomic.Bool // it shows one

	mu    sync.Mutex
	turns []int // that it started as a script, and that end with it
}

// helloTimeout is how long a connection may stay without a handshake.
const helloTimeout = 10 * time.Second

func (d *daemon) accept(listener net.Listener) {
	for {
		socket, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			log.Print(err)
			time.Sleep(100 * time.Millisecond) // out of descriptors, most likely
			continue
		}
		v := &view{daemon: d, conn: rpc.New(socket, rpc.JSON()), gone: make(chan struct{})}
		v.impatient = time.AfterFunc(helloTimeout, v.conn.Close)
		d.mu.Lock()
		d.serial++
		v.ID, d.views[v] = strconv.Itoa(d.serial), true
		d.mu.Unlock()
		go v.serve()
	}
}

func (v *view) serve() {
	defer close(v.gone)
	v.conn.Serve(v.handle)
	v.conn.Wait()
	v.conn.Close()
	v.impatient.Stop()
	for _, turn := range v.turns {
		_, _ = v.daemon.hub.Interrupt(session.View{Name: "the end of its script"}, api.Target{Turn: turn})
	}
	if v.form.Load() {
		v.daemon.forms.Add(-1)
	}
	for _, cleanup := range v.cleanups {
		cleanup()
	}
	v.daemon.mu.Lock()
	defer v.daemon.mu.Unlock()
	delete(v.daemon.views, v)
}

func (v *view) hello(_ context.Context, hello api.Hello) (api.Welcome, error) {
	d := v.daemon
	if subtle.ConstantTimeCompare([]byte(hello.Secret), []byte(d.secret)) != 1 {
		return api.Welcome{}, api.Refused.Errorf("the daemon's secret does not match")
	}
	if v.greeted {
		return api.Welcome{}, api.Invalid.Errorf("this connection has had its handshake")
	}
	v.cleanups = append(v.cleanups, d.activity.hold())
	if d.stopping() || d.hub.Stands() != nil {
		return api.Welcome{}, api.Stopping.Errorf("the daemon is stopping")
	}
	v.impatient.Stop()
	v.greeted, v.Name, v.Launch = true, hello.Name, hello.Launch
	v.ForModel = hello.ForModel
	if (hello.Lends || hello.Buffers) && !hello.Launch.Script {
		v.cleanups = append(v.cleanups, d.attend())
	}
	if hello.Buffers {
		v.cleanups = append(v.cleanups, d.hub.Workspace.Attach(v.ID, editor{v.conn}))
	}
	welcome := d.welcome
	if !hello.Lends || hello.Launch.Script {
		welcome.Panel = api.Panel{}
		return welcome, nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.lent = hello.Launch
	return welcome, nil
}
