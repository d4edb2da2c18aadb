package client

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"

	"vibed/internal/environ"
	"vibed/internal/sandbox/guard"
)

// inherited are the view's variables that every server gets.
const inherited = "HOME LANG LC_ALL LOGNAME PATH SHELL TMPDIR TZ USER"

// grace is how long a server has to end once its input is closed, and again after SIGTERM.
const grace = time.Second

// watchScript ends the process group $1, of which it is a member, when its input closes. That happens
// however vibed dies. A shell costs far less memory than another copy of this program.
const watchScript = `trap '' HUP INT TERM; read -r line; kill -s TERM -- "-$1"; sleep 1; kill -s KILL -- "-$1"`

// A process is a local server, which leads a process group of its own.
type process struct {
	cmd, watch *exec.Cmd
	input      io.WriteCloser
	output     *os.File
	messages   *io.PipeReader
	noise      noise // standard error, and what is no message on standard output
	exited     chan struct{}
}

// noise keeps a server's last words, which come from two pipes.
type noise struct {
	mu   sync.Mutex
	tail guard.Tail
}

func (n *noise) Write(data []byte) (int, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.tail.Write(data)
}

func (n *noise) String() string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.tail.String()
}

func (a address) environment() []string {
	env := []string{}
	for name := range strings.FieldsSeq(inherited) {
		if value := environ.Get(a.site.Env, name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(a.Env)) {
		env = environ.Set(env, name, a.Env[name])
	}
	return env
}

// folder is not the workspace unless the settings say so: `python -m x` and `npx x` prefer the code that they
// find there. Nor is it the home folder, which "." in the arguments would then hand to a model.
func (a address) folder() (string, error) {
	dir := a.Dir
	switch {
	case dir == "" && strings.Contains(a.Command, "/") && !filepath.IsAbs(a.Command):
		return "", fmt.Errorf(`its command %q is a relative path; give the full one, or set cwd = "." to take it from the workspace`, a.Command)
	case dir == "":
		dir = filepath.Join(a.site.Folders.Workspace, "mcp", "cwd")
		return dir, os.MkdirAll(dir, 0o700)
	case !filepath.IsAbs(dir):
		dir = filepath.Join(a.site.Root, dir)
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", fmt.Errorf("its cwd %s is not a folder", dir)
	}
	return dir, nil
}

func (a address) command() (*exec.Cmd, error) {
	dir, err := a.folder()
	if err != nil {
		return nil, err
	}
	cmd := &exec.Cmd{Path: a.Command, Args: append([]string{a.Command}, a.Args...), Env: a.environment(), Dir: dir, WaitDelay: grace / 4}
	if !strings.Contains(a.Command, "/") {
		cmd.Path = guard.Find(cmd.Env, a.Command)
	}
	switch {
	case cmd.Path == "" && strings.Contains(a.Command, " "):
		return nil, fmt.Errorf("its command %q is not on PATH; arguments belong in args", a.Command)
	case cmd.Path == "":
		return nil, fmt.Errorf("its command %q is not on PATH", a.Command)
	}
	cmd.SysProcAttr = guard.Tether(&syscall.SysProcAttr{Setpgid: true}) // until the watch has started
	return cmd, nil
}

// start calls lost when the process can no longer be spoken to.
func (a address) start(lost func(error)) (p *process, err error) {
	p = &process{exited: make(chan struct{})}
	if p.cmd, err = a.command(); err != nil {
		return nil, err
	}
	output, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	p.output, p.cmd.Stdout, p.cmd.Stderr = output, theirs, &p.noise
	if p.input, err = p.cmd.StdinPipe(); err == nil {
		err = p.cmd.Start()
	}
	if err == nil {
		err = p.startWatch(environ.Get(a.site.Env, "PATH"))
	}
	if err != nil {
		output.Close()
		return nil, fmt.Errorf("it cannot be started: %w", err)
	}
	go func() {
		_ = p.cmd.Wait()
		close(p.exited)
		_ = output.SetReadDeadline(time.Now().Add(grace / 4)) // a child of its own may hold the pipe
	}()
	var messages *io.PipeWriter
	p.messages, messages = io.Pipe()
	go func() {
		err := copyMessages(messages, output, &p.noise)
		messages.Close()
		lost(p.reason(err))
	}()
	return p, nil
}

// startWatch runs before the server is waited for, so the group exists even if the server has exited.
func (p *process) startWatch(path string) error {
	group := p.cmd.Process.Pid
	p.watch = exec.Command("/bin/sh", "-c", watchScript, "vibed-mcp-watch", strconv.Itoa(group))
	p.watch.Dir, p.watch.Env = "/", []string{"PATH=/usr/bin:/bin:" + cmp.Or(path, "/bin")}
	p.watch.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group}
	_, err := p.watch.StdinPipe()
	if err == nil {
		err = p.watch.Start()
	}
	if err != nil {
		_ = syscall.Kill(-group, syscall.SIGKILL)
		_ = p.cmd.Wait()
	}
	return err
}

func (p *process) transport() transport.Interface { return transport.NewIO(p.messages, p.input, nil) }

// copyMessages passes on the lines that are JSON-RPC, and sends all others to noise.
func copyMessages(messages io.Writer, output io.Reader, noise io.Writer) error {
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, maxMessage)
	for lines.Scan() {
		line, to := bytes.TrimLeft(lines.Bytes(), "\ufeff \t"), noise
		if bytes.HasPrefix(line, []byte("{")) && bytes.Contains(line, []byte(`"jsonrpc"`)) {
			to = messages
		}
		if _, err := to.Write(append(slices.Clip(line), '\n')); err != nil {
			return err
		}
	}
	return lines.Err()
}

// reason says why the output ended, with the server's last words.
func (p *process) reason(err error) error {
	if errors.Is(err, bufio.ErrTooLong) {
		return errors.New("it sent a line over the limit of 32 MiB")
	}
	how := "it closed its output"
	if p.endsIn(grace) {
		how = "it ended with " + p.cmd.ProcessState.String()
	}
	if words := p.noise.String(); words != "" {
		how += ": " + words
	}
	return errors.New(how)
}

func (p *process) endsIn(limit time.Duration) bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(limit):
		return false
	}
}

// end leaves nothing of the group. The watch is waited for last, so the group's number is not reused meanwhile.
func (p *process) end() {
	group := p.cmd.Process.Pid
	p.input.Close()
	if !p.endsIn(grace) {
		_ = syscall.Kill(-group, syscall.SIGTERM)
		p.endsIn(grace)
	}
	_ = syscall.Kill(-group, syscall.SIGKILL)
	_ = p.cmd.Process.Kill() // if it has left its group
	_ = p.watch.Wait()
	p.output.Close()
	p.messages.Close()
	p.endsIn(grace)
}
