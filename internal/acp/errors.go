package acp

import (
	"context"
	"errors"
	"fmt"
	"log"
	"runtime/debug"

	sdk "github.com/coder/acp-go-sdk"

	"vibed/internal/api"
	"vibed/internal/printable"
)

// The codes of errors, from JSON-RPC and ACP.
const (
	codeParse          = -32700
	codeInvalidRequest = -32600
	codeInvalidParams  = -32602
	codeInternal       = -32603
	codeCancelled      = -32800
	codeNotFound       = -32002
)

// refusal puts the cause in the error's message, which is what editors show.
func refusal(err error) error {
	code := codeInternal
	switch {
	case err == nil:
		return nil
	case errors.Is(err, context.Canceled):
		code = codeCancelled
	case api.NotFound.In(err):
		code = codeNotFound
	case api.Invalid.In(err) || api.BadSettings.In(err) || api.TooLarge.In(err):
		code = codeInvalidParams
	}
	return sdk.NewRequestError(code, printable.Text(err.Error()), nil)
}

// answered is deferred by a handler. It makes a [refusal] of its error, and of a panic.
func answered(err *error) {
	if failure := recover(); failure != nil {
		log.Printf("%v\n%s", failure, debug.Stack())
		*err = fmt.Errorf("a bug in vibed ended the request: %v", failure)
	}
	*err = refusal(*err)
}
