package api

import (
	"errors"
	"fmt"

	"go.lsp.dev/jsonrpc2"
)

// A Code says why a call was refused, in a way that survives the socket.
type Code jsonrpc2.Code

// The codes.
const (
	Invalid     Code = 1 // the call makes no sense
	BadSettings Code = 2
	TooLarge    Code = 3
	NotFound    Code = 4
	Busy        Code = 5
	Stopping    Code = 6  // the daemon was asked to end, or was idle
	Refused     Code = 7  // the handshake failed
	Stale       Code = 8  // the buffer has left the edit's revision
	Unconfirmed Code = 9  // an undo or a restore needs [Reversal.Yes]; the message is the question's reason
	Broken      Code = 10 // the daemon ended of a fault, such as a full disk
)

// ErrNoPanel is for a view that is asked to open a panel that the daemon does not serve.
var ErrNoPanel = errors.New("the daemon runs with --no-web, so there is no panel")

// Errorf returns an error with the code.
func (c Code) Errorf(format string, args ...any) error {
	return jsonrpc2.NewError(jsonrpc2.Code(c), fmt.Sprintf(format, args...))
}

// In reports whether err has the code.
func (c Code) In(err error) bool {
	wire, ok := errors.AsType[*jsonrpc2.Error](err)
	return ok && Code(wire.Code) == c
}
