package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"strconv"
	"sync"
	"time"
)

var errClosed = errors.New("the sandbox was closed")

// keptAlive is a back end that launches one helper for all its commands, and another if that dies.
type keptAlive struct {
	name     string
	launch   func() (*exec.Cmd, error)
	patience time.Duration // how long the helper may take to answer before it is killed
	state    string        // the folder of the register, or ""

	mu     sync.Mutex
	link   *link
	closed bool
}

func (k *keptAlive) Name() string { return k.name }

func (k *keptAlive) Contract() Contract { return Contract{} }

func (k *keptAlive) Prepare(context.Context) error {
	_, err := k.connect()
	return err
}

func (k *keptAlive) Dial(ctx context.Context, port int) (net.Conn, error) {
	return dialInside(ctx, strconv.Itoa(port))
}

func (k *keptAlive) Start(ctx context.Context, command Command) (Process, error) {
	payload, err := encodeCommand(command)
	if err != nil {
		return nil, err
	}
	// A helper that died while idle may only be found out by the first attempt, which then ran nothing.
	for retried := false; ; retried = true {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		l, err := k.connect()
		if err == nil {
			err = l.attach(command)
		}
		if err != nil {
			return nil, err
		}
		p, err := l.start(payload, command.Output)
		if err == nil || retried {
			return p, err
		}
	}
}

func (k *keptAlive) connect() (*link, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.closed {
		return nil, errClosed
	}
	if k.link != nil && !isClosed(k.link.gone) {
		return k.link, nil
	}
	cmd, err := k.launch()
	if err == nil {
		defer signIn(cmd, k.state)()
		k.link, err = newLink(cmd, k.patience, nil)
	}
	if err != nil {
		return nil, fmt.Errorf("start the %s sandbox: %w", k.name, err)
	}
	return k.link, nil
}

func (k *keptAlive) Close() error {
	k.mu.Lock()
	l := k.link
	k.closed = true
	k.mu.Unlock()
	if l == nil || isClosed(l.gone) {
		return nil
	}
	return l.close()
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
