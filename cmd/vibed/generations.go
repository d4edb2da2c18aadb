package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"vibed/internal/api"
	"vibed/internal/client"
	"vibed/internal/printable"
	"vibed/internal/textfile"
)

func generationCommands(g *globals) []*cobra.Command {
	return []*cobra.Command{logCommand(g), diffCommand(g), undoCommand(g), restoreCommand(g), nameCommand(g), gcCommand(g)}
}

// attached runs a command on the daemon, as a view that lends the panel nothing.
func (g *globals) attached(run func(ctx context.Context, c *client.Client, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		view, err := g.view("command line")
		if err != nil {
			return err
		}
		c, err := client.Connect(cmd.Context(), view)
		if err != nil {
			return err
		}
		defer c.Close()
		return run(cmd.Context(), c, args)
	}
}

// generationNumber takes a number or a name, of which the latest bearer is meant. Without either it returns 0.
func generationNumber(ctx context.Context, c *client.Client, args []string) (int, error) {
	if len(args) == 0 {
		return 0, nil
	}
	if args[0] == "" { // an unset variable of a script must not mean the latest
		return 0, usage(errors.New(`"" is neither the number nor the name of a generation`))
	}
	return c.NumberOf(ctx, args[0], "`vibed log`")
}

// selection completes what the flags have selected. A file is named from the present folder, as for git.
func selection(ctx context.Context, c *client.Client, args []string, sel api.Selection) (_ api.Selection, err error) {
	if sel.File != "" {
		dir, base := filepath.Split(sel.File)
		path := filepath.Join(textfile.Resolve(dir), base)
		if name, inside := textfile.Relative(c.Welcome.Workspace, path); inside {
			sel.File = name
		}
	}
	sel.Number, err = generationNumber(ctx, c, args)
	return sel, err
}

func logCommand(g *globals) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "log",
		Short: "List the generations, oldest first",
		Args:  takes(cobra.NoArgs),
		RunE: g.attached(func(ctx context.Context, c *client.Client, _ []string) error {
			list, err := c.Generations(ctx)
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(list)
			case len(list) == 0:
				fmt.Fprintln(os.Stderr, "There are no generations yet.")
			}
			table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
			for _, g := range list {
				title := g.Title
				if g.Name != "" {
					title = "[" + g.Name + "] " + title
				}
				fmt.Fprintf(table, "%d\t%s\t%s\t%s\t%s\t%s%s\n", g.Number, g.Time.Local().Format("Jan _2 15:04"), g.State, g.Verdict,
					count(len(g.Files), "file"), printable.Prose(title), remarks(g))
			}
			return table.Flush()
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON array")
	return cmd
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func remarks(g api.Generation) string {
	var all []string
	remark := func(applies bool, text string) {
		if applies {
			all = append(all, text)
		}
	}
	remark(g.Attempts > 0, count(g.Attempts, "rejected attempt"))
	remark(g.Unlanded, "not landed")
	remark(len(g.Conflicts) > 0, count(len(g.Conflicts), "conflict"))
	remark(len(g.Unsaved) > 0, "unsaved")
	remark(len(g.Lost) > 0, "closed without saving")
	remark(len(g.Uncovered) > 0, count(len(g.Uncovered), "path")+" not covered")
	remark(g.Pruned, "no longer stored")
	if all == nil {
		return ""
	}
	return " (" + strings.Join(all, ", ") + ")"
}

func nameCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:   "name [N] NAME",
		Short: "Give a generation a name, which can stand for its number",
		Long:  "Names generation N, or the latest that changed files. A named one is never dropped. An empty NAME takes the name away.",
		Args:  takes(cobra.RangeArgs(1, 2)),
		RunE: g.attached(func(ctx context.Context, c *client.Client, args []string) (err error) {
			naming := api.Naming{Name: args[len(args)-1]}
			if naming.Number, err = generationNumber(ctx, c, args[:len(args)-1]); err != nil {
				return err
			}
			if naming, err = c.Name(ctx, naming); err != nil {
				return err
			}
			if naming.Name == "" {
				fmt.Printf("Generation %d has no name.\n", naming.Number)
			} else {
				fmt.Printf("Generation %d is named %s.\n", naming.Number, printable.Prose(naming.Name))
			}
			return nil
		}),
	}
}

func gcCommand(g *globals) *cobra.Command {
	var size string
	cmd := &cobra.Command{
		Use:   "gc",
		Short: "Make the store of generations smaller",
		Long: "Compresses the store, and drops the files of the oldest generations as far as it is over its size.\n" +
			"It keeps the latest, the named ones, and those with a conflict, unsaved edits or a draft that did not land.",
		Args: takes(cobra.NoArgs),
		RunE: g.attached(func(ctx context.Context, c *client.Client, _ []string) error {
			var wish api.Collection
			if size != "" {
				bytes, err := humanize.ParseBytes(size)
				if err != nil {
					return usage(fmt.Errorf("--size takes a size such as 500MB, not %q", size))
				}
				wish.Limit = new(int64(min(bytes, 1<<62)))
			}
			done, err := c.Collect(ctx, wish)
			if err != nil {
				return err
			}
			if len(done.Pruned) == 0 && done.After >= done.Before {
				fmt.Printf("There was nothing to drop. The store has %s.\n", humanize.IBytes(uint64(done.After)))
				return nil
			}
			fmt.Printf("The store went from %s to %s, and dropped the files of %s.\n",
				humanize.IBytes(uint64(done.Before)), humanize.IBytes(uint64(done.After)), count(len(done.Pruned), "generation"))
			return nil
		}),
	}
	cmd.Flags().StringVar(&size, "size", "", "the `size` to get under, such as 500MB (default 1.5GiB)")
	return cmd
}
