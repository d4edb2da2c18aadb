package event

// A Type says what happened.
type Type string

// The events of a session.
const (
	SessionSwitched   Type = "session.switched"
	SessionConfigured Type = "session.configured"
	// SessionForked is the first event of a fork. Its thread and history begin with those of Origin, up to
	// the end of the turn Target. Those events are not copied, so they keep their session, seq and turn.
	SessionForked Type = "session.forked"
	// Compacted replaces the model's history with its Kept and its Text, which is the summary.
	Compacted Type = "history.compacted"
	// TodoChanged carries the session's whole to-do list, which replaces the last. An empty one clears it.
	TodoChanged Type = "todo.changed"
)

// The events of a turn.
const (
	TurnQueued  Type = "turn.queued"
	TurnStarted Type = "turn.started"
	TurnEnded   Type = "turn.ended"
	Message     Type = "message"
	Notice      Type = "notice"
	// ModelTold is what vibed itself says to the model, before the turn's next message.
	ModelTold Type = "model.told"
	// AgentKept says that another agent's own session, whose id is the Text, holds the conversation up to the
	// end of this turn.
	AgentKept Type = "agent.kept"
)

// The events of a step.
const (
	StepStarted  Type = "step.started"
	StepRetried  Type = "step.retried"
	StepFinished Type = "step.finished"
	TextDelta    Type = "text.delta"
	// ReasoningDelta is a piece of what step.finished repeats whole.
	ReasoningDelta  Type = "reasoning.delta"
	ToolCalled      Type = "tool.called"
	ToolOutput      Type = "tool.output"
	ToolFinished    Type = "tool.finished"
	ApprovalOpened  Type = "approval.opened"
	ApprovalSettled Type = "approval.settled"
)

// The events about the check.
const (
	CheckStarted  Type = "check.started"
	CheckFinished Type = "check.finished"
	// CheckRepair hands a failure back to the model, as round Done of Total.
	CheckRepair Type = "check.repair"
)

// The events about generations.
const (
	GenerationRecorded Type = "generation.recorded"
	GenerationUndone   Type = "generation.undone"
	GenerationRestored Type = "generation.restored"
	GenerationNamed    Type = "generation.named"
	GenerationLost     Type = "generation.lost"
	BaselineProgress   Type = "baseline.progress"
	// PreviewChanged has the preview's state, and the reason if that is failed. It belongs to no session.
	PreviewChanged Type = "preview.changed"
)
