// Package sandbox runs shell commands and ends everything that they start. It knows nothing of
// tools, policy or sessions.
//
// Commands are children of a helper: this program, started once more and kept alive. The two talk
// over the helper's standard input and output alone, so a back end is a way to launch the helper.
// When that input closes, as it does however its owner dies, the helper ends every process under it.
//
// open.go lists the back ends, and isolated.go and launch.go hold what the isolating ones share. The
// owner's end of the talk is link.go, and the other end helper.go.
package sandbox

import (
	"context"
	"io"
	"net"
)

// A Sandbox is a place where commands run. It is safe for concurrent use.
type Sandbox interface {
	// Name is the back end's name in the settings.
	Name() string
	// Prepare starts the sandbox and proves its contract, unless it is running. Start and Dial do so too.
	Prepare(ctx context.Context) error
	// Contract is valid once Prepare has succeeded.
	Contract() Contract
	// Dial reaches a server on the loopback inside.
	Dial(ctx context.Context, port int) (net.Conn, error)
	// Start does not wait for the command, and ctx bounds only the start. A fault that shows inside
	// the sandbox, such as a missing folder, comes as the [Exit]'s Err.
	Start(ctx context.Context, command Command) (Process, error)
	// Close ends every process that a command started, and waits for that.
	Close() error
}

// A Command is a shell script with all that it may know of its surroundings. It has no terminal,
// and no input unless [StartPiped] starts it.
type Command struct {
	// Script runs in the bash that Env's PATH finds inside the sandbox, or else in sh.
	Script string
	// Dir is absolute.
	Dir string
	// Env is the whole environment, even if it is nil. An isolating back end keeps only what is harmless.
	Env []string
	// Output gets standard output and standard error in the order written, from one goroutine, until
	// the process is done. All commands share that goroutine, so Write must not block.
	Output io.Writer
	// Unsaved is what the command sees in place of these files, by absolute path, where
	// [Contract].Buffers holds. It is for foreground commands.
	Unsaved map[string][]byte
	// ReadOnly says that the script was judged to change nothing. It restricts nothing, and lets the
	// script run in a shell that was started ahead of it.
	ReadOnly bool

	stdio net.Conn // the owner's end of its standard input and output, or nil
	pipes string   // the helper's name for them
}

// A Process is a started command with all its descendants.
type Process interface {
	// Exited is closed once the shell has ended and what it printed has been passed on.
	Exited() <-chan struct{}
	// Exit waits for Exited.
	Exit() Exit
	// Done is closed, never before Exited, once no more output can come.
	Done() <-chan struct{}
	// Stop ends the shell and its descendants, also those that outlived it: with SIGTERM, and with
	// SIGKILL a second later. It returns within seconds with Done closed, and says if any survived.
	Stop() error
}

// An Exit says how a command's shell ended.
type Exit struct {
	Code      int    // its exit status, unless Signal or Err is set
	Signal    string // the signal that killed it, such as "SIGSEGV"
	Lingering bool   // a process that it started still holds the output open
	Err       error  // it could not start, or the sandbox went away under it

	// Notes are sentences for the model.
	Notes []string
	// Rewritten is what the command made of files in Unsaved, by absolute path. It is not on the disk.
	Rewritten map[string][]byte
	// Protected are the protected paths that changed while it ran, relative to the workspace.
	Protected []string
}
