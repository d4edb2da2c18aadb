package client

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"vibed/internal/printable"
)

const (
	maxName         = 64 // what every provider accepts
	maxPrefix       = 32
	maxDescription  = 1024
	maxInstructions = 2000
	maxWarnings     = 10
	catalogFormat   = 1
)

// A catalog is a server's tools, in a form that every provider accepts, ordered by name.
type catalog struct {
	Tools        []tool   `json:"tools"`
	Instructions string   `json:"instructions,omitempty"`
	Warnings     []string `json:"warnings,omitempty"`
}

type tool struct {
	Name        string            `json:"name"`
	Original    string            `json:"original"` // the server's name for it
	Description string            `json:"description"`
	Schema      json.RawMessage   `json:"schema"`
	Renamed     map[string]string `json:"renamed,omitempty"` // the server's names for arguments
}

// newCatalog leaves out, with a warning, only the tools that cannot be mended.
func newCatalog(server, instructions string, described []json.RawMessage) catalog {
	c := catalog{Instructions: printable.Cut(strings.TrimSpace(instructions), maxInstructions)}
	if len(described) > maxTools {
		described, c.Warnings = described[:maxTools], []string{fmt.Sprintf("only its first %d tools are offered", maxTools)}
	}
	taken := map[string]bool{}
	for _, raw := range described {
		t, err := newTool(server, raw)
		if err == nil && taken[t.Name] {
			err = errors.New("another tool has that name")
		}
		if err != nil {
			c.Warnings = append(c.Warnings, fmt.Sprintf("its tool %q is left out: %v", printable.Cut(t.Original, 100), err))
			continue
		}
		c.Tools, taken[t.Name] = append(c.Tools, t), true
	}
	if more := len(c.Warnings) - maxWarnings; more > 0 {
		c.Warnings = append(c.Warnings[:maxWarnings], fmt.Sprintf("%d more tools are left out", more))
	}
	slices.SortFunc(c.Tools, func(a, b tool) int { return strings.Compare(a.Name, b.Name) })
	return c
}

func (c catalog) find(name string) (tool, bool) {
	i, ok := slices.BinarySearchFunc(c.Tools, name, func(t tool, name string) int { return strings.Compare(t.Name, name) })
	if !ok {
		return tool{}, false
	}
	return c.Tools[i], true
}

func newTool(server string, raw json.RawMessage) (t tool, err error) {
	var described struct {
		Name, Title, Description string
		InputSchema              json.RawMessage
		Execution                struct{ TaskSupport string }
	}
	_ = json.Unmarshal(raw, &described) // a field of the wrong type stays empty
	t = tool{Name: toolName(server, described.Name), Original: described.Name}
	t.Description = printable.Cut(cmp.Or(strings.TrimSpace(described.Description), described.Title, described.Name), maxDescription)
	switch {
	case described.Name == "":
		return t, errors.New("it has no name")
	case described.Execution.TaskSupport == "required":
		return t, errors.New("it runs only as an MCP task")
	}
	t.Schema, t.Renamed, err = portableSchema(described.InputSchema)
	return t, err
}

// A keptCatalog lets the first request of a new daemon offer the tools of a server that is still starting.
type keptCatalog struct {
	Format   int    `json:"format"`
	Settings string `json:"settings"` // a digest
	catalog
}

func (a address) catalogPath() string {
	return filepath.Join(a.site.Folders.Workspace, "mcp", digest(a.Name)+".json")
}

func (a address) cached() (catalog, bool) {
	var kept keptCatalog
	data, err := os.ReadFile(a.catalogPath())
	if err != nil || json.Unmarshal(data, &kept) != nil || kept.Format != catalogFormat || kept.Settings != digest(a.MCPServer) {
		return catalog{}, false
	}
	return kept.catalog, true
}

func (a address) cache(c catalog) error {
	dir := filepath.Dir(a.catalogPath())
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, "new") // `vibed mcp list` may write beside the daemon
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(json.NewEncoder(file).Encode(keptCatalog{catalogFormat, digest(a.MCPServer), c}), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), a.catalogPath())
}
