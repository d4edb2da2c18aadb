// Package merge compares texts and joins two sets of changes to one text, line by line. It works on
// strings, and knows nothing of files or generations.
package merge

import (
	"slices"
	"strings"
)

// Text applies to base both what ours changed and what theirs changed. Changes that overlap or touch
// conflict unless they agree; there ours wins, and clean is false. Lines that theirs moved are moved
// wholly or not at all.
func Text(base, ours, theirs string) (merged string, clean bool) {
	switch {
	case theirs == base || theirs == ours:
		return ours, true
	case ours == base:
		return theirs, true
	}
	lines, theirLines := Lines(base), Lines(theirs)
	var regions []region
	clean = true
	for changes := sorted(lines, Lines(ours), theirLines); len(changes) > 0; {
		var r region
		r, changes = nextRegion(changes)
		old := lines[r.start:r.end]
		r.mine, r.other = r.apply(lines, true), r.apply(lines, false)
		r.taken = slices.Equal(r.mine, old)
		clean = clean && (r.taken || slices.Equal(r.other, old) || slices.Equal(r.other, r.mine))
		regions = append(regions, r)
	}
	clean = keepMovesWhole(regions, lines, theirLines) && clean
	var out []string
	done := 0
	for _, r := range regions {
		if r.taken {
			r.mine = r.other
		}
		out, done = append(append(out, lines[done:r.start]...), r.mine...), r.end
	}
	return strings.Join(append(out, lines[done:]...), ""), clean
}

// keepMovesWhole gives up one half of a move by theirs if the other half is not taken, and reports whether
// there was none. Git takes that half, which drops the moved lines or doubles them.
func keepMovesWhole(regions []region, base, theirs []string) (whole bool) {
	counts := make(map[string][2]int, len(base))
	for side, lines := range [2][]string{base, theirs} {
		for _, line := range lines {
			count := counts[line]
			count[side]++
			counts[line] = count
		}
	}
	var lone []string // moved lines, of which only one half may be taken
	halves := map[string][]*region{}
	moved := func(r *region) (lines []string) {
		net := map[string]int{}
		for _, line := range r.mine {
			net[line]--
		}
		for _, line := range r.other {
			net[line]++
		}
		for line, n := range net {
			if n != 0 && counts[line] == [2]int{1, 1} {
				lines = append(lines, line)
			}
		}
		return lines
	}
	for i := range regions {
		if r := &regions[i]; r.taken {
			for _, line := range moved(r) {
				halves[line], lone = append(halves[line], r), append(lone, line)
			}
		}
	}
	for whole = true; len(lone) > 0; lone = lone[1:] {
		taken := slices.DeleteFunc(halves[lone[0]], func(r *region) bool { return !r.taken })
		if halves[lone[0]] = taken; len(taken) == 1 {
			taken[0].taken, whole, lone = false, false, append(lone, moved(taken[0])...)
		}
	}
	return whole
}

type change struct {
	start, end int
	lines      []string
	ours       bool
}

func sorted(base, ours, theirs []string) []change {
	var changes []change
	for _, e := range Diff(base, ours) {
		changes = append(changes, change{e.Start, e.End, ours[e.NewStart:e.NewEnd], true})
	}
	for _, e := range Diff(base, theirs) {
		changes = append(changes, change{e.Start, e.End, theirs[e.NewStart:e.NewEnd], false})
	}
	slices.SortStableFunc(changes, func(a, b change) int { return a.start - b.start })
	return changes
}

// A region is a stretch of the base with no unchanged line between its changes.
type region struct {
	start, end  int
	changes     []change
	mine, other []string // as ours and theirs have it
	taken       bool     // the result has other
}

func nextRegion(changes []change) (region, []change) {
	r := region{start: changes[0].start, end: changes[0].end}
	n := 0
	for ; n < len(changes) && changes[n].start <= r.end; n++ {
		r.end = max(r.end, changes[n].end)
	}
	r.changes = changes[:n]
	return r, changes[n:]
}

// apply returns the region as one side has it.
func (r region) apply(base []string, ours bool) (out []string) {
	done := r.start
	for _, c := range r.changes {
		if c.ours == ours {
			out = append(append(out, base[done:c.start]...), c.lines...)
			done = c.end
		}
	}
	return append(out, base[done:r.end]...)
}
