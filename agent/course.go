package agent

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"vibed/internal/event"
	"vibed/internal/model"
)

const (
	longestCycle = 6 // steps
	warnAt       = 4 // rounds of a cycle
	stopAt       = 3 // further rounds
)

// A course follows whether a turn is getting anywhere.
type course struct {
	steps  [][sha256.Size]byte // the latest steps' calls and results
	warned [slipKinds]bool
	length int // of the history at the last step
	edits
	warning string // the provider's last
}

func (c *course) afresh() course { return course{warning: c.warning} }

func (c *course) isNews(warning string) bool {
	if warning == "" || warning == c.warning {
		return false
	}
	c.warning = warning
	return true
}

// steer starts afresh when the user has spoken, who may well want the same done again.
func (c *course) steer(history []model.Message) {
	n := len(history)
	if n > 0 && n != c.length && isUsers(history[n-1]) {
		*c = c.afresh()
	}
	c.length = n
}

func (c *course) correct(session Session, s *slip) error {
	switch {
	case s == nil:
		return nil
	case c.warned[s.kind]:
		return errors.New(s.reason)
	}
	c.warned[s.kind] = true
	events := []event.Event{{Type: event.Notice, Text: s.notice}}
	if s.told != "" {
		events = append(events, event.Event{Type: event.ModelTold, Text: ownWords + s.told})
	}
	session.Record(events...)
	return nil
}

// follow takes a step's calls and results, and returns a slip if they complete a cycle.
func (c *course) follow(calls []model.Call, results []event.Event) *slip {
	c.warned[blankReply], c.warned[brokenCall] = false, false
	c.note(results)
	if waits(calls, results) {
		c.steps = nil
		return nil
	}
	c.steps = append(c.steps[max(len(c.steps)-longestCycle*warnAt, 0):], fingerprint(calls, results))
	rounds := warnAt
	if c.warned[circling] {
		rounds = stopAt
	}
	for length := 1; length <= longestCycle && length*rounds <= len(c.steps); length++ {
		if last := c.steps[len(c.steps)-length*rounds:]; !slices.Equal(last[length:], last[:len(last)-length]) {
			continue
		}
		c.steps = nil
		what := fmt.Sprintf("the same %d steps", length)
		if length == 1 {
			what = "the same " + calls[0].Name + " call"
		}
		what = fmt.Sprintf("%s %d times with the same results", what, rounds)
		return &slip{
			circling, "The model made " + what + ", and was warned.",
			"You have made " + what + ". Once more will not help. Do something else, or stop and say what is in the way.",
			"the model went round in circles: after a warning it made " + what + "; send a message to go on",
		}
	}
	return nil
}

var (
	// noise is what differs between two runs that had the same outcome: timings, and the name of the file with a long output.
	noise  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b\d+(\.\d+)? ?(ms|s|seconds)\b|output-\d+\.txt`) })
	asleep = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(["';&|\s]|\\n)sleep +[\d.]`) })
)

// waits reports whether a step polls, which rightly gives the same result until something else is done.
func waits(calls []model.Call, results []event.Event) bool {
	return slices.ContainsFunc(results, func(e event.Event) bool {
		if e.Tool == "job" {
			return !e.Error && strings.Contains(e.Output, " is running.")
		}
		return e.Tool == "bash" && !e.Denied && slices.ContainsFunc(calls, func(call model.Call) bool {
			return call.ID == e.Call && strings.Contains(call.Arguments, "sleep") && asleep().MatchString(call.Arguments)
		})
	})
}

func fingerprint(calls []model.Call, results []event.Event) (sum [sha256.Size]byte) {
	hash := sha256.New()
	for _, call := range calls {
		fmt.Fprintf(hash, "%s\x00%s\x00", call.Name, call.Arguments)
	}
	for _, e := range results {
		if e.Tool == "bash" || e.Tool == "check" || strings.Contains(e.Output, "output-") {
			e.Output = noise().ReplaceAllString(e.Output, "")
		}
		fmt.Fprintf(hash, "%s\x00%s\x00%v\x00", e.Output, e.Diff, imageIDs(e.Images))
	}
	return [sha256.Size]byte(hash.Sum(nil))
}

func imageIDs(images []event.Image) (ids []string) {
	for _, image := range images {
		ids = append(ids, image.ID)
	}
	return ids
}
