// Package policy decides whether a tool call runs, asks or is denied, and says why.
//
// It does no I/O and knows nothing of sessions, views or sandboxes: what it needs to know of files
// comes through [Disk]. A ruling holds for the files as they were when it was made, so a call that
// waited for others is to be judged again before it runs.
package policy

import "path"

// Policy judges calls in one workspace. Its methods may be called concurrently. Paths are absolute.
type Policy struct {
	Mode  Mode
	Rules Rules
	// Root is the workspace, where commands and relative paths start.
	Root string
	// Home is what a command means by "~".
	Home string
	// Private are vibed's own folders and files, which are not read or changed without asking.
	Private []string
	// Readable are folders outside the workspace that may be read, even within a private one.
	Readable []string
	// Disk and Root are required: without them every call is denied.
	Disk Disk
}

// Mode says how much runs without asking. Any value but the four is taken for [Review].
type Mode string

// The modes.
const (
	Plan   Mode = "plan"   // only reading
	Review Mode = "review" // edits and commands that may change something ask
	Ask    Mode = "ask"    // edits apply; commands that may change something ask
	Auto   Mode = "auto"   // edits apply; only a rule stops a command
)

// Decision is what becomes of a call. The zero value denies.
type Decision int

// The decisions, strictest first.
const (
	Denied Decision = iota
	Asked
	Allowed
)

// String returns "deny", "ask" or "allow".
func (d Decision) String() string {
	switch d {
	case Allowed:
		return "allow"
	case Asked:
		return "ask"
	}
	return "deny"
}

// Ruling is a decision and its grounds.
type Ruling struct {
	Decision Decision
	// Reason is one sentence for a person, free of control characters.
	Reason string
	// Rule is an allow rule for the first part of a command that asks and can have one, or "".
	// Other parts may still ask once it is added.
	Rule string
	// ReadOnly says that the call changes nothing, so that it may run beside others.
	ReadOnly bool
}

const unusable = "The policy was given no workspace to look at."

func (p Policy) usable() bool { return p.Disk != nil && path.IsAbs(p.Root) }

// refer leaves a call to the user, except in plan mode. The clause says what is wrong with it.
func (p Policy) refer(clause string) Ruling {
	if p.Mode == Plan {
		return Ruling{Decision: Denied, Reason: sentence(clause + ", which plan mode does not allow")}
	}
	return Ruling{Decision: Asked, Reason: sentence(clause)}
}
