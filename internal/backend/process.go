package backend

import (
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"vibed/internal/config"
	"vibed/internal/environ"
	"vibed/internal/output"
	"vibed/internal/printable"
	"vibed/internal/sandbox"
)

// A Place is where an agent runs. It gets a sandbox of its own, which ends with the turn and keeps its home
// folder from the project's check.
type Place struct {
	Sandbox string
	Spec    sandbox.Spec // that of the turn's commands
	Env     []string     // theirs too
	State   string       // a folder that lasts, for all agents
}

// A process is a running agent.
type process struct {
	sandbox.Process
	box    sandbox.Sandbox
	stdio  net.Conn
	stderr *tail
}

const (
	// grace is how long an agent may take to answer a cancellation, and to leave by itself.
	grace = 2 * time.Second
	// maxStderr ends an agent that is caught in a loop of complaints.
	maxStderr = 64 << 20
)

func (a *Agent) start(ctx context.Context, place Place, desk *desk, fail func(error)) (*process, error) {
	args, own := a.surroundings(desk.url(providerPath))
	spec, err := a.spec(place, desk)
	if err != nil {
		return nil, err
	}
	command := sandbox.Command{Script: "exec", Dir: spec.Root, Env: place.Env}
	for _, word := range append([]string{a.program}, args...) {
		command.Script += " " + quote(word)
	}
	for _, name := range slices.Sorted(maps.Keys(own)) {
		spec.Pass, command.Env = append(spec.Pass, name), environ.Set(command.Env, name, own[name])
	}
	p := &process{stderr: &tail{Tail: output.Tail{Size: maxTail}, flooded: func() { fail(errors.New("wrote more than 64 MiB to its standard error")) }}}
	if p.box, err = sandbox.Open(place.Sandbox, spec); err != nil {
		return nil, err
	}
	command.Output = p.stderr
	if p.Process, p.stdio, err = sandbox.StartPiped(ctx, p.box, command); err != nil {
		return nil, errors.Join(err, p.box.Close())
	}
	return p, nil
}

func (a *Agent) spec(place Place, desk *desk) (sandbox.Spec, error) {
	spec := place.Spec
	spec.Pass, spec.State = slices.Clone(spec.Pass), filepath.Join(place.State, a.Name)
	if place.Sandbox == config.HostSandbox {
		return spec, nil
	}
	spec.Forwards = append(slices.Clip(spec.Forwards), desk.moveInside())
	if !hasImage(place.Sandbox) {
		files, programs := a.installation()
		spec.Readable = slices.Concat(spec.Readable, files, []string{bridgeProgram()})
		spec.Env = environ.Set(spec.Env, "PATH", strings.Join(append(programs, environ.Get(spec.Env, "PATH")), ":"))
	}
	// A login has a home of its own, so that none of it is left once it is turned off.
	loggedIn := spec.State + ".login"
	if !a.Login {
		return spec, os.RemoveAll(loggedIn)
	}
	spec.State = loggedIn
	if err := a.copyLogin(sandbox.PrivateHome(place.Sandbox, spec)); err != nil {
		return spec, fmt.Errorf("copy its login: %w", err)
	}
	return spec, nil
}

// leave gives the agent a moment to store its conversation.
func (p *process) leave() {
	if half, ok := p.stdio.(interface{ CloseWrite() error }); ok && half.CloseWrite() == nil {
		p.awaitExit()
	}
}

func (p *process) awaitExit() bool {
	select {
	case <-p.Exited():
		return true
	case <-time.After(grace):
		return false
	}
}

// end ends the agent and all that it started.
func (p *process) end() {
	p.stdio.Close()
	if err := p.box.Close(); err != nil {
		log.Printf("close the agent's sandbox: %v", err)
	}
}

// fate says why an agent has fallen silent for good.
func (p *process) fate() error {
	if !p.awaitExit() {
		return errors.New("closed its output")
	}
	switch exit := p.Exit(); {
	case exit.Err != nil:
		return fmt.Errorf("ended: %w", exit.Err)
	case exit.Signal != "":
		return fmt.Errorf("was killed by %s", exit.Signal)
	case exit.Code == 127 && hasImage(p.box.Name()):
		return fmt.Errorf("is not in the image of the %s sandbox, or lacks a program there", p.box.Name())
	case exit.Code == 127:
		return errors.New("lacks a program (status 127); if the sandbox hides that, list it under files in the agent's settings")
	default:
		return fmt.Errorf("exited with status %d", exit.Code)
	}
}

// A tail keeps the end of what an agent wrote beside the protocol.
type tail struct {
	output.Tail
	flooded func()
}

// maxTail is far more than is shown, so that no key in what is shown was cut in two before it could be hidden.
const maxTail = 8 << 10

func (t *tail) Write(data []byte) (int, error) {
	n, err := t.Tail.Write(data)
	if t.Written() > maxStderr {
		t.flooded()
	}
	return n, err
}

// lastLines is for the end of a message. hide takes the keys out.
func (t *tail) lastLines(hide func(string) string) (text string) {
	end, _ := t.End()
	lines := slices.DeleteFunc(strings.Split(hide(end), "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	lines = slices.Compact(lines)
	for _, line := range lines[max(len(lines)-8, 0):] {
		text += "\n  " + printable.Line(printable.Cut(strings.TrimSpace(line), 200))
	}
	if text == "" {
		return ""
	}
	return "\nIt last wrote:" + text
}
