package setup

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"vibed/internal/spelling"
)

// A statement is a table's header or a key with its value, and its place in the text. Text is only ever
// inserted at such places, which leaves all else as the user wrote it.
type statement struct {
	key        string // dotted, from the top of the document
	header     bool
	start, end int // of a header, only of its key
	lastItem   int // the end of an array's last item, or 0
}

// statements returns those before the first syntax error, and that error.
func statements(text string) (all []statement, err error) {
	var p unstable.Parser
	p.Reset([]byte(text))
	table := ""
	for p.NextExpression() {
		node := p.Expression()
		var parts []string
		s := statement{header: node.Kind != unstable.KeyValue, start: -1}
		for key := node.Key(); key.Next(); {
			if parts = append(parts, string(key.Node().Data)); s.start < 0 {
				s.start = int(key.Node().Raw.Offset)
			}
			s.end = end(key.Node())
		}
		if s.key = strings.Join(parts, "."); s.header {
			table = s.key + "."
		} else {
			s.key, s.end, s.lastItem = table+s.key, end(node), lastItem(text, node.Value())
		}
		all = append(all, s)
	}
	return all, p.Error()
}

func end(node *unstable.Node) int { return int(node.Raw.Offset + node.Raw.Length) }

// lastItem knows strings and inline tables.
func lastItem(text string, array *unstable.Node) (at int) {
	if array.Kind != unstable.Array {
		return 0
	}
	for items := array.Children(); items.Next(); {
		item := items.Node()
		if at = end(item); item.Kind != unstable.InlineTable {
			continue
		}
		for fields := item.Children(); fields.Next(); {
			at = end(fields.Node())
		}
		for ; at < len(text) && text[at] != '}'; at++ {
			if text[at] == '#' {
				at = lineEnd(text, at) - 1
			}
		}
		at = min(at+1, len(text))
	}
	return at
}

func decode(text string, into any) error {
	err := toml.Unmarshal([]byte(text), into)
	if err == nil {
		return nil
	} else if line, reason := spelling.TOML(text, err); line > 0 {
		return fmt.Errorf("line %d: %s", line, reason)
	}
	return err
}

func lineStart(text string, at int) int { return strings.LastIndexByte(text[:at], '\n') + 1 }

// lineEnd is past the line's break.
func lineEnd(text string, at int) int {
	if i := strings.IndexByte(text[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(text)
}

// An insertion is text for a place. Its lines end in "\n".
type insertion struct {
	at   int
	text string
}

// insert gives the new lines the ending that most of the text's have. Whole lines begin on a line of
// their own. Insertions at one place keep their order.
func insert(text string, insertions ...insertion) string {
	newline := "\n"
	if 2*strings.Count(text, "\r\n") > strings.Count(text, "\n") {
		newline = "\r\n"
	}
	slices.SortStableFunc(insertions, func(a, b insertion) int { return a.at - b.at })
	var result strings.Builder
	done := 0
	for _, in := range insertions {
		result.WriteString(text[done:in.at])
		if strings.HasSuffix(in.text, "\n") && result.Len() > 0 && !strings.HasSuffix(result.String(), "\n") {
			result.WriteString(newline)
		}
		result.WriteString(strings.ReplaceAll(in.text, "\n", newline))
		done = in.at
	}
	return result.String() + text[done:]
}

// quote writes a basic string. Go's own quoting has escapes that TOML lacks.
func quote(text string) string {
	var quoted strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			quoted.WriteString(`\` + string(r))
		case r < ' ' || r == 0x7f:
			fmt.Fprintf(&quoted, `\u%04X`, r)
		default:
			quoted.WriteRune(r)
		}
	}
	return `"` + quoted.String() + `"`
}
