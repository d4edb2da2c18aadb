package api

// The calls that a view makes.
const (
	CallHello     = "hello"     // Hello → Welcome; the first call of a connection
	CallSend      = "send"      // Message → Receipt
	CallAnswer    = "answer"    // Answer → Outcome
	CallInterrupt = "interrupt" // Target → Target
	CallEvents    = "events"    // Cursor → Batch; waits until there is an event
	CallState     = "state"     // → State
	CallDescribe  = "describe"  // Target → Description
	CallConfigure = "configure" // Configuration → Description
	CallModels    = "models"    // → []string
	CallSessions  = "sessions"  // → []Session
	CallSwitch    = "switch"    // Target → Target; an empty session asks for a new one
	CallFork      = "fork"      // Target → Target; up to its turn, or with 0 all that have ended. The current session stays.
	CallCommands  = "commands"  // → Commands
	CallThread    = "thread"    // Page → Thread
	CallExpose    = "expose"    // Ports → Ports
	CallSkip      = "skip"      // → Target; skips the running check
	CallCompact   = "compact"   // Target → Receipt; queues a turn that compacts the session
	CallStop      = "stop"      // Stop
	NoteTouched   = "buffers/changed"
)

// The calls about generations.
const (
	CallGenerations = "generations"        // → []Generation
	CallGeneration  = "generation"         // Selection → Details
	CallVersions    = "versions"           // FileOf → Versions
	CallUndo        = "generation/undo"    // Reversal → Generation
	CallRestore     = "generation/restore" // Reversal → Generation
	CallName        = "generation/name"    // Naming → Naming
	CallCollect     = "generations/gc"     // Collection → Collection
	NoteSaved       = "buffers/saved"      // Path
)

// The calls for a view that speaks for a model of its own.
const (
	CallTool     = "tool"     // ToolCall → ToolReceipt
	CallResult   = "result"   // ResultOf → Result
	CallAudience = "audience" // → Audience
	CallForm     = "form"     // a person is looking at an approval, for as long as this connection lasts
)

// The calls that the daemon makes to a view that holds buffers.
const (
	CallBuffer      = "buffer/get"         // Path → workspace.Wire or null
	CallUnsaved     = "buffer/list"        // → []string
	CallDiagnostics = "buffer/diagnostics" // Path → []event.Diagnostic
	CallReplace     = "buffer/edit"        // workspace.Edit
)
