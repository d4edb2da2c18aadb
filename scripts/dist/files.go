package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A file is a part of an installation.
type file struct {
	name string // below the prefix
	mode fs.FileMode
	data []byte
}

const docs = "share/doc/vibed/"

// files returns all that is installed on a target, in a fixed order.
func (t target) files(scratch string) ([]file, error) {
	path, err := t.build(scratch)
	if err != nil {
		return nil, err
	}
	program, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	notices, err := t.run(nil, "scripts/notices")
	if err != nil {
		return nil, err
	}
	all := []file{{"bin/vibed", 0o755, program}, {docs + "NOTICES", 0o644, notices}}
	if all, err = appendManual(all); err != nil {
		return nil, err
	}
	return appendCompletions(all, scratch)
}

func appendManual(all []file) ([]file, error) {
	for pattern := range strings.FieldsSeq("LICENSE README.md CONTRIBUTING.md docs/[^.]*.md docs/[^.]*.png neovim-plugin/doc/vibed.txt") {
		names, _ := filepath.Glob(pattern) // the pattern is valid
		for _, name := range names {
			data, err := os.ReadFile(name)
			if err != nil {
				return nil, err
			}
			all = append(all, file{docs + name, 0o644, data})
		}
	}
	return all, nil
}

// appendCompletions asks this machine's program, since the scripts are the same for every target.
func appendCompletions(all []file, scratch string) ([]file, error) {
	program, err := here.build(scratch)
	if err != nil {
		return nil, err
	}
	for _, c := range []struct{ shell, name string }{
		{"bash", "share/bash-completion/completions/vibed"},
		{"fish", "share/fish/vendor_completions.d/vibed.fish"},
		{"zsh", "share/zsh/site-functions/_vibed"},
	} {
		script, err := here.run(nil, program, "completion", c.shell)
		if err != nil {
			return nil, err
		}
		all = append(all, file{c.name, 0o644, script})
	}
	return all, nil
}
