package search

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const maxAlternatives = 1024

// A Filter picks the files that a [Grep] reads. The zero Filter picks all.
type Filter struct{ include, exclude []string }

// ParseFilter reads globs that commas separate. One without a slash matches a name at any depth,
// and one that starts with ! leaves files out.
func ParseFilter(globs string) (Filter, error) {
	var f Filter
	if err := checkGlob(globs); err != nil {
		return f, err
	}
	for _, glob := range splitOutsideBraces(globs, ',') {
		glob, negated := strings.CutPrefix(strings.TrimSpace(glob), "!")
		if strings.HasSuffix(glob, "/") {
			glob += "**"
		}
		switch glob = strings.TrimPrefix(glob, "./"); {
		case glob == "":
		case negated:
			f.exclude = append(f.exclude, glob, "**/"+glob+"/**")
		default:
			f.include = append(f.include, glob)
		}
	}
	return f, nil
}

// Keeps reports whether the filter picks a file, named from the workspace's root.
func (f Filter) Keeps(file string) bool { return f.keeps("", file) }

// keeps takes a path from the folder that is searched. Models write globs from there and from the
// workspace's root, which prefix leads from, so both count.
func (f Filter) keeps(prefix, file string) bool {
	fits := func(glob string) bool {
		if !strings.Contains(glob, "/") {
			return doublestar.MatchUnvalidated(glob, path.Base(file))
		}
		return doublestar.MatchUnvalidated(glob, file) || (prefix != "" && doublestar.MatchUnvalidated(glob, prefix+file))
	}
	return (f.include == nil || slices.ContainsFunc(f.include, fits)) && !slices.ContainsFunc(f.exclude, fits)
}

func checkGlob(glob string) error {
	if len(glob) > maxPattern {
		return fmt.Errorf("the glob is longer than %d bytes; use a shorter one", maxPattern)
	}
	if !doublestar.ValidatePattern(glob) {
		return fmt.Errorf(`the glob %s has a [ or { without its other half, or ends in \; write \[ or \{ for the character itself`,
			brief(glob))
	}
	// Matching tries every way through the braces. Taking the groups for consecutive overstates these.
	ways, open := 1, []int{}
	for i := 0; i < len(glob); i++ {
		switch b, top := glob[i], len(open)-1; {
		case b == '\\':
			i++
		case b == '{':
			open = append(open, 1)
		case b == ',' && top >= 0:
			open[top]++
		case b == '}' && top >= 0:
			if ways, open = ways*open[top], open[:top]; ways > maxAlternatives {
				return fmt.Errorf("the glob's braces stand for over %d patterns; use * for some of them", maxAlternatives)
			}
		}
	}
	return nil
}

func splitOutsideBraces(glob string, separator byte) (parts []string) {
	start, depth, inBrackets := 0, 0, false
	for i := 0; i < len(glob); i++ {
		switch b := glob[i]; {
		case b == '\\':
			i++
		case inBrackets || b == '[':
			inBrackets = b != ']'
		case b == '{':
			depth++
		case b == '}':
			depth--
		case b == separator && depth == 0:
			parts, start = append(parts, glob[start:i]), i+1
		}
	}
	return append(parts, glob[start:])
}
