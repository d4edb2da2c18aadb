package main

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"vibed/internal/api"
	"vibed/internal/client"
	"vibed/internal/config"
	"vibed/internal/gateway"
	"vibed/internal/printable"
)

func forwardCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:   "forward PORT [HOST_PORT]",
		Short: "Reach a server that runs in the sandbox",
		Long:  "Makes a port of the sandbox reachable on 127.0.0.1, until the daemon ends.",
		Args:  takes(cobra.RangeArgs(1, 2)),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			var ports api.Ports
			if ports.Inside, err = config.Port(args[0]); err == nil {
				ports.Outside, err = config.Port(args[len(args)-1])
			}
			if err != nil {
				return usage(err)
			}
			view, err := g.view("forward")
			if err != nil {
				return err
			}
			c, err := client.Attach(cmd.Context(), view)
			if err != nil {
				return err
			}
			defer c.Close()
			if ports, err = c.Expose(cmd.Context(), ports); err == nil {
				fmt.Printf("http://127.0.0.1:%d\n", ports.Outside)
			}
			return err
		},
	}
}

func auditCommand(g *globals) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "Show what the gateway let through and what it refused",
		Args:  takes(cobra.NoArgs),
		RunE: func(*cobra.Command, []string) error {
			view, err := g.view("")
			if err != nil {
				return err
			}
			var printErr error
			empty := true
			err = gateway.ReadAudit(view.Folders.Audit(), func(e gateway.Entry) bool {
				if empty = false; asJSON {
					printErr = printJSON(e)
				} else {
					_, printErr = fmt.Println(printable.Line(auditLine(e)))
				}
				return printErr == nil
			})
			if empty && err == nil && !asJSON {
				warn([]string{"Nothing has asked the gateway for the network yet."})
			}
			return errors.Join(err, printErr)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a line")
	return cmd
}

func auditLine(e gateway.Entry) string {
	decision := "refused"
	if e.Allowed {
		decision = "allowed"
	}
	line := fmt.Sprintf("%s  turn %d  %s  %s %s%s", e.Time.Local().Format(time.DateTime), e.Turn, decision, cmp.Or(e.Method, e.Kind), e.Host, e.Path)
	if grounds := cmp.Or(e.Reason, e.Rule, e.By); grounds != "" {
		line += "  (" + grounds + ")"
	}
	return line
}
