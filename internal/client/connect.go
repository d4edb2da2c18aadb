package client

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"syscall"
	"time"

	"go.lsp.dev/jsonrpc2"

	"vibed/internal/api"
	"vibed/internal/config"
	"vibed/internal/rendezvous"
	"vibed/internal/rpc"
	"vibed/internal/version"
)

// Options say which daemon a view wants, and who the view is.
type Options struct {
	Root    string
	Folders config.Folders
	Name    string
	Launch  config.Launch
	// Lends lets the panel borrow this view's variables, and gets the view the panel's tokens.
	Lends bool
	// ForModel says that a model reads what the view gets.
	ForModel bool
	// Buffers, if set, answers the daemon's calls for buffers.
	Buffers rpc.Handler
	// ServeFlags are passed to a daemon that this view starts.
	ServeFlags []string
}

// ErrNoDaemon says that no daemon runs.
var ErrNoDaemon = errors.New("no daemon is running")

// patience bounds the wait for a daemon that holds the lock and does not answer.
const patience = 20 * time.Second

func (o Options) place() rendezvous.Place { return rendezvous.Place(o.Folders.Workspace) }

// LogFile is where a daemon that a view started writes its own troubles.
func (o Options) LogFile() string { return o.place().LogFile() }

// Connect attaches to the workspace's daemon. It starts one if there is none, and replaces an older
// one that is idle.
func Connect(ctx context.Context, o Options) (*Client, error) {
	for starts := 0; ; {
		if _, err := os.Stat(o.Root); errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("the workspace %s was deleted or moved; put it back, or start vibed in another", o.Root)
		}
		c, lock, err := find(ctx, o)
		switch {
		case err != nil:
			return nil, err
		case lock != nil && starts == 3:
			lock.Close()
			return nil, fmt.Errorf("the daemon keeps ending as it starts; see %s", o.LogFile())
		case lock != nil:
			starts++
			err = o.place().Explain(start(o, lock))
		case !outdated(c.Welcome):
			return c, nil
		default:
			var keep bool
			if keep, err = c.retire(ctx); keep {
				return c, nil
			}
		}
		if err != nil {
			return nil, err
		}
	}
}

// Attach is [Connect] for a daemon that already runs, of whatever version. Else it returns [ErrNoDaemon].
func Attach(ctx context.Context, o Options) (*Client, error) {
	if _, err := os.Stat(o.Folders.Workspace); errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNoDaemon
	}
	c, lock, err := find(ctx, o)
	if lock != nil {
		lock.Close()
		return nil, ErrNoDaemon
	}
	return c, err
}

// Claim returns the workspace's lock, for a daemon that is to run in this process.
func Claim(ctx context.Context, o Options) (*os.File, error) {
	c, lock, err := find(ctx, o)
	if c != nil {
		c.Close()
		return nil, fmt.Errorf("a daemon is already running for %s (pid %d); `vibed stop` ends it", o.Root, c.Welcome.Pid)
	}
	return lock, err
}

// find returns a connection or, if no daemon runs, the lock. It waits for one that starts or stops.
func find(ctx context.Context, o Options) (*Client, *os.File, error) {
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for wait := time.Millisecond; ; wait = min(2*wait, 50*time.Millisecond) {
		address, err := o.place().Address()
		if err == nil {
			if c, err := greet(limited, o, address); err == nil {
				return c, nil, nil
			}
		}
		if lock, err := o.place().Lock(); !errors.Is(err, rendezvous.ErrLocked) {
			return nil, lock, o.place().Explain(err)
		}
		select {
		case <-time.After(wait):
		case <-limited.Done():
			if ctx.Err() != nil {
				return nil, nil, context.Cause(ctx)
			}
			if address.Pid == 0 {
				return nil, nil, fmt.Errorf("the daemon for %s is stuck in its start or its end; see %s", o.Root, o.LogFile())
			}
			return nil, nil, fmt.Errorf("the daemon for %s (pid %d) does not answer; end that process and try again", o.Root, address.Pid)
		}
	}
}

func greet(ctx context.Context, o Options, address rendezvous.Address) (*Client, error) {
	socket, err := (&net.Dialer{}).DialContext(ctx, "unix", address.Socket)
	if err != nil {
		return nil, err
	}
	c := &Client{conn: rpc.New(socket, rpc.JSON())}
	c.conn.Trust()
	c.conn.Serve(func(ctx context.Context, r rpc.Request) (any, error) {
		if o.Buffers == nil {
			return nil, jsonrpc2.ErrMethodNotFound
		}
		return o.Buffers(ctx, r)
	})
	c.Welcome, err = ask[api.Welcome](ctx, c, api.CallHello, api.Hello{
		Secret: address.Secret, Version: version.Number, Name: o.Name, Launch: o.Launch, Buffers: o.Buffers != nil, Lends: o.Lends,
		ForModel: o.ForModel,
	})
	if err == nil && c.Welcome.Workspace != string([]rune(o.Root)) { // as JSON spells a name that is not UTF-8
		err = errors.New("the address is another workspace's, as in a state folder that was copied")
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	c.Welcome.Workspace = o.Root
	return c, nil
}

// outdated also holds for a daemon of this version whose program has been replaced since it started.
// The new file may be dated earlier, as one from an archive is.
func outdated(w api.Welcome) bool {
	if order := version.Compare(w.Version, version.Number); order != 0 {
		return order < 0
	}
	program, built := version.Program()
	return !w.Foreground && w.Program == program && built != 0 && w.Built != built
}

// retire stops an outdated daemon if it is idle. A busy one of the same version is good enough to keep.
func (c *Client) retire(ctx context.Context) (keep bool, err error) {
	err = c.conn.Call(ctx, api.CallStop, api.Stop{IfIdle: true}, nil)
	busy := api.Busy.In(err)
	if busy && c.Welcome.Version == version.Number {
		return true, nil
	}
	c.Close()
	if busy {
		return false, fmt.Errorf("an older daemon (vibed %s, pid %d) is busy in this workspace: %v; wait for it, or end it with `vibed stop`",
			c.Welcome.Version, c.Welcome.Pid, err)
	}
	if errors.Is(err, rpc.ErrClosed) {
		err = nil
	}
	return false, err
}

// Stop ends the workspace's daemon and waits for it. It returns [ErrNoDaemon] if there is none.
func Stop(ctx context.Context, o Options) error {
	c, err := Attach(ctx, o)
	if err != nil {
		return err
	}
	err = c.conn.Call(ctx, api.CallStop, api.Stop{}, nil)
	c.Close()
	if err != nil && !errors.Is(err, rpc.ErrClosed) {
		return err
	}
	// This returns once the lock is free, or another daemon has it.
	if next, err := Attach(ctx, o); err == nil {
		next.Close()
	} else if !errors.Is(err, ErrNoDaemon) {
		return err
	}
	// Its work is done. Whether the process is also reaped in a moment is up to its parent.
	for i := 0; i < 100 && c.Welcome.Pid > 1 && syscall.Kill(c.Welcome.Pid, 0) == nil; i++ {
		time.Sleep(2 * time.Millisecond)
	}
	return nil
}
