package event

// The roles of a [Message].
const (
	User      = "user"
	Assistant = "assistant"
)

// A State says how a turn ended.
type State string

// The states of an ended turn.
const (
	Completed   State = "completed"
	Failed      State = "failed"
	Interrupted State = "interrupted"
)

// The verdicts.
const (
	Passed      = "passed"
	FailedCheck = "failed"
	Unchecked   = "unchecked" // no check has seen these very files to its end
)

// An Answer settles an approval.
type Answer string

// The answers. No view can give Cancelled: it closes an approval that is no longer needed.
const (
	Allow     Answer = "allow"
	AllowRule Answer = "allow_rule"
	AllowTool Answer = "allow_tool"
	Deny      Answer = "deny"
	Cancelled Answer = "cancelled"
)

// Allows reports whether the call may go ahead.
func (a Answer) Allows() bool { return a == Allow || a == AllowRule || a == AllowTool }
