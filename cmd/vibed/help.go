package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

const examples = `  vibed demo                    see it work, with or without a model
  vibed doctor                  find out what is missing
  vibed "fix the failing test"  start in a project's folder
  vibed init nvim               use it from your editor`

// arrangeHelp sorts the commands by what a person wants to do. One that is not named here is listed last.
func arrangeHelp(root *cobra.Command) {
	for _, group := range []struct{ title, names string }{
		{"Start:", "demo doctor init models"},
		{"Work:", "open run sessions"},
		{"Review and go back:", "diff gc log name restore undo"},
		{"Policy and sandbox:", "audit forward policy trust vm"},
		{"Other programs:", "acp events lsp mcp"},
		{"The daemon:", "serve status stop"},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, command := range root.Commands() {
			if slices.Contains(strings.Fields(group.names), command.Name()) {
				command.GroupID = group.title
			}
		}
	}
	root.Example = examples
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"}) // it has just been added
	help.PostRun = func(_ *cobra.Command, args []string) {
		if found, rest, _ := root.Find(args); len(rest) > 0 && found.HasAvailableSubCommands() && len(found.ValidArgs) == 0 {
			warn([]string{noCommand(found, rest[0]).Error()})
		}
	}
}
