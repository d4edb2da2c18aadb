package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"vibed/internal/config"
	"vibed/internal/printable"
)

// serverFlags are those of `vibed mcp add`.
type serverFlags struct {
	env, headers             []string
	transport, clientID, dir string
	project                  bool
}

func mcpAddCommand(g *globals) *cobra.Command {
	var f serverFlags
	cmd := &cobra.Command{
		Use:   "add NAME (URL | -- COMMAND [ARGUMENT...])",
		Short: "Add an MCP server to the settings",
		Example: `  vibed mcp add git -- uvx mcp-server-git
  vibed mcp add tracker https://example.com/mcp --header 'Authorization: Bearer ${TRACKER_TOKEN}'`,
		Args: takes(cobra.MinimumNArgs(2)),
		RunE: func(_ *cobra.Command, args []string) error {
			server, err := f.server(args)
			if err != nil {
				return usage(misuse{err})
			}
			return addServer(g, server, f.project)
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVarP(&f.env, "env", "e", nil, "give the command a variable, as `NAME=VALUE`; NAME alone passes on yours")
	flags.StringVar(&f.dir, "cwd", "", "the command's `folder`, from the root of whichever workspace is open")
	flags.StringArrayVarP(&f.headers, "header", "H", nil, "send a header, as `'NAME: VALUE'`")
	flags.StringVar(&f.transport, "transport", "", "the `transport` for a URL: http or sse (default: both are tried)")
	flags.StringVar(&f.clientID, "client-id", "", "the OAuth client's `id`, where vibed cannot register itself")
	flags.BoolVar(&f.project, "project", false, "write to the workspace's vibed.toml, not to your own settings")
	return cmd
}

func (f serverFlags) server(args []string) (config.MCPServer, error) {
	s := config.MCPServer{Name: args[0], Env: map[string]string{}, Headers: map[string]string{}, OAuth: config.MCPOAuth{ClientID: f.clientID}}
	remote := strings.Contains(args[1], "://")
	switch {
	case !utf8.ValidString(strings.Join(slices.Concat(args, f.env, f.headers, []string{f.dir}), " ")):
		return s, errors.New("the settings can hold only UTF-8")
	case strings.TrimSpace(s.Name) == "":
		return s, errors.New("the server's name is empty")
	case remote && (len(args) > 2 || f.env != nil || f.dir != ""):
		return s, errors.New("a server with a URL takes no arguments, --env or --cwd; use --header")
	case remote && !slices.Contains([]string{"", config.MCPStreamable, config.MCPSSE}, f.transport):
		return s, fmt.Errorf("--transport %q is not http or sse", f.transport)
	case remote:
		s.URL, s.Transport = args[1], f.transport
	case f.headers != nil || f.clientID != "" || f.transport != "" && f.transport != "stdio":
		return s, errors.New("--header, --client-id and --transport are for a server with a URL, such as https://example.com/mcp")
	default:
		s.Command, s.Args, s.Dir = args[1], args[2:], f.dir
	}
	for _, entry := range f.env {
		name, value, given := strings.Cut(entry, "=")
		if s.Env[name] = value; !given {
			s.Env[name] = "${" + name + "}"
		}
	}
	for _, entry := range f.headers {
		name, value, ok := strings.Cut(entry, ":")
		if !ok {
			return s, errors.New("--header needs the form 'NAME: VALUE'")
		}
		s.Headers[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	return s, nil
}

func addServer(g *globals, server config.MCPServer, project bool) error {
	view, inWorkspace, err := g.anywhere()
	if err != nil {
		return err
	}
	path := config.UserFile(view.Folders)
	if project && !inWorkspace {
		return usage(errors.New("--project needs a workspace; go to a project's folder, or name one with --workspace"))
	} else if project {
		path = config.ProjectFile(view.Root)
	}
	elsewhere := !project && server.Command != "" && server.Dir == ""
	if elsewhere {
		if err := anchor(&server); err != nil {
			return err
		}
	}
	ask, err := config.AddMCP(path, view.Folders, server)
	if err != nil {
		return usage(err)
	}
	fmt.Printf("Added %q to %s. `vibed mcp list` tries it.\n", server.Name, printable.Line(path))
	if project { // the user has just typed it
		return config.Trust(view.Folders, []config.Ask{ask})
	} else if elsewhere {
		fmt.Println(`It starts outside the workspace; cwd = "." would start it there, where it can pick up a project's code.`)
	}
	return nil
}

// anchor keeps the meaning of the paths that were typed from the present folder.
func anchor(server *config.MCPServer) error {
	here, err := os.Getwd()
	if strings.Contains(server.Command, "/") && !strings.ContainsAny(server.Command[:1], "/~$") {
		server.Command = filepath.Join(here, server.Command)
	}
	for i, arg := range server.Args {
		if first, _, _ := strings.Cut(arg, "/"); first == "." || first == ".." {
			server.Args[i] = filepath.Join(here, arg)
		}
	}
	return err
}

func mcpRemoveCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:   "remove NAME",
		Short: "Take an MCP server out of the workspace's vibed.toml, or else out of your own settings",
		Args:  takes(cobra.ExactArgs(1)),
		RunE: func(_ *cobra.Command, args []string) error {
			view, _, err := g.anywhere()
			if err != nil {
				return err
			}
			for _, path := range []string{config.ProjectFile(view.Root), config.UserFile(view.Folders)} {
				if err := config.RemoveMCP(path, view.Folders, args[0]); err == nil {
					fmt.Printf("Removed %q from %s.\n", args[0], printable.Line(path))
					return nil
				} else if !errors.Is(err, config.ErrNoServer) {
					return usage(err)
				}
			}
			if config.InMCPJSON(view.Root, args[0]) {
				return usage(fmt.Errorf("%q is in .mcp.json, which other programs read too; edit that, "+
					"or set enabled = false for it in vibed.toml", args[0]))
			}
			return usage(noServer(args[0]))
		},
	}
}
