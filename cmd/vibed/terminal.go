package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"vibed/internal/terminal"
)

func terminalCommand(g *globals) *cobra.Command {
	resume := ""
	cmd := &cobra.Command{
		Use:   "vibed [TEXT]",
		Short: "A coding agent that runs as a language server",
		Long: "A coding agent that runs as a language server.\n\n" +
			"Without a command, vibed shows the workspace's current session and sends TEXT to it.\n" +
			"Without a terminal, each line of standard input is a message.",
		Args: takes(notCommand),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			o := terminal.Options{Text: strings.TrimSpace(strings.Join(args, " ")), Resume: resume, In: os.Stdin, Out: os.Stdout}
			if o.Daemon, err = g.lender("terminal"); err != nil {
				return err
			}
			ctx, interrupts := terminalSignals(cmd.Context())
			o.Interrupts = interrupts
			switch err := terminal.Run(ctx, o); {
			case ctx.Err() != nil:
				return context.Cause(ctx)
			case errors.Is(err, terminal.ErrInterrupted):
				return exit{status: exitInterrupted}
			case errors.Is(err, terminal.ErrUnanswered):
				return exit{status: exitFailed}
			default:
				return err
			}
		},
	}
	cmd.Flags().Var(sessionFlag{&resume}, "resume", "go back to this `session`, by its id or the start of that")
	return cmd
}

// terminalSignals takes over from [untilSignal]. SIGINT is a key like any other, and no second signal
// ends the process before the terminal is restored.
func terminalSignals(parent context.Context) (ctx context.Context, interrupts <-chan os.Signal) {
	endings := []os.Signal{syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) {
		endings = append(endings, syscall.SIGHUP)
	}
	keys, ended := make(chan os.Signal, 1), make(chan os.Signal, 1)
	signal.Reset(append(endings, syscall.SIGINT)...)
	signal.Notify(keys, syscall.SIGINT)
	signal.Notify(ended, endings...)
	ctx, cancel := context.WithCancelCause(parent)
	go func() { cancel(exit{status: 128 + int((<-ended).(syscall.Signal))}) }()
	return ctx, keys
}

// notCommand keeps a mistyped or missing command from reaching the model as a task. After --, all is text.
func notCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 || root.ArgsLenAtDash() == 0 {
		return nil
	}
	word, asText := strings.ToLower(args[0]), fmt.Sprintf("to send it as a message, run `vibed -- %s`", strings.Join(args, " "))
	var names []string
	for _, command := range root.Commands() {
		names = slices.Insert(names, 0, command.Name())
	}
	if len(args) > 1 {
		return nil
	}
	// Too many words are a letter away from a name of two: "go" is no slip for "gc".
	if i := slices.IndexFunc(names, func(name string) bool { return len(name) > 2 && slip(word, name) }); i >= 0 {
		return fmt.Errorf("there is no command %q; did you mean %q? Or, %s", args[0], names[i], asText)
	}
	return nil
}

// slip reports whether typed is name but for one letter too many, too few, wrong or swapped. Cobra's
// own suggestions allow two, which makes "fix" and "hi" typos.
func slip(typed, name string) bool {
	for typed != "" && name != "" && typed[0] == name[0] {
		typed, name = typed[1:], name[1:]
	}
	if typed == "" || name == "" {
		return len(typed)+len(name) <= 1
	}
	swapped := len(typed) > 1 && len(name) > 1 && typed[0] == name[1] && typed[1] == name[0] && typed[2:] == name[2:]
	return swapped || typed[1:] == name || typed == name[1:] || typed[1:] == name[1:]
}
