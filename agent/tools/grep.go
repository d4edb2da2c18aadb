package tools

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"

	"vibed/internal/model"
	"vibed/internal/search"
)

// Grep returns the tool that finds lines. It looks for git's settings through env.
func Grep(files Files, env []string) Tool {
	return Tool{
		Tool: model.Tool{
			Name:        "grep",
			Description: "Find lines by RE2 regex; (?i) ignores case. Skips what git ignores.",
			Parameters: json.RawMessage(`{"type":"object","properties":{"pattern":{"type":"string"},` +
				`"path":{"type":"string","description":"File or folder"},` +
				`"glob":{"type":"string","description":"Only these files, like *.go"}},"required":["pattern"]}`),
		},
		Prepare: func(raw json.RawMessage) (Action, error) {
			a := parseArguments(raw)
			source, globs := a.regex(), a.text("glob", "include", "file_pattern", "include_pattern")
			area := a.searchArea(files, env)
			if a.err != nil {
				return Action{}, a.err
			}
			pattern, patternErr := search.Compile(source)
			filter, filterErr := search.ParseFilter(globs)
			if err := errors.Join(patternErr, filterErr); err != nil {
				return Action{}, err
			}
			return area.action("grep "+source, func(ctx context.Context, scope search.Scope) (string, error) {
				return search.Grep{Scope: scope, Pattern: pattern, Filter: filter, Withhold: area.withheld(scope.Root)}.Run(ctx)
			}), nil
		},
	}
}

func (a *arguments) regex() string {
	source := a.required("pattern", "regex", "query")
	if a.flag("literal", "fixed_strings") {
		source = regexp.QuoteMeta(source)
	}
	if a.flag("ignore_case", "case_insensitive", "-i") && source != "" {
		source = "(?i)" + source
	}
	return source
}
