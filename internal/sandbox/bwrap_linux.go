package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// bubblewrap keeps one bwrap alive, with the helper as its first process.
type bubblewrap struct {
	*isolated
	program string
	cell    atomic.Pointer[cell]

	leftMu sync.Mutex
	left   []*run // overlays whose command has left something running, the oldest first
}

// A cell is one run of the lasting sandbox, with what a command's own overlay shares with it.
type cell struct {
	layout
	users, network *os.File // namespaces
}

func openBwrap(spec Spec) (Sandbox, error) {
	b := &bubblewrap{program: spec.program("bwrap")}
	if b.program == "" {
		return nil, errors.New(`bwrap is not on PATH; install the package "bubblewrap"`)
	}
	if spec.Root == "/" || spec.Root == spec.resolveHome() {
		return nil, fmt.Errorf("the workspace %s would show a command all your secrets; work in a project's folder", spec.Root)
	}
	b.isolated = isolate("bwrap", spec, func(ctx context.Context) (*launch, error) { return b.launch(ctx, true) })
	return b, nil
}

// launch tries overlays by using them: they depend on bubblewrap, the kernel and two file systems.
func (b *bubblewrap) launch(ctx context.Context, overlays bool) (_ *launch, err error) {
	var held resources
	defer func() {
		if err != nil {
			held.release()
		}
	}()
	own, err := takeSlot(b.spec.State, "lasting", &held)
	if err != nil {
		return nil, err
	}
	c, guards := &cell{}, findGuards(b.spec)
	held = append(held, guards.close)
	if c.layout, err = newLayout(ctx, guards, own, overlays); err != nil {
		return nil, err
	}
	args, err := c.arguments(own, "")
	if err != nil {
		return nil, err
	}
	// If the daemon died, a pipe would end bubblewrap before it releases its child, which would stay for ever.
	info, err := os.Create(own.scratch("info"))
	if err != nil {
		return nil, err
	}
	held.files(info)
	helper, err := b.command(&held, append(args, "--unshare-net", "--info-fd", "4"), helperInside, info)
	if err != nil {
		return nil, err
	}
	l := &launch{helper: helper, env: c.env, explain: explainBwrap, cleanup: held.release, guards: c.guards}
	l.contract = Contract{
		Writes: true, Git: !c.guards.gitIsLink, Secrets: true, Sockets: true, Network: true, Processes: true, Source: true,
	}
	if overlays {
		l.fallback = func(ctx context.Context) (*launch, error) { return b.launch(ctx, false) }
	}
	l.ready = func(ctx context.Context, link *link) error {
		// Once the helper answers, all is mounted.
		if _, err := link.output(ctx, Command{Dir: "/"}); err != nil {
			return err
		}
		l.contract.Buffers = overlays && c.openNamespaces(info, &held) == nil && b.provesOverlay(ctx, c)
		b.cell.Store(c)
		return nil
	}
	return l, nil
}

// helperInside works even after this program's file was replaced.
var helperInside = []string{"/proc/self/fd/3", helperFlag}

// command runs a program in bubblewrap. Descriptor 3 is this program's file, and the other files follow it.
func (b *bubblewrap) command(held *resources, args, program []string, files ...*os.File) (*exec.Cmd, error) {
	self, err := os.Open("/proc/self/exe")
	if err != nil {
		return nil, err
	}
	held.files(self)
	return &exec.Cmd{
		Path: b.program,
		Args: slices.Concat([]string{
			b.program, "--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try",
			"--uid", strconv.Itoa(os.Getuid()), "--gid", strconv.Itoa(os.Getgid()), "--cap-drop", "ALL",
			"--as-pid-1", "--new-session", "--die-with-parent", "--chdir", "/",
		}, args, []string{"--"}, program),
		Dir:         "/",
		Env:         []string{"GOMAXPROCS=2"},
		ExtraFiles:  append([]*os.File{self}, files...),
		SysProcAttr: helperAttributes(),
	}, nil
}

func (c *cell) openNamespaces(info *os.File, held *resources) (err error) {
	var child struct {
		Pid int `json:"child-pid"`
	}
	if err := json.NewDecoder(io.NewSectionReader(info, 0, 1<<16)).Decode(&child); err != nil {
		return err
	}
	if c.network, err = os.Open(fmt.Sprintf("/proc/%d/ns/net", child.Pid)); err != nil {
		return err
	}
	held.files(c.network)
	// The helper itself may be one user namespace further in than the one that owns its network.
	fd, err := unix.IoctlRetInt(int(c.network.Fd()), unix.NS_GET_USERNS)
	if err != nil {
		return err
	}
	c.users = os.NewFile(uintptr(fd), "user namespace")
	held.files(c.users)
	return nil
}

func explainBwrap(err error) error {
	setting := func(name string) string {
		value, _ := os.ReadFile("/proc/sys/" + name)
		return strings.TrimSpace(string(value))
	}
	if remedy := namespaceRemedy(err.Error(), setting); remedy != "" {
		return fmt.Errorf("%w; %s", err, remedy)
	}
	return err
}

func namespaceRemedy(message string, setting func(name string) string) string {
	signs := []string{"namespace", "uid map", "RTM_NEWADDR", "Operation not permitted", "make / slave"}
	switch {
	case !slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(message, sign) }):
		return ""
	case setting("kernel/apparmor_restrict_unprivileged_userns") == "1":
		return "AppArmor keeps user namespaces from bwrap: load the profile bwrap-userns-restrict from the package " +
			"apparmor-profiles, or run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`"
	case setting("kernel/unprivileged_userns_clone") == "0":
		return "run `sudo sysctl kernel.unprivileged_userns_clone=1`"
	case setting("user/max_user_namespaces") == "0":
		return "run `sudo sysctl user.max_user_namespaces=15000`"
	}
	return "bubblewrap needs user namespaces and a /proc of its own, which a container often forbids"
}
