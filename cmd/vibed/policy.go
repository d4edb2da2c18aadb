package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"vibed/internal/client"
	"vibed/internal/config"
	"vibed/internal/printable"
	"vibed/internal/survey"
)

func policyCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "policy",
		Short: "Explain and manage the rules for commands",
		Args:  takes(cobra.NoArgs),
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(policyCheckCommand(g), policyListCommand(g), policyForgetCommand(g))
	return cmd
}

// settings are those that a turn in a new session would get from this command line.
func (g *globals) settings() (client.Options, config.Settings, error) {
	view, err := g.view("")
	if err != nil {
		return view, config.Settings{}, err
	}
	s, err := config.Load(view.Root, view.Folders, view.Launch, config.Chosen{})
	warn(s.Warnings)
	return view, s, usage(err)
}

func policyCheckCommand(g *globals) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "check COMMAND",
		Short: "Say what would become of a shell command, without running it",
		Args:  takes(cobra.ExactArgs(1)),
		RunE: func(_ *cobra.Command, args []string) error {
			view, s, err := g.settings()
			if err != nil {
				return err
			}
			judge := s.Policy(view.Root, view.Folders, view.Launch.Env)
			judge.Disk = survey.New(view.Root, view.Launch.Env)
			ruling := judge.Command(args[0])
			warn(s.Ignored())
			if asJSON {
				return printJSON(map[string]string{"decision": ruling.Decision.String(), "reason": ruling.Reason, "rule": ruling.Rule})
			}
			fmt.Printf("%s: %s\n", ruling.Decision, printable.Line(ruling.Reason))
			if ruling.Rule != "" {
				fmt.Printf("An approval would offer to remember the rule: %s\n", printable.Line(ruling.Rule))
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print decision, reason and rule as one JSON object")
	return cmd
}

func policyListCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the mode and the rules that apply, and where each comes from",
		Args:  takes(cobra.NoArgs),
		RunE: func(*cobra.Command, []string) error {
			_, s, err := g.settings()
			if err != nil {
				return err
			}
			fmt.Println("mode", s.Mode)
			for _, rule := range s.Origins {
				fmt.Printf("%-5s  %s  (%s)\n", rule.List, printable.Line(rule.Rule), printable.Line(rule.Where))
			}
			warn(s.Ignored())
			return nil
		},
	}
}

func policyForgetCommand(g *globals) *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "forget RULE",
		Short: "Forget a rule that an approval remembered",
		RunE: func(_ *cobra.Command, args []string) error {
			if all == (len(args) > 0) {
				return usage(misuse{errors.New("give either a rule, in quotes, or --all")})
			}
			view, err := g.view("")
			if err != nil {
				return err
			}
			rules, err := config.Remembered(view.Folders)
			if err != nil {
				return err
			}
			if rule := strings.Join(args, " "); !all {
				if !slices.Contains(rules, rule) {
					return fmt.Errorf("%q is not a remembered rule; `vibed policy list` shows where each rule comes from", rule)
				}
				rules = []string{rule}
			}
			if err := config.Forget(view.Folders, rules...); err != nil {
				return err
			}
			if len(rules) == 0 {
				fmt.Println("No approval has remembered a rule.")
			}
			for _, rule := range rules {
				fmt.Println("Forgot", printable.Line(rule))
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "forget every remembered rule of this workspace")
	return cmd
}
