package docs_test

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// The keys at the top of a settings file are compared in internal/config, which has their table.

func agree(t *testing.T, name string, program, manual []string) {
	t.Helper()
	for _, item := range program {
		if !slices.Contains(manual, item) {
			t.Errorf("%s lacks %s", name, item)
		}
	}
	for _, item := range manual {
		if !slices.Contains(program, item) {
			t.Errorf("%s has %s, which the program does not", name, item)
		}
	}
}

func TestEventTypes(t *testing.T) {
	t.Parallel()
	_, table, _ := strings.Cut(read(t, "docs/protocol.md"), "| `type` |")
	table, _, _ = strings.Cut(table, "\n\n")
	firstCells := strings.Join(found(t, `(?m)^\| ([^|]+)`, table), "")
	agree(t, "docs/protocol.md", found(t, `Type += "([a-z._]+)"`, sources(t, productGo("internal/event/"))), found(t, "`([a-z._]+)`", firstCells))
}

func TestRoutes(t *testing.T) {
	t.Parallel()
	code := strings.NewReplacer("{n}", "N", "{id}", "ID").Replace(sources(t, productGo("internal/web/")))
	agree(t, "docs/http.md", found(t, `"((?:GET|POST|PUT|DELETE) /api/[^"]+)"`, code), found(t, "(?m)^\\| `([A-Z]+ /api/[^`]+)`", read(t, "docs/http.md")))
}

func TestVariables(t *testing.T) {
	t.Parallel()
	const pattern = `\b(VIBED_[A-Z_]*[A-Z])\b`
	const betweenOwnProcesses = "VIBED_COMMAND_MARK VIBED_CHECK_URL VIBED_REGISTER_FD"
	manual := ""
	for _, p := range pages(t) {
		manual += p.text
	}
	documented := found(t, pattern, manual)
	for _, folder := range []string{"cmd/", "internal/", "agent/", "lspserver/", "mcp/"} {
		for _, name := range regexp.MustCompile(pattern).FindAllString(sources(t, productGo(folder)), -1) {
			if !slices.Contains(documented, name) && !slices.Contains(strings.Fields(betweenOwnProcesses), name) {
				t.Errorf("no page has %s", name)
			}
		}
	}
	used := found(t, pattern, sources(t, func(name string) bool { return path.Ext(name) == ".go" || strings.HasPrefix(name, "scripts/") }))
	for _, name := range documented {
		if !slices.Contains(used, name) {
			t.Errorf("nothing reads or sets %s", name)
		}
	}
}

func TestKeysInsideTables(t *testing.T) {
	t.Parallel()
	for file, name := range map[string]string{"hooks.go": "customising.md", "agents.go": "backends.md", "mcp_entry.go": "mcp.md"} {
		spans := parse(t, "docs/"+name).spans
		for _, key := range found(t, `"([a-z_]+)": +[a-zA-Z]`, read(t, "internal/config/"+file)) {
			if !slices.ContainsFunc(spans, func(span string) bool { return slices.Contains(strings.Split(span, "."), key) }) {
				t.Errorf("docs/%s lacks the key %s", name, key)
			}
		}
	}
}
