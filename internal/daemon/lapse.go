package daemon

import (
	"fmt"
	"time"

	"vibed/internal/api"
	"vibed/internal/session"
)

// DefaultLapse is how long an MCP client's approval may hold up other turns with nobody there to answer it.
const DefaultLapse = 5 * time.Minute

// A lapse stops the turns that MCP clients have abandoned. One over HTTP, or one that is killed, leaves
// without a word, so only time can tell.
type lapse struct {
	after    time.Duration
	approval string
	alone    time.Time // since when nobody could have answered it
}

// look is called regularly. An approval that holds up nothing stays, for a person who comes back later.
func (l *lapse) look(hub *session.Hub, attended bool, now time.Time) {
	opened, holdsUp := hub.OutsideApproval()
	if attended || opened.Approval != l.approval {
		l.approval, l.alone = opened.Approval, now
	} else if holdsUp && now.Sub(l.alone) >= l.after {
		by := fmt.Sprintf("vibed, since nobody was there to answer its approval for %s and other turns were waiting", l.after)
		_, _ = hub.Interrupt(session.View{Name: by}, api.Target{Turn: opened.Turn}) // the turn exists
	}
}

// showsForm counts the view, until it leaves, as one in which a person is looking at an approval.
func (v *view) showsForm() {
	if !v.form.Swap(true) {
		v.daemon.forms.Add(1)
	}
}
