package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"vibed/internal/textfile"
)

// ErrNoServer says that a settings file has no server of that name.
var ErrNoServer = errors.New("there is no such server")

// AddMCP appends a server to the settings file at path, and returns what a workspace's file would ask for with it.
func AddMCP(path string, folders Folders, server MCPServer) (Ask, error) {
	if err := server.check(); err != nil {
		return Ask{}, fmt.Errorf("the server %q: %w", server.Name, err)
	}
	ask := Ask{Where: path}
	err := editServer(path, folders, server.Name, func(text string, exists bool) (string, error) {
		if exists {
			return "", fmt.Errorf("%s has a server %q already; `vibed mcp remove` takes it out", path, server.Name)
		}
		entry := serverText(server)
		_, table, err := splitServer(entry, server.Name)
		ask.What = serverAsk(server.Name, table)
		return appendLines(text, entry), err
	})
	return ask, err
}

// RemoveMCP takes a server out of the settings file at path. The comments around it stay.
func RemoveMCP(path string, folders Folders, name string) error {
	return editServer(path, folders, name, func(text string, exists bool) (string, error) {
		if !exists {
			return "", ErrNoServer
		}
		return withoutServer(text, name), nil
	})
}

// editServer writes nothing unless the edit adds or removes that server and leaves every other value as it was.
func editServer(path string, folders Folders, name string, edit func(text string, exists bool) (string, error)) error {
	if err := os.MkdirAll(folders.State, 0o700); err != nil {
		return err
	}
	lock, err := os.Open(folders.State)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return fmt.Errorf("lock %s: %w", folders.State, err)
	}
	content, err := textfile.Read(path)
	isNew := errors.Is(err, fs.ErrNotExist)
	if err != nil && !isNew {
		return err
	}
	others, before, err := splitServer(content.Text, name)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	text, err := edit(content.Text, before != nil)
	if err != nil {
		return err
	}
	if left, after, err := splitServer(text, name); err != nil || left != others || (after == nil) == (before == nil) {
		return fmt.Errorf("%s is left as it is, since its table mcp is written in a way that cannot be changed safely; edit it by hand", path)
	}
	data, err := content.Encode(text)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if isNew && filepath.Dir(path) == folders.Config { // it may come to hold a token
		return errors.Join(os.MkdirAll(folders.Config, 0o700), os.WriteFile(path, data, 0o600))
	}
	return textfile.Write(path, data, folders.Journal())
}

// splitServer returns a server's table, or nil, and all other values as a text to compare.
func splitServer(text, name string) (others string, table map[string]any, err error) {
	all := map[string]any{}
	if err := toml.Unmarshal([]byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)), &all); err != nil {
		return "", nil, errors.New(strings.TrimPrefix(err.Error(), "toml: "))
	}
	for written := range all {
		if written != "mcp" && strings.EqualFold(written, "mcp") {
			return "", nil, fmt.Errorf("write its table %s as mcp, so that it can be changed safely", written)
		}
	}
	if servers, ok := all["mcp"].(map[string]any); ok {
		table, _ = servers[name].(map[string]any)
		if delete(servers, name); len(servers) == 0 {
			delete(all, "mcp")
		}
	}
	return fmt.Sprintf("%#v", all), table, nil
}

func appendLines(text, lines string) string {
	newline := "\n"
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	for text != "" && !strings.HasSuffix(text, newline+newline) {
		text += newline
	}
	return text + strings.ReplaceAll(lines, "\n", newline)
}

func serverText(m MCPServer) string {
	text := "[mcp." + tomlKey(m.Name) + "]\n"
	set := func(key, value string, isSet bool) {
		if isSet {
			text += key + " = " + value + "\n"
		}
	}
	list := func(items []string) string {
		quoted := make([]string, len(items))
		for i, item := range items {
			quoted[i] = tomlString(item)
		}
		return "[" + strings.Join(quoted, ", ") + "]"
	}
	table := func(values map[string]string) string {
		var pairs []string
		for _, name := range slices.Sorted(maps.Keys(values)) {
			pairs = append(pairs, tomlKey(name)+" = "+tomlString(values[name]))
		}
		return "{ " + strings.Join(pairs, ", ") + " }"
	}
	set("command", tomlString(m.Command), m.Command != "")
	set("args", list(m.Args), len(m.Args) > 0)
	set("cwd", tomlString(m.Dir), m.Dir != "")
	set("env", table(m.Env), len(m.Env) > 0)
	set("url", tomlString(m.URL), m.URL != "")
	set("transport", tomlString(m.Transport), m.Transport != "")
	set("headers", table(m.Headers), len(m.Headers) > 0)
	set("oauth.client_id", tomlString(m.OAuth.ClientID), m.OAuth.ClientID != "")
	return text
}

// tomlString relies on the escapes of JSON being those of TOML, but for one.
func tomlString(text string) string { return strings.ReplaceAll(show(text), "\x7f", `\u007f`) }

func tomlKey(name string) string {
	if name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") == "" {
		return name
	}
	return tomlString(name)
}

// withoutServer cuts the headers and keys under mcp.NAME from a valid document, and the lines that this leaves empty.
func withoutServer(text, name string) string {
	var out strings.Builder
	var parser unstable.Parser
	var table []string
	kept := 0
	for parser.Reset([]byte(text)); parser.NextExpression(); {
		node := parser.Expression()
		path, start, end := []string(nil), -1, 0
		for parts := node.Key(); parts.Next(); {
			raw := parts.Node().Raw
			if path, end = append(path, string(parts.Node().Data)), int(raw.Offset+raw.Length); start < 0 {
				start = int(raw.Offset)
			}
		}
		if node.Kind == unstable.KeyValue {
			path, end = slices.Concat(table, path), int(node.Raw.Offset+node.Raw.Length)
		} else {
			table, end = path, len(text)-len(strings.TrimLeft(text[end:], " \t]"))
		}
		if len(path) < 2 || path[0] != "mcp" || path[1] != name {
			continue
		}
		out.WriteString(text[kept : strings.LastIndexByte(text[:start], '\n')+1])
		rest := strings.TrimLeft(text[end:], " \t")
		kept = len(text) - len(strings.TrimPrefix(strings.TrimPrefix(rest, "\r"), "\n"))
	}
	rest := out.String() + text[kept:]
	if kept == len(text) { // the blank line before the last table goes with it
		for _, newline := range []string{"\n", "\r\n"} {
			if strings.HasSuffix(rest, newline+newline) {
				return strings.TrimSuffix(rest, newline)
			}
		}
	}
	return rest
}
