package client

import (
	"cmp"
	"strings"
)

// toolName depends on no other tool, so a name means the same in a rule and in an old history.
func toolName(server, name string) string {
	start := prefix(server)
	return start + legalName(name, maxName-len(start))
}

// prefix has "__" only at its end, so that no server's tools can pass for another's.
func prefix(server string) string {
	plain := strings.Join(strings.FieldsFunc(strings.Map(legalRune, server), func(r rune) bool { return r == '_' }), "_")
	if plain != server || plain == "" || len(plain) > maxPrefix {
		plain = strings.TrimRight(cmp.Or(plain[:min(len(plain), maxPrefix-7)], "mcp"), "_") + "_" + digest(server)[:6]
	}
	return plain + "__"
}

// legalName returns a legal name as it is, and keeps any other apart from its likes with a digest.
func legalName(name string, limit int) string {
	plain := strings.Map(legalRune, name)
	if plain == name && name != "" && len(name) <= limit {
		return name
	}
	return plain[:min(len(plain), limit-7)] + "_" + digest(name)[:6]
}

func legalRune(r rune) rune {
	if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '-' {
		return r
	}
	return '_'
}
