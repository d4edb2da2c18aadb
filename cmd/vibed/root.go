package main

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"vibed/internal/client"
	"vibed/internal/config"
	"vibed/internal/version"
)

// globals are the flags of every command.
type globals struct {
	workspace string
	choices   config.Choices
	check     string
	draft     bool
	budget    config.BudgetFlags
}

func rootCommand() *cobra.Command {
	g := &globals{}
	root := terminalCommand(g)
	root.Version, root.SilenceErrors, root.SilenceUsage = version.Describe(), true, true
	root.SetFlagErrorFunc(wrongFlag)
	flags := root.PersistentFlags()
	flags.StringVar(&g.workspace, "workspace", "", "the project's `folder` (default: the git work tree around this one)")
	flags.StringVar(&g.choices.Model, "model", "", "the model, as `PROVIDER/NAME`")
	flags.StringVar(&g.choices.Mode, "mode", "", "the `mode`: plan, review, ask (default) or auto")
	flags.StringVar(&g.choices.Sandbox, "sandbox", "", "the sandbox's `name`: auto (default), bwrap, landlock, seatbelt, container, vm or host")
	flags.StringVar(&g.check, "check", "", "the `command` that says whether the code works, or none (default: detected)")
	flags.BoolVar(&g.draft, "draft", false, "work in a private copy, which lands only if the check does not fail")
	flags.StringVar(&g.budget.Tokens, "budget-tokens", "", "end a turn once it has used this `number` of tokens")
	flags.StringVar(&g.budget.USD, "budget-usd", "", "end a turn once it has cost this `amount` of US dollars")
	root.AddCommand(runCommand(g), lspCommand(g), demoCommand(g), serveCommand(g), statusCommand(g), openCommand(g),
		stopCommand(g), eventsCommand(g), policyCommand(g), trustCommand(g), vmCommand(), forwardCommand(g), auditCommand(g))
	root.AddCommand(initCommand(g), modelsCommand(g), doctorCommand(g), acpCommand(g), withServerCommands(g, mcpCommand(g)))
	root.AddCommand(sessionsCommand(g), agentBridgeCommand(), versionCommand(root))
	root.AddCommand(generationCommands(g)...)
	addCompletions(root)
	arrangeHelp(root)
	return root
}

func (g *globals) launch() config.Launch {
	return config.Launch{Env: os.Environ(), Flags: g.choices, CheckFlag: g.check, Draft: g.draft, Budget: g.budget}
}

// named returns the workspace that the user named, or "".
func (g *globals) named() string { return cmp.Or(g.workspace, os.Getenv("VIBED_WORKSPACE")) }

// view returns the way to the workspace's daemon for a view of that name.
func (g *globals) view(name string) (o client.Options, err error) {
	o = client.Options{Name: name, Launch: g.launch()}
	if g.named() != "" {
		o.Root, err = config.NamedRoot(g.named())
	} else {
		o.Root, err = config.FindRoot(".", o.Launch.Env)
	}
	if err == nil {
		o.Launch.Dir, _ = config.NamedRoot(".") // without it, the model is only told less
		o.Folders, err = config.FindFolders(o.Root, o.Launch.Env)
	}
	return o, usage(err)
}

// lender is [globals.view] for a view whose variables the panel may borrow.
func (g *globals) lender(name string) (client.Options, error) {
	o, err := g.view(name)
	o.Lends = true
	return o, cmp.Or(err, usage(o.Launch.Check()))
}
