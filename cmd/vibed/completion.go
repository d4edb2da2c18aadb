package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"vibed/internal/backend"
	"vibed/internal/config"
	"vibed/internal/local"
	"vibed/internal/model"
)

// addCompletions says what a shell offers for the values of flags. Every answer comes from the program
// itself, so a Tab reads no settings and reaches no daemon or provider.
func addCompletions(root *cobra.Command) {
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	words := func(all ...string) cobra.CompletionFunc {
		return cobra.FixedCompletions(all, cobra.ShellCompDirectiveNoFileComp)
	}
	files, folders := cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault), cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	for path, flags := range map[string]map[string]cobra.CompletionFunc{
		"":           {"workspace": folders, "model": completeModel, "mode": words(config.Modes()...), "sandbox": words(config.Sandboxes()...)},
		"run":        {"image": files},
		"diff":       {"file": files},
		"undo":       {"file": files},
		"init":       {"vsix": cobra.FixedCompletions([]string{"vsix"}, cobra.ShellCompDirectiveFilterFileExt)},
		"mcp add":    {"cwd": folders, "transport": words("http", "sse")},
		"vm prepare": {"kernel": files, "modules": folders, "busybox": files},
	} {
		cmd, _, _ := root.Find(strings.Fields(path))
		for name, complete := range flags {
			if err := cmd.RegisterFlagCompletionFunc(name, complete); err != nil {
				panic(err) // the table is out of date, which fails every test
			}
		}
	}
}

// completeModel stops at a provider's slash, unless the names behind it are known without asking.
func completeModel(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	var names []string
	directive := cobra.ShellCompDirectiveNoFileComp
	if strings.Contains(typed, "/") {
		names = append(names, local.Prefix+"default")
		for _, agent := range backend.Known() {
			names = append(names, config.AgentPrefix+agent)
		}
	} else {
		directive |= cobra.ShellCompDirectiveNoSpace
		for _, provider := range model.Providers() {
			names = append(names, provider+"/")
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, typed) }), directive
}
