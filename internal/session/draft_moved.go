package session

import (
	"context"
	"io"

	"vibed/internal/draft"
	"vibed/internal/sandbox"
)

// showsSource reports whether a back end has [sandbox.Contract].Source, which must be known before it starts.
func showsSource(name string) bool { return name == "bwrap" || name == "container" || name == "vm" }

// showing returns the placement for commands on a copy, or on the workspace if that is nil.
func (p placement) showing(copied *draft.Draft) placement {
	switch {
	case copied == nil:
	case copied.Moved:
		p.spec.Root, p.spec.Env = copied.Dir, copied.Environment(p.spec.Env)
	default:
		p.spec.Source = copied.Dir
	}
	return p
}

// atCopy returns a sandbox whose commands see the copy, unless that is nil, where they name the workspace.
func atCopy(box sandbox.Sandbox, copied *draft.Draft) sandbox.Sandbox {
	if copied == nil || showsSource(box.Name()) {
		return box
	}
	return movedBox{box, copied}
}

// A movedBox runs commands at a copy's own path, and translates the paths that go in and come out.
type movedBox struct {
	sandbox.Sandbox
	copied *draft.Draft
}

func (b movedBox) Start(ctx context.Context, command sandbox.Command) (_ sandbox.Process, err error) {
	if command.Script, err = b.copied.Script(command.Script); err != nil {
		return nil, err
	}
	command.Dir, command.Env = b.copied.Inside(command.Dir), b.copied.Environment(command.Env)
	command.Output = movedOutput{command.Output, b.copied.Paths}
	return b.Sandbox.Start(ctx, command)
}

// movedOutput lets a path through that is split between two writes. The file tools take either.
type movedOutput struct {
	to    io.Writer
	paths draft.Paths
}

func (o movedOutput) Write(data []byte) (int, error) {
	_, err := io.WriteString(o.to, o.paths.Outward(string(data)))
	return len(data), err
}
