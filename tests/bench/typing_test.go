//go:build linux

package bench

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"vibed/internal/scripted"
	"vibed/internal/vibetest"
)

const editorBudget = 5 // ms

// BenchmarkTyping types near the end of one open file, while a turn streams, edits another of the same
// size through the editor, and runs commands.
func BenchmarkTyping(b *testing.B) {
	var costs []cost
	for _, lines := range []int{1_000, 10_000, 50_000} {
		b.Run(fmt.Sprint(lines, "-lines"), func(b *testing.B) {
			keys, actions, spent := typeDuringTurn(b, lines)
			reportTail(b, "key", fmt.Sprintf("A keystroke in a busy turn, %s lines", grouped(lines)), editorBudget, keys)
			reportTail(b, "action", fmt.Sprintf("A code action in a busy turn, %s lines", grouped(lines)), editorBudget, actions)
			if costs = append(costs, spent); len(costs) == 2 && lines == 10_000 {
				reportGrowth(b, "growth", "a buffer's lines: CPU of vibed lsp and the daemon", 1_000, costs[0], costs[1])
			}
		})
	}
}

func typeDuringTurn(b *testing.B, lines int) (keys, actions []time.Duration, spent cost) {
	const rounds = 20
	d := newDesk(b, vibetest.Files{"typed.go": source(lines), "edited.go": source(lines)})
	daemon, view, ed := d.Status().Pid, d.Attach("bench"), d.openEditor()
	ed.open("typed.go")
	ed.open("edited.go")
	// The first reply waits for the editor, which offers to stop a turn only once it has attached.
	first, release := vibetest.Held(vibetest.Read("edited.go"))
	script := []scripted.Reply{first}
	for i := range rounds {
		item := fmt.Sprintf("(item%d,", lines*i/rounds)
		script = append(script,
			streamed(words(25), 5*time.Millisecond, nil, vibetest.Edit("edited.go", item, fmt.Sprintf("(changed%d,", i))),
			streamed(words(25), 5*time.Millisecond, nil, vibetest.Bash(fmt.Sprintf("seq 2000; grep -c changed edited.go >count%d", i))))
	}
	ending, typed := make(chan struct{}), make(chan struct{})
	d.play(append(script, scripted.From(func(scripted.Request) scripted.Reply {
		close(ending)
		<-typed
		return scripted.Call("grep", object{"pattern": "^x+\tsum", "path": "typed.go"})
	}))...)
	await := d.begin(view, "Work.")
	ed.awaitOffer("typed.go", 0, "vibe: stop")
	before := cpu(b, daemon) + cpu(b, ed.pid)
	release()
	keys, actions = ed.typeUntil(ending, "typed.go", lines-10)
	close(typed)
	events := await()
	spent = cost{cpu(b, daemon) + cpu(b, ed.pid) - before, peakMiB(daemon)}
	want(b, "the number of edits", succeeded(events, "edit"), rounds)
	want(b, "what the last command counted", d.Read(fmt.Sprint("count", rounds-1)), fmt.Sprintln(rounds))
	d.wantHeard(strings.Repeat("x", min(len(keys), keysInALine)) + `\tsum`)
	return keys, actions, spent
}

const keysInALine = 100

// typeUntil sends a keystroke and a request for code actions by turns, on a steady beat. It waits for
// no answer in between, so that a stall counts for as long as it lasts.
func (ed *editor) typeUntil(done <-chan struct{}, name string, line int) (keys, actions []time.Duration) {
	var mu sync.Mutex
	var waiting sync.WaitGroup
	note := func(times *[]time.Duration, start time.Time) {
		took := time.Since(start)
		mu.Lock()
		defer mu.Unlock()
		*times = append(*times, took)
	}
	beat, file := time.NewTicker(4*time.Millisecond), ed.uri(name)
	defer beat.Stop()
	for i := 0; ; i++ {
		select {
		case <-done:
			waiting.Wait()
			return keys, actions
		case <-beat.C:
		}
		at, start := position{Line: line - i/2/keysInALine}, time.Now()
		if i%2 == 0 {
			ed.change(file, span{at, at}, "x")
			waiting.Go(func() {
				ed.sync()
				note(&keys, start)
			})
			continue
		}
		waiting.Go(func() {
			if !ed.offers(file, at.Line, "vibe: stop") {
				ed.b.Error("no turn was running for a code action to stop")
			}
			note(&actions, start)
		})
	}
}

// BenchmarkHunks asks for code actions after a turn has changed every 50th line, each of which can be undone alone.
func BenchmarkHunks(b *testing.B) {
	const lines, apart = 10_000, 50
	d := newDesk(b, vibetest.Files{"a.go": source(lines)})
	d.play(vibetest.Bash(fmt.Sprintf("sed -i '1~%ds/weigh/count/' a.go", apart)))
	d.begin(d.Attach("bench"), "Work.")()
	ed := d.openEditor()
	ed.open("a.go")
	const title = "vibe: undo this hunk"
	ed.awaitOffer("a.go", 0, title)
	var times []time.Duration
	for line := 0; line < lines; line += apart / 2 {
		times = append(times, timed(func() {
			want(b, fmt.Sprint("a hunk being offered at line ", line), ed.offers(ed.uri("a.go"), line, title), line%apart == 0)
		}))
	}
	reportTail(b, "action", "A code action among 200 hunks, 10,000 lines", editorBudget, times)
}
