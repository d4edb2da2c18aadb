//go:build linux

package bench

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func percentile[T cmp.Ordered](samples []T, p int) T {
	return slices.Sorted(slices.Values(samples))[len(samples)*p/100]
}

func median[T cmp.Ordered](samples []T) T { return percentile(samples, 50) }

// reportTail adds a row for the 99th percentile of some latencies.
func reportTail(b *testing.B, metric, measure string, budget float64, times []time.Duration) {
	detail := fmt.Sprintf("median %s ms of %s", short(ms(median(times))), grouped(len(times)))
	report(b, metric+"-p99", row{measure + ", p99", ms(percentile(times, 99)), budget, "ms", detail})
}

func timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}

// medianOf repeats a measurement.
func medianOf[T cmp.Ordered](runs int, measure func() T) T {
	samples := make([]T, runs)
	for i := range samples {
		samples[i] = measure()
	}
	return median(samples)
}

// cpu returns how long a process's threads have run.
func cpu(b *testing.B, pid int) time.Duration {
	const scheduled = 2 // as in clock_getcpuclockid
	var t unix.Timespec
	must(b, unix.ClockGettime(int32(^pid<<3|scheduled), &t))
	return time.Duration(t.Nano())
}

// procMiB reads a size from a file about a process. It is 0 once that has ended.
func procMiB(pid int, file, field string) float64 {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	_, rest, _ := strings.Cut(string(data), "\n"+field+":")
	var kib float64
	_, _ = fmt.Sscan(rest, &kib)
	return kib / 1024
}

func peakMiB(pid int) float64 { return procMiB(pid, "status", "VmHWM") }

// family returns a process and its descendants.
func family(pid int) []int {
	all := []int{pid}
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		data, _ := os.ReadFile(list)
		for word := range strings.FieldsSeq(string(data)) {
			child, _ := strconv.Atoi(word)
			all = append(all, family(child)...)
		}
	}
	return all
}

// A cost is what one job took. Its peak is the daemon's resident memory in MiB, or 0 where that does not matter.
type cost struct {
	time time.Duration
	peak float64
}

// tenfold does a job at a usual size and at ten times that, and compares the least costs of some runs.
// The sizes take turns, so that a busy spell of the machine hits both.
func tenfold(b *testing.B, measure string, usual, runs int, job func(b *testing.B, size int) cost) {
	var least [2]cost
	for run := range 2 * runs {
		i := run % 2
		c := job(b, []int{usual, 10 * usual}[i])
		if run < 2 {
			least[i] = c
		}
		least[i] = cost{min(least[i].time, c.time), min(least[i].peak, c.peak)}
	}
	reportGrowth(b, "growth", measure, usual, least[0], least[1])
}

// reportGrowth adds a row for whichever of time and memory grew more.
func reportGrowth(b *testing.B, metric, measure string, usual int, small, large cost) {
	ratio := float64(large.time) / float64(small.time)
	detail := fmt.Sprintf("%s to %s: %s to %s ms", grouped(usual), grouped(10*usual), short(ms(small.time)), short(ms(large.time)))
	if small.peak > 0 {
		ratio = max(ratio, large.peak/small.peak)
		detail += fmt.Sprintf(", %.0f to %.0f MiB", small.peak, large.peak)
	}
	report(b, metric, row{"Ten times " + measure, ratio, 10, "x", detail})
}
