package model

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// ErrOverflow is wrapped when a request does not fit the model's context window.
var ErrOverflow = errors.New("the conversation is too long for the model's context window")

// A failure is an attempt gone wrong. It may hold whatever the server echoed, the key included, so
// it leaves the package only through explain.
type failure struct {
	kind       kind
	status     int    // of HTTP, or 0
	words      string // the reason, in the words of the server or the network
	body       string // the whole complaint
	retryAfter time.Duration
	window     int // that was asked for, if any
}

func (f *failure) Error() string { return "the request to the model failed" }

type kind int

const (
	refused kind = iota // for a reason that has no kind of its own
	badKey
	badModel
	badAddress
	noCredit
	noTools
	noMemory
	overflow
	tooLarge
	foreign   // not an OpenAI-style server
	untrusted // TLS cannot be set up
	unreachable
	stalled
	broken // the reply began and did not end well
	troubled
	limited
	loading
)

func connectionFailure(err error) *failure {
	// The wrapper repeats the URL, which may hold secrets.
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	f := &failure{kind: broken, words: err.Error()}
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	if badCertificate || errors.Is(err, http.ErrSchemeMismatch) {
		f.kind = untrusted
	} else if op, ok := errors.AsType[*net.OpError](err); ok && (op.Op == "dial" || op.Op == "proxyconnect") {
		f.kind = unreachable
	}
	return f
}

// explain turns a failure into one sentence for the user. Any other error is returned as it is.
func (e endpoint) explain(err error, model string) error {
	f, ok := errors.AsType[*failure](err)
	if !ok {
		return err
	}
	who, words := e.who(), e.quote(cmp.Or(f.words, http.StatusText(f.status)))
	switch f.kind {
	case badKey:
		// The server's words are left out, since they often hold a part of the key.
		if e.key == "" {
			return fmt.Errorf("%s wants a key: set %s", who, keyVariable)
		}
		return fmt.Errorf("%s does not accept the key from %s", who, e.keySource)
	case badModel:
		if e.provider.name == "ollama" {
			return fmt.Errorf("%s has no model named %q: get it with \"ollama pull %s\"", who, model, model)
		}
		return fmt.Errorf("%s has no model named %q: choose another with --model or VIBED_MODEL", who, model)
	case badAddress:
		hint := "check base_url"
		if !strings.Contains(e.url.Path, "/v1") {
			hint += ", which usually ends in /v1"
		}
		return fmt.Errorf("nothing answers at %s (HTTP %d, %s): %s", e.address(), f.status, words, hint)
	case noCredit:
		return fmt.Errorf("%s says that the account has no credit left: %s", who, words)
	case overflow:
		return &overflowError{words: words, window: cmp.Or(namedWindow(f.body), f.window)}
	case noTools:
		return fmt.Errorf("%s says that %s cannot call tools: choose another model with --model or VIBED_MODEL", who, model)
	case noMemory:
		return fmt.Errorf("%s has too little memory for %s (%s): lower context_window, or choose a smaller model", who, model, words)
	case loading:
		return fmt.Errorf("%s is loading the model", who)
	case tooLarge:
		return fmt.Errorf("the reply from %s is over the limit of %d MiB", who, maxReply>>20)
	case foreign:
		return fmt.Errorf("%s does not answer like an OpenAI-style server: %s", e.address(), words)
	case untrusted, unreachable:
		return fmt.Errorf("cannot reach %s: %s", who, words)
	case stalled:
		return fmt.Errorf("%s stalled, with nothing new for %s", who, f.words)
	case broken:
		return fmt.Errorf("the reply from %s was cut off: %s", who, words)
	case troubled:
		return fmt.Errorf("%s failed%s: %s", who, f.statusNote(), words)
	case limited:
		return fmt.Errorf("the rate limit of %s was reached%s: %s", who, f.statusNote(), words)
	default:
		return fmt.Errorf("%s refused the request%s: %s", who, f.statusNote(), words)
	}
}

func (f *failure) statusNote() string {
	if f.status == 0 {
		return ""
	}
	return fmt.Sprintf(" (HTTP %d)", f.status)
}
