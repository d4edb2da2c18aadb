package backend

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/aymanbagabas/go-udiff"
	"github.com/coder/acp-go-sdk"

	"vibed/internal/api"
	"vibed/internal/event"
	"vibed/internal/printable"
	"vibed/internal/textfile"
	"vibed/policy"
)

// A call is what an agent has said so far about one use of its own tools.
type call struct {
	acp.ToolCall
	id string // in the log, once it is there
	site
}

// A site translates the paths that an agent sees to the workspace's.
type site struct {
	root    string
	outward func(string) string
}

// The tools, as the events name them. Calls that have no equal among vibed's own get names that none has,
// so that a model that reads the history does not take their arguments for those of its tools.
const (
	checkTool = "check"
	bashTool  = "bash"
	editTool  = "agent_edit"
	readTool  = "agent_read"
	otherTool = "agent_tool"
)

const (
	maxArguments = 16 << 10
	maxDiffed    = 256 << 10
)

func patch[T any](field *T, p acp.Patch[T]) {
	if value, ok := p.Value(); ok {
		*field = value
	}
}

func (c *call) merge(u acp.ToolCallUpdate) {
	patch(&c.Title, u.Title)
	patch(&c.Kind, u.Kind)
	patch(&c.Status, u.Status)
	patch(&c.Locations, u.Locations)
	patch(&c.RawInput, u.RawInput)
	patch(&c.RawOutput, u.RawOutput)
	c.Name = cmp.Or(u.Name.Ptr(), c.Name)
	// The result often replaces the diff that the request showed.
	isDiff := func(part acp.ToolCallContent) bool { return part.Diff != nil }
	if content, ok := u.Content.Value(); ok && slices.ContainsFunc(content, isDiff) {
		c.Content = content
	} else if ok {
		c.Content = append(slices.DeleteFunc(c.Content, func(part acp.ToolCallContent) bool { return !isDiff(part) }), content...)
	}
}

func (c *call) input() (fields map[string]any) {
	_ = json.Unmarshal(c.RawInput, &fields) // what is no object has no fields
	return fields
}

func (c *call) field(names ...string) string {
	fields := c.input()
	for _, name := range names {
		if text, _ := fields[name].(string); text != "" {
			return c.outward(text)
		}
	}
	return ""
}

// command is the shell script that the call would run, or "".
func (c *call) command() string {
	if c.Kind != acp.ToolKindExecute {
		return ""
	}
	script := c.field("command", "cmd")
	if words, ok := c.input()["command"].([]any); ok {
		for _, word := range words {
			script = strings.TrimSpace(script + " " + quote(c.outward(fmt.Sprint(word))))
		}
	}
	if dir := c.field("cwd", "workdir", "dir_path", "directory"); script != "" && c.name(dir) != "." {
		return "cd " + quote(dir) + " && " + script
	}
	return script
}

func quote(word string) string {
	if word != "" && strings.Trim(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./") == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// name is a path as the user would give it.
func (s site) name(path string) string {
	name, _ := textfile.Relative(s.root, filepath.Clean(s.outward(path)))
	return name
}

func (c *call) paths() (paths []string) {
	add := func(path string) {
		if name := c.name(path); path != "" && !slices.Contains(paths, name) {
			paths = append(paths, name)
		}
	}
	for _, part := range c.Content {
		if part.Diff != nil {
			add(part.Diff.Path)
		}
	}
	for _, location := range c.Locations {
		add(location.Path)
	}
	add(c.field("file_path", "filePath", "filepath", "path"))
	return paths
}

// checkNames are those that agents make of the server's and the tool's.
var checkNames = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?i:(?:mcp[_.]+)?vibed[_./: ]+check|check \(vibed MCP Server\))$`)
})

func (c *call) isCheck() bool {
	named := func(name string) bool {
		// Some agents give a command only as the title, and "vibed/check" could be a script of the project's.
		return checkNames().MatchString(name) && (c.Kind != acp.ToolKindExecute || !strings.ContainsAny(name, "/ "))
	}
	return c.command() == "" && len(c.paths()) == 0 && (named(c.Title) || c.Name != nil && named(*c.Name))
}

func (c *call) tool() string {
	switch {
	case c.command() != "":
		return bashTool
	case c.Kind == acp.ToolKindEdit || c.Kind == acp.ToolKindDelete || c.Kind == acp.ToolKindMove:
		return editTool
	case c.isCheck():
		return checkTool
	case c.Kind == acp.ToolKindRead || c.Kind == acp.ToolKindSearch:
		return readTool
	}
	return otherTool
}

// summary rests on what is judged, where that is known, and not on the agent's title for it.
func (c *call) summary() string {
	title := printable.Cut(c.outward(cmp.Or(c.Title, string(c.Kind), "a tool")), 2000)
	switch tool, paths := c.tool(), c.paths(); {
	case tool == bashTool:
		return c.command()
	case tool == checkTool:
		return checkTool
	case tool != otherTool && len(paths) > 0 && c.Kind != acp.ToolKindSearch:
		return string(c.Kind) + " " + api.Few(paths)
	case len(c.input()) > 0:
		return title + " " + printable.Cut(c.outward(encode(c.input())), 2000)
	}
	return title
}

func (c *call) called() event.Event {
	arguments := object{}
	switch tool, paths := c.tool(), c.paths(); tool {
	case checkTool:
	case bashTool:
		arguments["command"] = c.command()
	default:
		arguments["title"] = printable.Cut(c.outward(c.Title), 2000)
		if len(paths) > 0 { // a secrets file among them marks the call's events
			arguments["path"] = paths[max(slices.IndexFunc(paths, policy.Secret), 0)]
		}
		if len(c.RawInput) <= maxArguments && len(c.input()) > 0 {
			arguments["input"] = c.input()
		}
	}
	return event.Event{Type: event.ToolCalled, Call: c.id, Tool: c.tool(), Summary: c.summary(), Arguments: json.RawMessage(encode(arguments))}
}

func (c *call) finished() event.Event {
	e := event.Event{Type: event.ToolFinished, Call: c.id, Tool: c.tool(), Error: c.Status != acp.ToolCallStatusCompleted}
	var texts []string
	for _, part := range c.Content {
		if part.Content != nil && part.Content.Content.Text != nil {
			texts = append(texts, part.Content.Content.Text.Text)
		}
	}
	if e.Output = strings.Join(texts, "\n"); e.Output == "" && string(c.RawOutput) != "null" && json.Unmarshal(c.RawOutput, &e.Output) != nil {
		e.Output = string(c.RawOutput)
	}
	if paths := c.paths(); e.Tool == editTool && !e.Error && len(paths) > 0 {
		e.Path, e.Diff = paths[0], c.diff()
	}
	e.Output = c.outward(e.Output)
	return e
}

func (c *call) diff() (diff string) {
	for _, part := range c.Content {
		if d := part.Diff; d != nil && len(diff) < maxDiffed {
			diff += unified(c.name(d.Path), *cmp.Or(d.OldText, new("")), d.NewText)
		}
	}
	return diff
}

func unified(name, old, text string) string {
	name = printable.Line(name)
	if len(old)+len(text) > 2*maxDiffed {
		return fmt.Sprintf("--- a/%s\n+++ b/%[1]s\n\\ this file is too large for its diff to be shown\n", name)
	}
	return udiff.Unified("a/"+name, "b/"+name, old, text)
}
