package sandbox

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// A backEnd is a row of the table below.
type backEnd struct {
	name string
	// native ones need nothing of the project's, so that [Pick] may take them.
	native bool
	// open checks only what is instant, and its error gives the remedy.
	open func(Spec) (Sandbox, error)
}

// backEnds are the isolating ones, the best first.
func backEnds() []backEnd {
	return []backEnd{
		{"bwrap", true, openBwrap},
		{"landlock", true, openLandlock},
		{"seatbelt", true, openSeatbelt},
		{"container", false, openContainer},
		{"vm", false, openVM},
	}
}

// Open returns the named back end at once. It starts, and proves its contract, at its first command
// or at Prepare. The program must call [RunHelper].
func Open(name string, spec Spec) (Sandbox, error) {
	if name == "host" {
		return HostIn(spec.State), nil
	}
	var names []string
	for _, b := range backEnds() {
		names = append(names, b.name)
		if b.name != name {
			continue
		}
		if err := spec.check(); err != nil {
			return nil, err
		}
		return b.open(spec)
	}
	return nil, fmt.Errorf("there is no sandbox %q; there are %s and host", name, strings.Join(names, ", "))
}

func (s Spec) check() error {
	if !filepath.IsAbs(s.Root) || !filepath.IsAbs(s.State) || s.Source != "" && !filepath.IsAbs(s.Source) {
		return errors.New("a sandbox needs absolute paths for the workspace and for its own state")
	}
	return nil
}
