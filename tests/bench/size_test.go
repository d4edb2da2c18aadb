//go:build linux

package bench

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"vibed/internal/event"
	"vibed/internal/scripted"
	"vibed/internal/vibetest"
)

// turn times one turn in a daemon that runs already, until a view has seen its end, and stops the daemon.
func (d *desk) turn(replies ...scripted.Reply) (c cost, events []event.Event) {
	defer d.stop()
	daemon, view := d.Status().Pid, d.Attach("bench")
	d.play(replies...)
	c.time = timed(func() { events = d.begin(view, "Work.")() })
	c.peak = peakMiB(daemon)
	return c, events
}

// commands returns a step for each of n commands, and what each prints, which its own text does not hold.
// Each ends with rest.
func commands(n int, rest string) (replies []scripted.Reply, outputs []string) {
	for i := range n {
		replies, outputs = append(replies, vibetest.Bash(fmt.Sprintf("printf 'step-%%s-ran' %d%s", i, rest))), append(outputs, fmt.Sprintf("step-%d-ran", i))
	}
	return replies, outputs
}

func BenchmarkSize(b *testing.B) {
	for _, job := range []struct {
		name, measure string
		usual, runs   int
		do            func(*testing.B, int) cost
	}{
		{"read", "a file's lines: read its end", 25_000, 3, readFile},
		{"edit", "a file's lines: edit its end", 25_000, 3, editFile},
		{"output", "a command's lines of output", 200_000, 3, printLines},
		{"judge", "a command's bytes: judge it", 12_000, 3, judgeCommand},
		{"steps", "the steps in a turn", 20, 3, takeSteps},
		{"files", "the workspace's files: a first turn that writes", 5_000, 1, writeAmong},
		{"changed", "the files changed in a turn", 200, 2, changeFiles},
		{"undo", "the files in an undo", 200, 2, undoFiles},
		{"generations", "the generations: a turn, vibed log and an undo", 30, 1, afterGenerations},
	} {
		b.Run(job.name, func(b *testing.B) { tenfold(b, job.measure, job.usual, job.runs, job.do) })
	}
}

func readFile(b *testing.B, lines int) cost {
	d := newDesk(b, nil)
	d.Write("a.go", source(lines))
	c, _ := d.turn(scripted.Call("read_file", object{"path": "a.go", "offset": lines - 100}))
	d.wantHeard(fmt.Sprintf("(item%d,", lines-1))
	return c
}

func editFile(b *testing.B, lines int) cost {
	d, item := newDesk(b, nil), fmt.Sprintf("(item%d,", lines-1)
	d.Write("a.go", source(lines))
	c, _ := d.turn(vibetest.Read("a.go"), vibetest.Edit("a.go", item, "(changed,"))
	want(b, "the file", d.Read("a.go"), strings.Replace(source(lines), item, "(changed,", 1))
	return c
}

func printLines(b *testing.B, lines int) cost {
	d := newDesk(b, nil)
	c, _ := d.turn(vibetest.Bash(fmt.Sprint("seq ", lines)))
	d.wantHeard(fmt.Sprintf(`%d\n%d`, lines-1, lines))
	return c
}

// judgeCommand hides what is denied at the command's end, so all of it is judged and none of it runs.
func judgeCommand(b *testing.B, bytes int) cost {
	d := newDesk(b, nil)
	d.Configure("[policy]\ndeny = [\"touch *\"]\n")
	c, events := d.turn(vibetest.Bash(repeated("grep -n weigh file%d.go | head -3 && ", bytes) + "touch ran"))
	want(b, "the number of commands that ran", succeeded(events, "bash"), 0)
	d.wantHeard("touch *")
	return c
}

func takeSteps(b *testing.B, steps int) cost {
	d := newDesk(b, nil)
	replies, outputs := commands(steps-1, "")
	c, _ := d.turn(replies...)
	d.wantHeard(outputs...)
	return c
}

func writeAmong(b *testing.B, files int) cost {
	d := inRepository(b, files)
	c, _ := d.turn(vibetest.Bash("echo new >new.txt"))
	vibetest.Contains(b, d.Want(0, "undo").Stdout, "new.txt")
	d.stop()
	d.WantNoFile("new.txt")
	return c
}

func changeFiles(b *testing.B, files int) cost {
	_, c := afterChanging(b, files)
	return c
}

func afterChanging(b *testing.B, files int) (*desk, cost) {
	d := inRepository(b, files)
	c, events := d.turn(vibetest.Bash("for file in */*/*.go; do echo // more >>$file; done"))
	recorded := slices.IndexFunc(events, func(e event.Event) bool { return e.Type == event.GenerationRecorded })
	want(b, "the number of recorded files", events[max(recorded, 0)].Total, files)
	return d, c
}

func undoFiles(b *testing.B, files int) cost {
	d, _ := afterChanging(b, files)
	defer d.stop()
	daemon := d.Status().Pid
	c := cost{timed(func() { d.Want(0, "undo") }), peakMiB(daemon)}
	want(b, "what is changed after the undo", d.Git("status", "--short"), "")
	return c
}

func afterGenerations(b *testing.B, generations int) cost {
	d := newDesk(b, nil)
	defer d.stop()
	daemon, view, made := d.Status().Pid, d.Attach("bench"), 0
	write := func() {
		made++
		d.play(vibetest.Write(fmt.Sprint("file", made), "new\n"))
		want(b, "the number of files written", succeeded(d.begin(view, "Work.")(), "write_file"), 1)
	}
	for range generations {
		write()
	}
	took := medianOf(3, func() time.Duration {
		return timed(func() {
			write()
			want(b, "vibed log listing them all", strings.Count(d.Want(0, "log", "--json").Stdout, `"number"`) > generations, true)
			d.Want(0, "undo")
			d.WantNoFile(fmt.Sprint("file", made))
		})
	})
	return cost{took, peakMiB(daemon)}
}
