package sandbox

import (
	"cmp"
	"errors"
	"io"
	"sync"
)

// A process is the owner's view of a command that a helper runs.
type process struct {
	link   *link
	id     uint64
	output io.Writer

	exit    Exit // set before exited is closed
	last    bool // so is this: nothing else was left under the helper
	exited  chan struct{}
	done    chan struct{}
	stopped chan error
	stop    func() error
}

func newProcess(l *link, output io.Writer) *process {
	if output == nil {
		output = io.Discard
	}
	p := &process{
		link: l, output: output,
		exited: make(chan struct{}), done: make(chan struct{}), stopped: make(chan error, 1),
	}
	p.stop = sync.OnceValue(p.requestStop)
	return p
}

func (p *process) Exited() <-chan struct{} { return p.exited }
func (p *process) Done() <-chan struct{}   { return p.done }
func (p *process) Stop() error             { return p.stop() }

func (p *process) Exit() Exit {
	<-p.exited
	return p.exit
}

func (p *process) requestStop() error {
	l := p.link
	l.mu.Lock()
	l.stops[p.id] = p
	l.mu.Unlock()
	defer l.watch().Stop()
	l.send(frame{kind: frameStop, id: p.id})
	select {
	case err := <-p.stopped:
		return err
	case <-l.gone:
		return nil
	}
}

func (p *process) receive(f frame) {
	switch f.kind {
	case frameOutput:
		_, _ = p.output.Write(f.payload) // A writer's fault must not hold up the command.
	case frameExited:
		if !isClosed(p.exited) {
			p.last = len(f.payload) > 1 && f.payload[1] == nothingLeft
		}
		p.setExit(decodeExit(f.payload))
	case frameDone, frameStopped:
		p.finish(decodeError(f.payload))
	}
}

func (p *process) setExit(exit Exit) {
	if !isClosed(p.exited) {
		p.exit = exit
		close(p.exited)
	}
}

// finish uses reason only if the shell's own end is not known.
func (p *process) finish(reason error) {
	p.setExit(Exit{Err: cmp.Or(reason, errNoStatus)})
	close(p.done)
}

var errNoStatus = errors.New("the command's exit status is not known")
