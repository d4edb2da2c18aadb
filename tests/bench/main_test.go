//go:build linux

// Package bench measures the built program against its budgets, with real Chromium and a real
// pseudo-terminal, and only the model scripted. `make bench` runs it and ends with a table.
//
// A benchmark takes its own samples and ignores b.N. It fails if the work did not happen. A missed
// budget is only reported, since a busy machine misses them all.
package bench

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"vibed/internal/vibetest"
)

func TestMain(m *testing.M) {
	if flag.Parse(); flag.Lookup("test.bench").Value.String() != "" {
		vibetest.FencedMain(tabulated{m})
	}
}

type tabulated struct{ *testing.M }

func (m tabulated) Run() int {
	defer printTable()
	return m.M.Run()
}

// A row is one line of the table.
type row struct {
	measure        string
	figure, budget float64 // with no budget, the figure is only for the record
	unit           string
	detail         string
}

var rows []row

// report adds a row, or replaces the one of an earlier run, and gives its figure to Go as a metric.
func report(b *testing.B, metric string, r row) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(r.figure, metric+"-"+r.unit)
	rows = append(slices.DeleteFunc(rows, func(old row) bool { return old.measure == r.measure }), r)
}

func printTable() {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nMeasure\tFigure\tBudget\tResult\tDetail")
	for _, r := range rows {
		budget, result := fmt.Sprintf("%g %s", r.budget, r.unit), "met"
		if r.budget == 0 {
			budget, result = "", ""
		} else if r.figure > r.budget {
			result = "MISSED"
		}
		fmt.Fprintf(table, "%s\t%s %s\t%s\t%s\t%s\n", r.measure, short(r.figure), r.unit, budget, result, r.detail)
	}
	_ = table.Flush()
}

// short gives a figure no more digits than a second run would repeat.
func short(figure float64) string {
	switch {
	case figure >= 100:
		return fmt.Sprintf("%.0f", figure)
	case figure >= 2:
		return fmt.Sprintf("%.1f", figure)
	}
	return fmt.Sprintf("%.2f", figure)
}

func ms(d time.Duration) float64 { return d.Seconds() * 1000 }

// grouped puts commas between a number's thousands.
func grouped(n int) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", grouped(n/1000), n%1000)
}

func must(b *testing.B, err error) {
	b.Helper()
	vibetest.Must(b, err)
}

func want[T comparable](b *testing.B, what string, got, wanted T) {
	b.Helper()
	if got != wanted {
		b.Fatalf("%s is %.300v, want %.300v", what, fmt.Sprint(got), fmt.Sprint(wanted))
	}
}

// source returns lines of code of about 40 bytes, no two alike.
func source(lines int) string {
	var text strings.Builder
	for i := range lines {
		fmt.Fprintf(&text, "\tsum += weigh(item%d, scale) // größe\n", i)
	}
	return text.String()
}
