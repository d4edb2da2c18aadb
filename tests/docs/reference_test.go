package docs_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "vibed/internal/vibetest"
)

var update = flag.Bool("update", false, "write docs/commands.md from the program's help")

// A command is what its --help says.
type command struct {
	name, usage, about string
	flags              []option
	children           []*command
}

type option struct{ name, value, about string }

// describe asks the built program about a command and all under it.
func describe(env *Env, path ...string) *command {
	help := env.Want(0, append(slices.Clone(path), "--help")...).Stdout
	about, rest, _ := strings.Cut(help, "\nUsage:\n")
	usage, _, _ := strings.Cut(rest, "\n")
	c := &command{usage: strings.TrimSpace(strings.Replace(usage, " [flags]", "", 1)), about: strings.Join(strings.Fields(about), " ")}
	for section := range strings.SplitSeq(rest, "\n\n") {
		switch title, rows, _ := strings.Cut(section, "\n"); title {
		case "Flags:":
			for _, m := range regexp.MustCompile(`(?m)^ +(?:-\w, )?(--\S+)((?: \S+)*)  +(.*)$`).FindAllStringSubmatch(rows, -1) {
				c.flags = append(c.flags, option{m[1], m[2], m[3]})
			}
		case "Examples:", "Aliases:", "Global Flags:":
		default:
			for _, m := range regexp.MustCompile(`(?m)^  ([a-z-]+) `).FindAllStringSubmatch(rows, -1) {
				if m[1] != "vibed" {
					child := describe(env, append(slices.Clone(path), m[1])...)
					child.name, c.children = m[1], append(c.children, child)
				}
			}
		}
	}
	return c
}

func (c *command) child(name string) *command {
	if i := slices.IndexFunc(c.children, func(child *command) bool { return child.name == name }); i >= 0 {
		return c.children[i]
	}
	return nil
}

func (c *command) has(name string) bool {
	return slices.ContainsFunc(c.flags, func(o option) bool { return o.name == name })
}

func (c *command) rows() string {
	cell := strings.NewReplacer("|", `\|`, "*", `\*`, "<", `\<`).Replace
	rows := fmt.Sprintf("| `%s` | | %s |\n", strings.ReplaceAll(c.usage, "|", `\|`), cell(c.about))
	switch c.name {
	case "help":
		return ""
	case "completion": // the library's own, with a page of help for each shell
		return "| `vibed completion SHELL` | | Prints the completions for bash, zsh, fish or powershell. |\n"
	}
	for _, o := range c.flags {
		if o.name != "--help" {
			rows += fmt.Sprintf("| | `%s%s` | %s |\n", o.name, o.value, cell(o.about))
		}
	}
	for _, child := range c.children {
		rows += child.rows()
	}
	return rows
}

const preface = `# Commands

This page is generated from ` + "`vibed --help`" + `. Apart from ` + "`--resume` and `--version`" + `, the flags of ` + "`vibed`" + ` itself go with every command,
and most are also [settings](settings.md).

| Command | Flag | Does |
|---|---|---|
`

func TestCommands(t *testing.T) {
	t.Parallel()
	root := describe(Start(t, nil))
	if *update {
		Must(t, os.WriteFile(filepath.Join(Source(), "docs/commands.md"), []byte(preface+root.rows()), 0o644))
	}
	if read(t, "docs/commands.md") != preface+root.rows() {
		t.Error("docs/commands.md is stale; run go test ./tests/docs -update")
	}
	checkShownCommands(t, root)
}
