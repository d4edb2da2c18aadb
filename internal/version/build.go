package version

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"time"
)

// scripts/stamp sets these with -X. Without that, `git archive` may have filled in the first two.
var (
	commit    = "$Format:%H$"
	committed = "$Format:%ct$"
	tree      = "exported"
)

// A Source is what a build was made from. The zero value is one of which nothing is known.
type Source struct {
	Commit string
	Time   time.Time // the commit's
	// Tree is "clean", "modified", or "exported" for a copy from `git archive`, whose changes go unseen.
	Tree string
}

// Origin returns this program's source.
func Origin() Source {
	if seconds, err := strconv.ParseInt(committed, 10, 64); err == nil {
		return Source{commit, time.Unix(seconds, 0), tree}
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		return recorded(info.Settings)
	}
	return Source{}
}

// recorded reads what the go command notes of a checkout, unless it ran with -buildvcs=false.
func recorded(settings []debug.BuildSetting) (s Source) {
	for _, setting := range settings {
		switch setting.Key {
		case "vcs.revision":
			s.Commit = setting.Value
		case "vcs.time":
			s.Time, _ = time.Parse(time.RFC3339, setting.Value)
		case "vcs.modified":
			s.Tree = map[string]string{"false": "clean", "true": "modified"}[setting.Value]
		}
	}
	return s
}

func (s Source) String() string {
	if s.Commit == "" {
		return "commit unknown"
	}
	words := []string{fmt.Sprintf("commit %.12s", s.Commit)}
	if !s.Time.IsZero() {
		words = append(words, s.Time.UTC().Format(time.RFC3339))
	}
	if s.Tree != "" {
		words = append(words, s.Tree)
	}
	return strings.Join(words, ", ")
}

// Describe tells the build in one line, whose first word is [Number].
func Describe() string {
	return fmt.Sprintf("%s (%s, %s, %s/%s)", Number, Origin(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
