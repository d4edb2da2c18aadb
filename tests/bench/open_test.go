//go:build linux

package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"vibed/internal/event"
	"vibed/internal/vibetest/browsertest"
	"vibed/internal/vibetest/ptytest"
)

// A use is something that a person does with a long session.
type use struct {
	name, measure string
	do            func(d *desk, h *history) time.Duration
}

var uses = []use{
	{"panel", "open the panel", openPanel},
	{"terminal", "open the terminal", openTerminal},
	{"editor", "attach an editor", attachEditor},
	{"sessions", "vibed sessions", listing("sessions", func(*history) string { return "Task 2" })},
	{"log", "vibed log", listing("log", func(h *history) string { return fmt.Sprint(h.turn) })},
	{"turn", "the next turn", nextTurn},
}

// BenchmarkLongSession begins each use with no daemon, which is the slower case.
func BenchmarkLongSession(b *testing.B) {
	const events, budget = 100_000, 1000 // ms
	for _, shape := range []struct {
		name  string
		turns int
	}{{"1,000 turns", 1000}, {"one turn", 1}} {
		b.Run(strings.ReplaceAll(shape.name, " ", "-"), func(b *testing.B) {
			small, large := useAll(b, events/10, max(shape.turns/10, 1)), useAll(b, events, shape.turns)
			worst := 0
			for i, u := range uses {
				detail := fmt.Sprintf("%s ms with a tenth; daemon %.0f MiB", short(ms(small[i].time)), large[i].peak)
				report(b, u.name, row{fmt.Sprintf("100,000 events in %s: %s", shape.name, u.measure), ms(large[i].time), budget, "ms", detail})
				if ms(large[i].time)/ms(small[i].time) > ms(large[worst].time)/ms(small[worst].time) {
					worst = i
				}
			}
			reportGrowth(b, "growth", fmt.Sprintf("the events (%s), at worst: %s", shape.name, uses[worst].measure), events/10, small[worst], large[worst])
		})
	}
}

func useAll(b *testing.B, events, turns int) (costs []cost) {
	d, h := afterSession(b, events, turns)
	for _, u := range uses {
		var c cost
		c.time = medianOf(3, func() time.Duration {
			defer d.stop()
			took := u.do(d, h)
			c.peak = max(c.peak, peakMiB(d.Status().Pid))
			return took
		})
		costs = append(costs, c)
	}
	return costs
}

// awaitPainted waits until a JavaScript condition holds and the frame that shows it has been made.
// Playwright's own waits look less and less often, which would be counted as the page's time.
func awaitPainted(page *browsertest.Page, condition string) {
	page.Eval(`new Promise((done) => { const look = () => requestAnimationFrame(() => (`+condition+`) ? setTimeout(done) : look()); look(); })`, nil)
}

// ending is the condition that the panel's last reply ends with text.
func ending(text string) string {
	return fmt.Sprintf(`Array.from(document.querySelectorAll(".markdown")).at(-1)?.lastElementChild?.textContent.endsWith(%q)`, text)
}

// openPanel has a browser that runs already, and has never seen the panel.
func openPanel(d *desk, h *history) time.Duration {
	page := browsertest.Open(d.b, "about:blank")
	defer page.Go("about:blank")
	took := timed(func() {
		welcome := d.Status()
		page.Go(welcome.Link(welcome.Token))
		awaitPainted(page, ending(lastWords)+" && !composer.hidden")
		page.Eval("message.focus()", nil)
		page.Type("x")
		awaitPainted(page, `message.value === "x" && !send.disabled`)
	})
	page.AwaitTrue("scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 2")
	shown := strings.Count(page.Text("#thread"), "This is step")
	page.Eval("earlier.click()", nil)
	page.AwaitThread(stepWords(h.steps - shown))
	return took
}

func openTerminal(d *desk, _ *history) time.Duration {
	var w *ptytest.Terminal
	took := timed(func() {
		w = ptytest.Start(d.b, d.Command(), 100, 40)
		w.Await(lastWords)
		w.Type("typed")
		w.Await("› typed")
	})
	w.Type(ptytest.CtrlU + ptytest.CtrlD)
	w.WantExit(0)
	return took
}

// attachEditor ends when the editor offers what only the daemon can have told it.
func attachEditor(d *desk, h *history) time.Duration {
	var ed *editor
	took := timed(func() {
		ed = d.openEditor()
		ed.open("a.go")
		ed.awaitOffer("a.go", 0, fmt.Sprintf("vibe: undo generation %d:", h.turn))
	})
	ed.conn.Close()
	return took
}

func listing(command string, part func(*history) string) func(*desk, *history) time.Duration {
	return func(d *desk, h *history) time.Duration {
		return timed(func() {
			want(d.b, "the list being complete", strings.Contains(d.Want(0, command).Stdout, part(h)), true)
		})
	}
}

func nextTurn(d *desk, h *history) time.Duration {
	var output string
	took := timed(func() { output = d.Want(0, "run", "--continue", "--json", "One more.").Stdout })
	want(d.b, "the turn having ended", strings.Contains(output, string(event.TurnEnded)), true)
	d.wantHeard(stepWords(h.steps), lastWords, "One more.")
	return took
}
