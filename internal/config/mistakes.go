package config

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"vibed/internal/spelling"
	"vibed/internal/textfile"
)

// locate finds a settings file in any letter case, and warns of files that were meant to be it.
func (s *Settings) locate(dir, name string, misnomers ...string) string {
	path, others := textfile.Find(filepath.Join(dir, name))
	misnomers = append(misnomers, name, name+".txt")
	for _, other := range others {
		if slices.Contains(misnomers, strings.ToLower(other)) {
			s.Warnings = append(s.Warnings, fmt.Sprintf("%s is not read; the settings belong in %s", filepath.Join(dir, other), filepath.Base(path)))
		}
	}
	return path
}

// suggest helps with a key that is misspelt, slipped under the wrong table, or belongs to another program.
func (f file) suggest(name string) string {
	known := map[string]string{"mcp": "mcp", "mcp_servers": "mcp"} // by its last part
	for _, key := range slices.Sorted(maps.Keys(f.keys)) {
		if table, last, nested := strings.Cut(key, "."); nested {
			known[table], known[last] = table, key
		} else {
			known[key] = key
		}
	}
	table, last, nested := strings.Cut(name, ".")
	if !nested {
		last = name
	}
	meant := spelling.Meant(last, slices.Sorted(maps.Keys(known)))
	_, beside := f.keys[table+"."+meant]
	switch {
	case strings.HasSuffix(foldKey(last), "apikey"):
		return "; a key comes from VIBED_API_KEY, the provider's own variable, or api_key_command"
	case meant == "":
		return ""
	case nested && beside:
		return "; did you mean " + table + "." + meant + "?"
	case nested && !strings.Contains(known[meant], "."):
		return "; " + known[meant] + " belongs above the first [table]"
	}
	return "; did you mean " + known[meant] + "?"
}

// lowered returns a table whose keys are in lower case. Of two that differ only in case, one stays as it is, and so is unknown.
func lowered(table map[string]any) map[string]any {
	plain := maps.Clone(table)
	for _, name := range slices.Sorted(maps.Keys(table)) {
		if lower := strings.ToLower(name); plain[lower] == nil {
			delete(plain, name)
			plain[lower] = table[name]
		}
	}
	return plain
}

// misspeltVariables warns of each variable that is one slip from a setting's.
func misspeltVariables(env []string) (warnings []string) {
	known := strings.Fields("VIBED_MODEL VIBED_MODE VIBED_SANDBOX VIBED_CHECK VIBED_BASE_URL VIBED_API_KEY VIBED_WORKSPACE " +
		"VIBED_CONTEXT_WINDOW VIBED_WIRE VIBED_BUDGET_TOKENS VIBED_BUDGET_USD VIBED_DISCOVERY")
	for _, entry := range env {
		name, _, _ := strings.Cut(entry, "=")
		if len(name) < 5 || !strings.EqualFold(name[:5], "VIBED") { // VIBE_ is another program's
			continue
		}
		if meant := spelling.Meant(name, known); meant != "" && meant != name {
			warnings = append(warnings, fmt.Sprintf("unknown variable %q; did you mean %s?", name, meant))
		}
	}
	return warnings
}
