package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"vibed/internal/version"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the release and what it was built from",
		Args:  takes(cobra.NoArgs),
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Println("vibed version", version.Describe())
			return err
		},
	}
}
