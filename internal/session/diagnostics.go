package session

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"vibed/agent/tools"
)

// diagnosed adds to an edit's result what the editor's language servers now say of the file.
func (t *turn) diagnosed(tool tools.Tool) tools.Tool {
	return amended(tool, func(action *tools.Action, _ json.RawMessage) error {
		run := action.Run
		action.Run = func(ctx context.Context, stream func(string)) (tools.Result, error) {
			result, err := run(ctx, stream)
			if err == nil && result.Path != "" {
				result.Output += t.problemsIn(ctx, result.Path)
			}
			return result, err
		}
		return nil
	})
}

func (t *turn) problemsIn(ctx context.Context, path string) string {
	const most = 10
	if !filepath.IsAbs(path) {
		path = filepath.Join(t.files.Root(), path)
	}
	var lines []string
	for _, d := range t.files.Diagnostics(ctx, path) {
		if d.Severity != "hint" && d.Severity != "information" && !strings.HasPrefix(d.Source, "vibed") {
			lines = append(lines, "- "+d.String())
		}
	}
	if len(lines) == 0 {
		return ""
	}
	if len(lines) > most {
		lines = append(lines[:most], fmt.Sprintf("- and %d more", len(lines)-most))
	}
	return "\nThe editor now reports in this file:\n" + strings.Join(lines, "\n")
}
