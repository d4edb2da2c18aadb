package event

import "fmt"

// A Kind tells the approvals and the notices that need care from the ordinary ones, which have none.
type Kind string

// The kinds.
const (
	Host    Kind = "host"    // an approval that also agrees, for the session, to a missing or weak sandbox
	Outside Kind = "outside" // an approval for one command to run outside the sandbox
	Network Kind = "network" // an approval for a host, whose rule is that host
	Save    Kind = "save"    // an approval that the editor's save settles
	Trust   Kind = "trust"   // an approval of, or a notice about, what the workspace's files ask for

	Unattended Kind = "unattended" // a call or a host that was denied only because nobody could be asked
	Setup      Kind = "setup"      // a notice about the settings, which repeats with every turn
	Progress   Kind = "progress"   // a notice about slow work, which the next one outdates
	Tests      Kind = "tests"      // a notice that existing tests were changed, which the verdict's reason repeats
	Unlanded   Kind = "unlanded"   // a notice of what a draft holds that is not in the workspace
	Protected  Kind = "protected"  // a notice that a command changed a protected path
)

// The kinds of approval that ask for words rather than for leave. Their answer's reason holds the words.
const (
	// Question has the question as its summary, and suggested answers as its options. Allow answers
	// with the reason, and Deny declines.
	Question Kind = "question"
	// Plan has the plan as its text, and the modes that can carry it out as its options. Allow starts a
	// turn in the mode that the reason names, or else in the first. Deny with a reason asks for changes.
	Plan Kind = "plan"
)

// OutOfSteps is the kind of a turn's end that max_steps caused.
const OutOfSteps Kind = "steps"

// A StepLimitError is the number of steps that a turn has used up.
type StepLimitError int

func (limit StepLimitError) Error() string {
	return fmt.Sprintf("the turn reached its limit of %d steps; send a message to go on, or raise max_steps", int(limit))
}
