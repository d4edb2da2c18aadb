package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"vibed/internal/spelling"
)

// A misuse is a command line that makes no sense.
type misuse struct{ error }

// takes makes wrong arguments a usage error.
func takes(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		err := check(cmd, args)
		if err == nil {
			return nil
		}
		// Cobra's own refusals have no type, and count "arg(s)" without saying which.
		if text := err.Error(); strings.HasPrefix(text, "unknown command") || strings.Contains(text, " arg(s)") {
			err = wrongArguments(cmd, args)
		}
		return usage(misuse{err})
	}
}

func wrongArguments(cmd *cobra.Command, args []string) error {
	if cmd.HasAvailableSubCommands() && len(args) > 0 {
		return noCommand(cmd, args[0])
	}
	_, wanted, _ := strings.Cut(cmd.Use, " ")
	switch {
	case wanted == "":
		return fmt.Errorf("`%s` takes no argument, and got %q", cmd.CommandPath(), args[0])
	case len(args) == 0:
		return fmt.Errorf("`%s` needs %s", cmd.CommandPath(), wanted)
	case wanted == "COMMAND":
		return fmt.Errorf("`%s` takes COMMAND as one argument, so put it in quotes", cmd.CommandPath())
	}
	return fmt.Errorf("`%s` takes %s, and got %s", cmd.CommandPath(), wanted, count(len(args), "argument"))
}

func noCommand(parent *cobra.Command, word string) error {
	names, path := commandNames(parent), parent.CommandPath()
	if meant := spelling.Meant(word, names); meant != "" {
		return fmt.Errorf("`%s` has no command %q; did you mean %q?", path, word, meant)
	} else if parent.Name() == "sessions" {
		return fmt.Errorf("`%s` has no command %q; alone it lists them, and it has %s", path, word, strings.Join(names, ", "))
	} else if parent.HasParent() && names != nil {
		return fmt.Errorf("`%s` has no command %q; it has %s", path, word, strings.Join(names, ", "))
	}
	return fmt.Errorf("`%s` has no command %q", path, word)
}

func commandNames(parent *cobra.Command) (names []string) {
	for _, command := range parent.Commands() {
		if !command.Hidden {
			names = append(names, command.Name())
		}
	}
	return names
}

// wrongFlag adds the flag that was meant, or the way to keep a word with a dash from being one.
func wrongFlag(cmd *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return usage(misuse{err})
	}
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	typed := unknown.GetSpecifiedName()
	if letters := unknown.GetSpecifiedShortnames(); letters != "" {
		typed, err = letters, fmt.Errorf("unknown flag: -%s", letters)
	}
	switch meant := spelling.Meant(typed, names); {
	case meant != "":
		err = fmt.Errorf("%w; did you mean --%s?", err, meant)
	case !cmd.HasParent() && slices.Contains([]string{"p", "print", "prompt", "json"}, typed):
		err = fmt.Errorf("%w; for one turn in a script there is `vibed run TEXT`", err)
	case strings.HasSuffix(cmd.Use, " COMMAND"):
		err = fmt.Errorf("%w; put the whole command in quotes", err)
	}
	return usage(misuse{err})
}

// notCommand keeps a mistyped or missing command from reaching the model as a task. After --, all is text.
// Only a person is told more than that a single word is a slip: to a script, `vibed resume` is a message.
func notCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 || root.ArgsLenAtDash() == 0 {
		return nil
	}
	hint, person := "", term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd()))
	if len(args) > 1 && !person {
		return nil
	} else if len(args) == 1 && person {
		hint = instead(strings.ToLower(args[0]))
	}
	names := commandNames(root)
	for _, command := range root.Commands() {
		if command.Name() == spelling.Meant(args[0], names) && suits(command, args[1:]) {
			hint = fmt.Sprintf("did you mean %q?", command.Name())
		}
	}
	if hint == "" {
		return nil
	}
	return fmt.Errorf("there is no command %q; %s Or, to send it as a message, run `vibed -- %s`", args[0], hint, strings.Join(args, " "))
}

// instead answers the commands that people know from other programs.
func instead(word string) string {
	switch word {
	case "config", "settings":
		return "settings are in ~/.config/vibed/config.toml and the project's vibed.toml, and `vibed doctor` tests them."
	case "login", "auth":
		return "a key comes from a variable such as MISTRAL_API_KEY, and `vibed doctor` tests it."
	case "resume":
		return "`vibed` goes on in the current session, and `vibed --resume SESSION` in another."
	}
	return ""
}

// suits reports whether the words after a near miss read as that command's arguments rather than as a
// sentence: a subcommand, an editor, one number, or one quoted text.
func suits(command *cobra.Command, rest []string) bool {
	if len(rest) == 0 || slices.Contains(commandNames(command), rest[0]) || slices.Contains(command.ValidArgs, rest[0]) {
		return true
	}
	return len(rest) == 1 && (strings.Trim(rest[0], "0123456789") == "" || strings.Contains(rest[0], " "))
}
