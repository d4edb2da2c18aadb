//go:build linux && (amd64 || arm64)

package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"vibed/internal/environ"
	"vibed/internal/sandbox/confine"
)

// probeInlet is a socket's path that leads nowhere.
const probeInlet = "/proc/vibed-probe"

func enterLandlock() { confine.Enter() }

func openLandlock(spec Spec) (Sandbox, error) {
	abi := confine.ABI()
	if text := environ.Get(spec.Env, abiVariable); text != "" {
		limit, err := strconv.Atoi(text)
		if err != nil || limit < 0 {
			return nil, fmt.Errorf("%s is %q, not a version's number", abiVariable, text)
		}
		abi = min(abi, limit)
	}
	const instead = `, or install bubblewrap, or use the sandbox "container"`
	switch {
	case abi == 0:
		return nil, errors.New(`the kernel offers no Landlock; add "landlock" to its lsm= option` + instead)
	case abi < confine.MinABI:
		return nil, fmt.Errorf("the kernel has Landlock ABI %d, and %d is needed; move to Linux 6.7 or later%s", abi, confine.MinABI, instead)
	}
	if err := checkUnmounted("landlock", spec); err != nil {
		return nil, err
	}
	// The helper shares the host's loopback, so it must listen for neither the gateway nor a forward.
	unheard := spec
	unheard.Gateway, unheard.Forwards = nil, nil
	return isolate("landlock", unheard, func(ctx context.Context) (*launch, error) { return launchLandlock(ctx, spec, abi) }), nil
}

func launchLandlock(ctx context.Context, spec Spec, abi int) (*launch, error) {
	helper, err := hostHelper()
	if err != nil {
		return nil, err
	}
	q, err := newQuarters(ctx, spec)
	if err != nil {
		return nil, err
	}
	life, end := context.WithCancel(context.Background())
	inlets, proxy := landlockInlets(life, spec)
	supervisor, err := confine.Supervise(helper, confine.Policy{
		ABI:    abi,
		Read:   slices.Concat(systemFolders(), q.read, []string{"/proc", "/sys/devices/system/cpu", "/sys/fs/cgroup"}),
		Except: slices.Concat(spec.Hidden, systemSecrets(spec), []string{spec.State, spec.resolveHome()}),
		Write:  q.write,
		Inlets: inlets,
	})
	if err != nil {
		end()
		q.remove()
		return nil, err
	}
	release := signIn(helper, spec.State)
	return &launch{
		helper: helper,
		env:    append(proxy, q.env...),
		// Landlock cannot take back a part of a folder that it grants, be that .git or a file of secrets.
		contract: Contract{Writes: true, Secrets: len(q.secrets) == 0, Sockets: true, Network: true, Processes: abi >= confine.SignalABI},
		ready:    provesSupervisor,
		cleanup: func() {
			end()
			supervisor.Close()
			release()
			q.remove()
		},
	}, nil
}

// provesSupervisor shows that connections can be made at all. A system that keeps a process from
// looking into its descendants would pass the probe, and then refuse even the gateway.
func provesSupervisor(ctx context.Context, l *link) error {
	conn, err := l.dial(ctx, probeInlet)
	if err == nil {
		return conn.Close()
	}
	scope, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope")
	if level, _ := strconv.Atoi(strings.TrimSpace(string(scope))); level > 1 {
		return fmt.Errorf("%w; vibed cannot make a command's connections while kernel.yama.ptrace_scope is above 1", err)
	}
	return fmt.Errorf("%w; vibed needs pidfd_getfd to make a command's connections, and a container may forbid it", err)
}

// landlockInlets also returns the variables that name the proxy.
func landlockInlets(ctx context.Context, spec Spec) (inlets map[string]func(net.Conn), env []string) {
	inlets = map[string]func(net.Conn){probeInlet: func(conn net.Conn) { conn.Close() }}
	for _, forward := range spec.Forwards {
		inlets[forward.Inside] = func(near net.Conn) {
			defer near.Close()
			if far, err := forward.Dial(ctx); err == nil {
				defer far.Close()
				defer context.AfterFunc(ctx, func() { far.Close() })()
				join(near, far)
			}
		}
	}
	if spec.Gateway == nil {
		return inlets, nil
	}
	port := 3128
	for inlets[strconv.Itoa(port)] != nil {
		port++
	}
	inlets[strconv.Itoa(port)] = spec.Gateway
	return inlets, proxyVariables(strconv.Itoa(port))
}

// join copies both ways until both have ended.
func join(a, b net.Conn) {
	var both sync.WaitGroup
	for _, ends := range [][2]net.Conn{{a, b}, {b, a}} {
		both.Go(func() {
			if _, err := io.Copy(ends[0], ends[1]); err != nil {
				ends[0].Close()
			}
			closeWrite(ends[0])
		})
	}
	both.Wait()
}
