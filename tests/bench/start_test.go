//go:build linux

package bench

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"vibed/internal/vibetest"
)

// inRepository returns a desk whose workspace has so many small files, committed and packed.
func inRepository(b *testing.B, files int) *desk {
	d := newDesk(b, nil)
	for i := range files {
		d.Write(fmt.Sprintf("d%d/p%d/f%d.go", i/2500, i/100, i), fmt.Sprintf("package p\n\nconst C%d = %[1]d\n", i))
	}
	d.Git("-c", "core.bigFileThreshold=1", "add", ".") // which writes one pack, and not a file for each
	d.Git("-c", "gc.auto=0", "commit", "-qm", "files")
	d.Git("repack", "-qad")
	return d
}

// mayWrite ends a command that the policy cannot prove to be read-only, so that it is recorded and gets a new shell.
const mayWrite = "; umask 022"

// BenchmarkRun measures `vibed run` with no daemon, in a home that has seen one turn.
func BenchmarkRun(b *testing.B) {
	const startBudget, stepBudget, memoryBudget, largeBudget = 50, 4, 48, 1.2
	small, large := inRepository(b, 20), inRepository(b, 50_000)
	for _, sandbox := range []string{"host", "bwrap"} {
		var starts, steps, writes [2][]time.Duration
		var peaks [2][]float64
		desks := []*desk{small, large}
		for _, d := range desks {
			d.Setenv("VIBED_SANDBOX", sandbox)
			d.coldRun(2, mayWrite, nil)
		}
		for run := range 10 {
			i := run % 2
			start, _ := desks[i].coldRun(0, "", nil)
			_, step := desks[i].coldRun(30, "", nil)
			starts[i], steps[i] = append(starts[i], start), append(steps[i], step)
			_, step = desks[i].coldRun(30, mayWrite, nil)
			writes[i] = append(writes[i], step)
			if run < 6 {
				peaks[i] = append(peaks[i], desks[i].peakOfRun(30))
			}
		}
		compare := func(metric, measure string, times [2][]time.Duration, budget float64) {
			few, many := ms(median(times[0])), ms(median(times[1]))
			report(b, sandbox+"-"+metric, row{measure + ", " + sandbox, few, budget, "ms", "20 files"})
			report(b, sandbox+"-large-"+metric, row{measure + ", " + sandbox + ", 50,000 files", many / few, largeBudget, "x", short(many) + " ms"})
		}
		compare("start", "Cold start to the first request", starts, startBudget)
		compare("step", "A shell step", steps, stepBudget)
		report(b, sandbox+"-write", row{"A step whose command may write, " + sandbox, ms(median(writes[0])), 0, "ms",
			"20 files; " + short(ms(median(writes[1]))) + " ms on 50,000"})
		detail := fmt.Sprintf("20 files; %.0f MiB on 50,000", median(peaks[1]))
		report(b, sandbox+"-memory", row{"Peak memory of all processes, " + sandbox, median(peaks[0]), memoryBudget, "MiB", detail})
	}
	program, err := os.Stat(vibetest.Binary())
	must(b, err)
	report(b, "size", row{"The program's size", float64(program.Size()) / (1 << 20), 33, "MiB", ""})
}

// coldRun returns the time to the first request, and the median time from a reply to the next request.
// Watch, if not nil, is called with the process once that has started.
func (d *desk) coldRun(steps int, rest string, watch func(pid int)) (first, step time.Duration) {
	defer d.stop()
	replies, outputs := commands(steps, rest)
	d.play(replies...)
	start := time.Now()
	run := d.Spawn(d.Command("run", "Run the checks."))
	if watch != nil {
		watch(run.Process.Pid)
	}
	result := run.Wait()
	want(d.b, "the answer, after "+result.Stderr, result.Stdout, "Done.\n")
	d.wantHeard(outputs...)
	asked, replied := d.times()
	want(d.b, "the number of requests", len(asked), steps+1)
	gaps := make([]time.Duration, max(steps, 1))
	for i := range steps {
		gaps[i] = asked[i+1].Sub(replied[i])
	}
	return asked[0].Sub(start), median(gaps)
}

// peakOfRun samples the summed PSS of `vibed run` and all that it starts, which takes too much time for a timed run.
func (d *desk) peakOfRun(steps int) (peak float64) {
	d.coldRun(steps, "", func(run int) {
		var seen []int
		for beat := time.Tick(25 * time.Millisecond); procMiB(run, "status", "VmRSS") > 0; <-beat {
			sum, pids := 0.0, family(run)
			for _, pid := range pids {
				sum += procMiB(pid, "smaps_rollup", "Pss")
			}
			peak, seen = max(peak, sum), append(seen, pids...)
		}
		want(d.b, "the daemon having been counted", slices.Contains(seen, d.Status().Pid), true)
	})
	return peak
}
