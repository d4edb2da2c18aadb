package tools

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"vibed/internal/search"
	"vibed/internal/textfile"
	"vibed/policy"
)

// A searchArea is the file or folder that grep or glob looks at.
type searchArea struct {
	target
	env         []string
	withIgnored bool
	judge       atomic.Pointer[policy.Policy] // the last one that judged the call
}

func (a *arguments) searchArea(files Files, env []string) *searchArea {
	name := a.text(slices.Concat(pathNames, []string{"directory", "dir", "folder", "dir_path", "target_directory"})...)
	if strings.ContainsRune(name, 0) {
		a.fail("the argument path holds a NUL character, which no file name can")
	}
	return &searchArea{
		target:      targetAt(files, locate(files, name)),
		env:         env,
		withIgnored: a.flag("include_ignored", "no_ignore"),
	}
}

func (s *searchArea) action(summary string, run func(context.Context, search.Scope) (string, error)) Action {
	if s.name != "." {
		summary += " in " + s.name
	}
	return Action{
		Summary: summary,
		Path:    s.path,
		Judge: func(p policy.Policy) policy.Ruling {
			s.judge.Store(&p)
			return p.Read(s.path)
		},
		Run: func(ctx context.Context, _ func(string)) (Result, error) {
			unsaved, err := s.files.Unsaved(ctx)
			if err != nil {
				return Result{}, err
			}
			output, err := run(ctx, search.Scope{
				Root: textfile.Resolve(onDisk(s.files, s.files.Root())), Path: textfile.Resolve(onDisk(s.files, s.path)),
				Env: s.env, WithIgnored: s.withIgnored, Unsaved: unsaved,
			})
			return Result{Output: output}, err
		},
	}
}

// withheld picks the files that stay closed even where their folder may be read: secrets, and
// vibed's own. Asking the policy about every file would cost more than searching it.
func (s *searchArea) withheld(root string) func(path string) bool {
	p := cmp.Or(s.judge.Load(), new(policy.Policy))
	var private []string
	for _, dir := range p.Private {
		if dir != "" {
			private = append(private, textfile.Resolve(dir)+"/")
		}
	}
	return func(path string) bool {
		name, inside := strings.CutPrefix(path, root+"/")
		isPrivate := func(dir string) bool {
			// A workspace may itself lie in a private folder, as a draft does.
			under := len(path) > len(dir) && strings.EqualFold(path[:len(dir)], dir) && (!inside || len(dir) > len(root))
			return under || strings.EqualFold(path, dir[:len(dir)-1])
		}
		return policy.Secret(name) || (slices.ContainsFunc(private, isPrivate) && p.Read(path).Decision != policy.Allowed)
	}
}
