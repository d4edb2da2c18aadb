package tools

import (
	"context"
	"maps"
	"slices"
	"strings"

	"vibed/policy"
)

// Follow is called before something such as a formatter works on the files. report then says, for the
// model, what became of those that it knows and of the one at also, which may be empty. A file that the
// model had read as it was counts as read as it now is.
func (s *Seen) Follow(ctx context.Context, files Files, also string) (report func() string) {
	s.mu.Lock()
	known := maps.Clone(s.texts)
	s.mu.Unlock()
	paths := slices.Sorted(maps.Keys(known))
	if also != "" {
		also = resolve(files, also)
		paths = slices.Insert(slices.DeleteFunc(paths, func(path string) bool { return path == also }), 0, also)
	}
	before := map[string]string{}
	for _, path := range paths {
		if text, err := files.Read(ctx, path); err == nil && (path == also || known[path] == textSum(text)) {
			before[path] = text
		}
	}
	return func() string {
		var lines []string
		room := Limit(ctx) / 5
		for _, path := range paths {
			old, followed := before[path]
			// A link that has taken the file's place leads to what nobody has judged.
			if !followed || resolve(files, path) != path {
				continue
			}
			text, err := files.Read(ctx, path)
			if err != nil || textSum(text) == textSum(old) {
				continue
			}
			change := targetAt(files, path).result(revised{old, text, true})
			shown := len(change.Diff) <= room && !policy.Secret(path)
			if shown {
				lines, room = append(lines, strings.TrimSuffix(change.Diff, "\n")), room-len(change.Diff)
			} else {
				lines = append(lines, change.Path+" has changed too much to show here.")
			}
			if known[path] == textSum(old) && (shown || !isUnsaved(ctx, files, path)) {
				s.note(path, text)
			}
		}
		return strings.Join(lines, "\n")
	}
}

// isUnsaved holds where a change may be the user's typing, which the model must not overwrite unseen.
func isUnsaved(ctx context.Context, files Files, path string) bool {
	unsaved, err := files.Unsaved(ctx)
	_, is := unsaved[path]
	return is || err != nil
}
