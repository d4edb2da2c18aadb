package main

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"vibed/internal/api"
	"vibed/internal/client"
	"vibed/internal/daemon"
	"vibed/internal/printable"
	"vibed/internal/rendezvous"
	"vibed/internal/web"
)

type serveFlags struct {
	web                        web.Options
	noWeb, keepGuest, detached bool
	idle, lapse                time.Duration
}

func serveCommand(g *globals) *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the daemon in the foreground",
		Long:  "Runs the workspace's daemon in the foreground. Other commands start one by themselves.",
		Args:  takes(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			view, err := g.lender("serve")
			if f.detached {
				return serveDetached(cmd, view, f, err)
			} else if err != nil {
				return err
			}
			return serveForeground(cmd, view, f)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.web.Listen, "listen", "", "the panel's `HOST:PORT` (default: 127.0.0.1, on 8765 if that is free)")
	flags.StringArrayVar(&f.web.Hosts, "allow-host", nil, "a further host `name` of the panel, such as a proxy's")
	flags.BoolVar(&f.keepGuest, "keep-guest-link", false, "use the same guest token as the last run with this flag")
	flags.BoolVar(&f.noWeb, "no-web", false, "open no port: no panel and no HTTP routes")
	flags.DurationVar(&f.idle, "idle", 0, "end after this `duration` with no view and no turn (default: never)")
	flags.DurationVar(&f.lapse, "lapse", daemon.DefaultLapse, "the `duration` for which an MCP client's approval may hold up other turns with nobody to answer it")
	flags.BoolVar(&f.detached, "detached", false, "")
	_ = flags.MarkHidden("detached")
	return cmd
}

func (f serveFlags) options(view client.Options) daemon.Options {
	o := daemon.Options{Root: view.Root, Folders: view.Folders, Idle: f.idle, Lapse: f.lapse}
	if f.keepGuest {
		f.web.GuestFile = filepath.Join(view.Folders.Workspace, "guest-token")
	}
	if !f.noWeb {
		o.Web = &f.web
	}
	return o
}

func (f serveFlags) check() error {
	_, port, err := net.SplitHostPort(f.web.Listen)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	switch {
	case f.web.Listen != "" && err != nil:
		return fmt.Errorf("--listen: %q is not HOST:PORT, such as 127.0.0.1:8765", f.web.Listen)
	case f.web.Listen != "" && f.noWeb:
		return errors.New("--listen and --no-web exclude each other")
	case f.idle < 0:
		return errors.New("--idle cannot be negative")
	case f.lapse <= 0:
		return errors.New("--lapse must be more than 0")
	}
	return nil
}

func serveForeground(cmd *cobra.Command, view client.Options, f serveFlags) error {
	if err := f.check(); err != nil {
		return usage(err)
	}
	view.Lends = false
	lock, err := client.Claim(cmd.Context(), view)
	if err != nil {
		return err
	}
	defer lock.Close()
	o := f.options(view)
	o.Launch = &view.Launch
	o.Ready = func(w api.Welcome) {
		printStatus(w)
		if w.Exposed {
			fmt.Fprintln(os.Stderr, "vibed: warning: other machines can reach the panel, over plain HTTP. "+
				"Whoever has a link, or can watch the network, can read the thread and send prompts.")
		}
	}
	return daemon.Serve(cmd.Context(), o)
}

// serveDetached is the daemon as a view starts it, with the descriptors that package client names.
func serveDetached(cmd *cobra.Command, view client.Options, f serveFlags, err error) error {
	syscall.CloseOnExec(client.LockFD)
	syscall.CloseOnExec(client.ReadyFD)
	if lock, err := rendezvous.Place(view.Folders.Workspace).Lock(); err == nil {
		lock.Close()
		return usage(errors.New("--detached is for vibed's own use"))
	}
	ready := os.NewFile(client.ReadyFD, "ready")
	defer ready.Close()
	if err == nil {
		o := f.options(view)
		o.Idle, o.Ready = 10*time.Minute, func(api.Welcome) { ready.Close() }
		err = daemon.Serve(cmd.Context(), o)
	}
	if err != nil {
		fmt.Fprint(ready, err)
	}
	return err
}

func printStatus(w api.Welcome) {
	fmt.Printf("vibed %s serves %s (pid %d)\n", w.Version, printable.Line(w.Workspace), w.Pid)
	if w.URL != "" {
		fmt.Printf("panel  %s\nguest  %s\nwatch  %s\n", w.Link(w.Token), w.Link(w.GuestToken), w.Link(w.WatchToken))
	}
}
