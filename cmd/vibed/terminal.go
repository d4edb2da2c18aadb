package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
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
