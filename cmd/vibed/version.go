package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"vibed/internal/version"
)

// versionCommand hands further words back to root, since `vibed version the API` is a message.
func versionCommand(root *cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "version",
		Short: "Print the release and what it was built from",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return root.RunE(cmd, append([]string{cmd.Name()}, args...))
			}
			_, err := fmt.Println("vibed version", version.Describe())
			return err
		},
	}
	resume := *root.Flags().Lookup("resume")
	resume.Hidden = true
	cmd.Flags().AddFlag(&resume)
	return cmd
}
