package sandbox

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"vibed/internal/environ"
	"vibed/policy"
)

// maxLeft is how many overlays may stay for the sake of what their commands left running.
const maxLeft = 8

const leftNote = "This command ran on a copy of the workspace that shows the unsaved buffers. What it left running " +
	"stays on that copy: it may miss later edits, and its later writes are not kept. Start servers with background."

// An overlay is a second bwrap for one command. It shares the lasting one's network, home and /tmp.
// Only Close waits for its end, since the kernel flushes the whole file system when it unmounts one.
type overlay struct {
	*run
	merge
	// merged is closed once the upper layer is no longer needed.
	merged chan struct{}
}

func (b *bubblewrap) Start(ctx context.Context, command Command) (Process, error) {
	if len(command.Unsaved) == 0 {
		return b.isolated.Start(ctx, command)
	}
	var o *overlay
	err := b.with(ctx, func(lasting *run) (err error) {
		c := b.cell.Load()
		if unsaved := c.showable(command.Unsaved); lasting.contract.Buffers && len(unsaved) > 0 {
			if o, err = b.startOverlay(c, unsaved); err != nil {
				return fmt.Errorf("show the unsaved buffers to the command: %w", err)
			}
			o.env, o.guards = lasting.env, lasting.guards
			context.AfterFunc(lasting.mux.ctx, o.hangUp)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if o == nil {
		return b.isolated.Start(ctx, command)
	}
	command.ReadOnly = false // An overlay runs no next command.
	p, err := b.startOn(o.run, command, func(exit *Exit) { b.settle(o, exit) })
	if err != nil {
		close(o.merged)
		o.hangUp()
	}
	return p, err
}

// showable leaves out what lies outside the workspace or is kept from commands.
func (c *cell) showable(unsaved map[string][]byte) map[string][]byte {
	spec, shown := c.guards.spec, map[string][]byte{}
	for path, text := range unsaved {
		path = filepath.Clean(path)
		if resolved, err := filepath.EvalSymlinks(spec.onHost(path)); err == nil && resolved != spec.onHost(path) {
			continue
		} else if err != nil && policy.Secret(path) {
			continue
		}
		if path != spec.Root && within(path, spec.Root) && !c.guards.covers(path) {
			shown[path] = text
		}
	}
	return shown
}

func (b *bubblewrap) startOverlay(c *cell, unsaved map[string][]byte) (*overlay, error) {
	held := new(resources)
	helper, merge, err := b.overlayCommand(c, unsaved, held, helperInside...)
	if err != nil {
		held.release()
		return nil, err
	}
	o := &overlay{merge: merge, merged: make(chan struct{})}
	o.run, err = b.spawn(&launch{helper: helper, cleanup: func() {
		if helper.Process != nil {
			<-o.merged
		}
		held.release()
	}}, nil)
	return o, err
}

// overlayCommand returns what runs a program on a view of the workspace that has the unsaved buffers.
func (b *bubblewrap) overlayCommand(c *cell, unsaved map[string][]byte, held *resources, program ...string) (_ *exec.Cmd, m merge, _ error) {
	// bwrap cannot join a network, and a Go program cannot join a user namespace.
	search := b.spec
	search.Env = environ.Set(search.Env, "PATH", environ.Get(search.Env, "PATH")+":/usr/bin:/bin")
	nsenter := search.program("nsenter")
	if nsenter == "" {
		return nil, m, errors.New("nsenter is not installed")
	}
	own, err := takeSlot(b.spec.State, "overlay", held)
	if err != nil {
		return nil, m, err
	}
	args, err := c.arguments(own, own.scratch("buffers"))
	if err != nil {
		return nil, m, err
	}
	if m, err = newMerge(c.guards, own, unsaved); err != nil {
		return nil, m, err
	}
	cmd, err := b.command(held, args, program, c.users, c.network)
	if err != nil {
		return nil, m, err
	}
	cmd.Path = nsenter
	cmd.Args = slices.Concat([]string{
		nsenter, "--preserve-credentials", "--user=/proc/self/fd/4", "--net=/proc/self/fd/5", "--",
	}, cmd.Args)
	return cmd, m, nil
}

// settle merges the command's writes, and ends the overlay unless something still runs in it.
func (b *bubblewrap) settle(o *overlay, exit *Exit) {
	ctx, cancel := context.WithTimeout(context.Background(), o.patience)
	defer cancel()
	answer, _ := o.mux.ask(ctx, frame{kind: frameRetire, id: o.mux.newID()}) // One that is gone is not busy.
	exit.Rewritten, exit.Notes = o.merge.run()
	close(o.merged)
	if answer != busy {
		o.hangUp()
		return
	}
	exit.Notes = append(exit.Notes, leftNote)
	b.leftMu.Lock()
	defer b.leftMu.Unlock()
	b.left = append(slices.DeleteFunc(b.left, func(r *run) bool { return isClosed(r.gone) }), o.run)
	if len(b.left) > maxLeft {
		b.left[0].hangUp()
		b.left = b.left[1:]
		exit.Notes = append(exit.Notes, fmt.Sprintf("Only %d such copies are kept, so what ran on the oldest was ended.", maxLeft))
	}
}

// provesOverlay shows a buffer to a command, whose write must not reach the workspace by itself. A
// shell stands in for the helper, which would double the sandbox's start and its memory.
func (b *bubblewrap) provesOverlay(ctx context.Context, c *cell) bool {
	const script = `read -r word <"$0" && echo >>"$0" && echo "$word"`
	path, held := filepath.Join(b.spec.Root, ".vibed-probe"), new(resources)
	shell, _, err := b.overlayCommand(c, map[string][]byte{path: []byte("shown\n")}, held, "/bin/sh", "-c", script, path)
	var output io.Reader
	if err == nil {
		output, err = shell.StdoutPipe()
	}
	if err == nil {
		err = shell.Start()
	}
	if err != nil {
		held.release()
		return false
	}
	spare := context.AfterFunc(ctx, func() { _ = shell.Process.Kill() }) // It may have ended.
	line, _ := bufio.NewReader(output).ReadString('\n')
	spare()
	b.tidying.Go(func() {
		defer held.release()
		_ = shell.Wait() // The line says all.
	})
	_, missing := os.Lstat(b.spec.onHost(path))
	return line == "shown\n" && missing != nil
}
