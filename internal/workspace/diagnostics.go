package workspace

import (
	"context"

	"vibed/internal/event"
	"vibed/internal/textfile"
)

// A Diagnoser is an [Editor] that can tell what its language servers say of a file. Of one that is
// not open it says nothing.
type Diagnoser interface {
	Diagnostics(ctx context.Context, path string) []event.Diagnostic
}

// Diagnostics asks the editor that the file's edits go to.
func (f *Files) Diagnostics(ctx context.Context, path string) []event.Diagnostic {
	path = textfile.Resolve(path)
	var editor Editor
	if all := f.workspace.attached(); len(all) == 1 {
		editor = all[0].Editor // which saves fetching the whole text only to choose
	} else {
		editor, _, _ = f.buffer(ctx, path) // an editor that does not answer has nothing to say
	}
	if d, ok := editor.(Diagnoser); ok {
		return d.Diagnostics(ctx, path)
	}
	return nil
}
