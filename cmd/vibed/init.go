package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"vibed/internal/config"
	"vibed/internal/setup"
	"vibed/internal/textfile"
)

func initCommand(g *globals) *cobra.Command {
	var onlyPrint bool
	var vsix string
	var names []string
	for _, editor := range setup.Editors() {
		names = append(names, editor.Name)
	}
	cmd := &cobra.Command{
		Use:       "init " + strings.Join(names, "|"),
		Short:     "Set an editor up",
		Long:      "Set an editor up, and say what was written. Your own settings stay as they are. Run it again after an update.",
		ValidArgs: names,
		Args: takes(func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || !slices.Contains(names, editorName(args[0])) {
				return fmt.Errorf("name one editor: %s. Zed and JetBrains start `vibed acp`, any other can start `vibed lsp`, "+
					"and `vibed init mcp` is for MCP clients", strings.Join(names, ", "))
			}
			if vsix != "" && editorName(args[0]) != "vscode" {
				return errors.New("--vsix is only for vscode")
			}
			return nil
		}),
		RunE: func(cmd *cobra.Command, args []string) error {
			m := setup.Here(os.Environ())
			m.Package = vsix
			folders, err := config.FindFolders("", m.Env)
			if err != nil {
				return err
			}
			journal := filepath.Join(folders.State, "init-journal")
			if !onlyPrint {
				if err := textfile.Recover(journal); err != nil {
					warn([]string{err.Error()})
				}
			}
			plan, err := setup.Editors()[slices.Index(names, editorName(args[0]))].Plan(cmd.Context(), m)
			if err != nil {
				return err
			}
			if onlyPrint {
				plan.Print(os.Stdout)
				return nil
			}
			return plan.Apply(cmd.Context(), m, journal, os.Stdout)
		},
	}
	cmd.Flags().BoolVar(&onlyPrint, "print", false, "show what would be done, and change nothing")
	cmd.Flags().StringVar(&vsix, "vsix", "", "the VS Code extension's `file` (default: vibed*.vsix beside this program)")
	cmd.AddCommand(initMCPCommand(g))
	return cmd
}

// editorName also takes an editor's full name, and that of its program.
func editorName(typed string) string {
	typed = strings.ToLower(typed)
	return cmp.Or(map[string]string{"neovim": "nvim", "hx": "helix", "code": "vscode", "vs-code": "vscode"}[typed], typed)
}
