package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"vibed/internal/textfile"
)

// readMCPJSON reads the servers that a workspace lists for any agent. The file is not vibed's own, so
// what is wrong with it is only a warning.
func (s *Settings) readMCPJSON(path string, granted *grants) {
	content, err := textfile.Read(path)
	var servers map[string]any
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return
	case err != nil:
		err = cause(err)
	case len(content.Text) > maxFile:
		err = errors.New("it is larger than the limit of 1 MiB for settings")
	default:
		servers, err = jsonServers(content.Text)
	}
	if err != nil {
		s.Warnings = append(s.Warnings, fmt.Sprintf("%s is ignored: %v", path, err))
	}
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		entry, _ := servers[name].(map[string]any)
		table := fromJSON(entry)
		switch server, _, err := parseServer(name, table); {
		case err != nil:
			s.Warnings = append(s.Warnings, fmt.Sprintf("%s: the server %q is ignored: %v", path, name, err))
		case filepath.Base(server.Command) == "vibed" && slices.Contains(server.Args, "mcp"):
			// It is listed for other agents. A turn would call its own daemon, and wait for itself.
		default:
			server.Where = path
			s.addServer(server, table, granted)
		}
	}
}

func jsonServers(text string) (map[string]any, error) {
	data := strictJSON([]byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)))
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, nil
	}
	var top map[string]any
	err := json.Unmarshal(data, &top)
	if bad, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d: %w", 1+bytes.Count(data[:bad.Offset], []byte("\n")), err)
	}
	for _, name := range slices.Sorted(maps.Keys(top)) {
		if plain := foldKey(name); plain == "mcpservers" || plain == "servers" {
			servers, ok := top[name].(map[string]any)
			if ok || top[name] == nil {
				return servers, nil
			}
			err = errors.ErrUnsupported
		}
	}
	if err != nil {
		return nil, errors.New(`it does not have the form {"mcpServers": {"NAME": {...}}}`)
	}
	delete(top, "$schema")
	return top, nil // a plugin's file lists its servers at the top
}

func foldKey(name string) string {
	return strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(name))
}

// fromJSON turns an entry into a table of the settings, and leaves out what only other programs know.
func fromJSON(entry map[string]any) map[string]any {
	table := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(entry)) {
		value := wholeNumbers(entry[name])
		if value == nil {
			continue
		}
		switch key := foldKey(name); key {
		case "command", "args", "env", "cwd", "url", "headers", "enabled", "scopes":
			table[key] = value
		case "serverurl", "httpurl":
			table["url"] = value
		case "type", "transport":
			if kind := strings.TrimSpace(foldKey(fmt.Sprint(value))); kind != "" {
				table["transport"] = strings.TrimPrefix(kind, "streamable")
			}
		case "disabled":
			table["enabled"] = !strings.EqualFold(fmt.Sprint(value), "true")
		case "timeout":
			if n, _ := strconv.ParseInt(fmt.Sprint(value), 10, 64); n >= 1000 { // some programs count milliseconds, and others seconds
				table[key] = n / 1000
			} else if n > 0 {
				table[key] = n
			}
		case "oauth":
			if inner, ok := entry[name].(map[string]any); ok {
				table[key] = fromJSON(inner)
			}
		case "clientid", "clientsecret":
			table["client_"+key[len("client"):]] = value
		case "callbackport":
			table["callback_port"] = value
		}
	}
	if scopes, ok := table["scopes"].(string); ok {
		table["scopes"] = anyList(strings.Fields(scopes))
	}
	return table
}

func anyList(texts []string) []any {
	list := make([]any, len(texts))
	for i, text := range texts {
		list[i] = text
	}
	return list
}

// wholeNumbers gives numbers the type that they have in TOML.
func wholeNumbers(value any) any {
	switch v := value.(type) {
	case float64:
		if v == float64(int64(v)) {
			return int64(v)
		}
	case []any:
		for i := range v {
			v[i] = wholeNumbers(v[i])
		}
	case map[string]any:
		for name := range v {
			v[name] = wholeNumbers(v[name])
		}
	}
	return value
}

// strictJSON blanks out comments and trailing commas, so that all else keeps its line.
func strictJSON(data []byte) []byte {
	comma := -1
	blankUntil := func(i int, end string) int {
		length := len(data) - i
		if at := bytes.Index(data[i+2:], []byte(end)); at >= 0 {
			length = at + 2 + len(end)
		}
		for j := i; j < i+length; j++ {
			if data[j] != '\n' {
				data[j] = ' '
			}
		}
		return i + length - 1
	}
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == ' ' || c == '\t' || c == '\n':
		case bytes.HasPrefix(data[i:], []byte("//")):
			i = blankUntil(i, "\n")
		case bytes.HasPrefix(data[i:], []byte("/*")):
			i = blankUntil(i, "*/")
		case c == ',':
			comma = i
		case (c == '}' || c == ']') && comma >= 0:
			data[comma], comma = ' ', -1
		case c == '"':
			for i, comma = i+1, -1; i < len(data) && data[i] != '"'; i++ {
				if data[i] == '\\' {
					i++
				}
			}
		default:
			comma = -1
		}
	}
	return data
}

// InMCPJSON reports whether the workspace's .mcp.json lists a server, trusted or not.
func InMCPJSON(root, name string) bool {
	content, _ := textfile.Read(new(Settings).locate(root, ".mcp.json"))
	servers, _ := jsonServers(content.Text)
	return servers[name] != nil
}
