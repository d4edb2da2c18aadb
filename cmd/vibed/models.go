package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"vibed/internal/model"
	"vibed/internal/session"
)

// A listedModel is a row of `vibed models`.
type listedModel struct {
	model.Offer
	Offered bool `json:"offered"` // by the pickers
}

func modelsCommand(g *globals) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "models",
		Short: "List the models that are reachable",
		Args:  takes(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			site, s, err := g.servers() // which needs no workspace
			if err != nil {
				return err
			}
			warn(s.Ignored())
			offers, problems := model.Survey(cmd.Context(), session.ModelSettings(s, site.Env))
			rows := []listedModel{}
			for _, offer := range offers {
				rows = append(rows, listedModel{offer, len(s.Models) == 0 || slices.Contains(s.Models, offer.Name)})
			}
			for _, problem := range problems {
				warn([]string{problem.Error()})
			}
			if asJSON {
				err = printJSON(rows)
			} else if len(rows) > 0 {
				err = printModels(rows)
			}
			if err == nil && len(rows) == 0 {
				return exit{status: exitFailed}
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON array of objects with name, default, offered, window and price")
	return cmd
}

func printModels(rows []listedModel) error {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "MODEL\tWINDOW\t$ PER MILLION IN/OUT\t")
	for _, row := range rows {
		window, price, note := "unknown", "unknown", ""
		if row.Window > 0 {
			window = humanize.Comma(int64(row.Window))
		}
		if row.Price != nil {
			price = fmt.Sprintf("%g/%g", row.Price.Input, row.Price.Output)
		}
		if row.Default {
			note = "default"
		} else if !row.Offered {
			note = "not in the pickers"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", row.Name, window, price, note)
	}
	_ = table.Flush()
	for line := range strings.Lines(text.String()) {
		if _, err := fmt.Fprintln(os.Stdout, strings.TrimRight(line, " \n")); err != nil {
			return err
		}
	}
	return nil
}
