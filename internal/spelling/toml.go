package spelling

import (
	"errors"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// TOML returns the line, or 0, and the cause of the error that decoding text gave. It says what a person did,
// where the parser names only a byte, and never repeats the line, which may hold a key.
func TOML(text string, err error) (number int, reason string) {
	reason = strings.TrimPrefix(err.Error(), "toml: ")
	bad, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return 0, reason
	}
	number, column := bad.Position()
	line := ""
	if lines := strings.Split(text, "\n"); number >= 1 && number <= len(lines) {
		line = lines[number-1]
	}
	at := func(signs string) bool {
		rest := line[min(max(column-1, 0), len(line)):]
		return slices.ContainsFunc(strings.Split(signs, " "), func(sign string) bool { return strings.HasPrefix(rest, sign) })
	}
	switch {
	case at("“ ” ‘ ’ „"):
		reason = `this is a curly quote; write a plain "`
	case at("\u00a0 \u200b \u202f \u3000 \ufeff"):
		reason = "there is a no-break or invisible space, as in text from a web page; type the line again"
	case at("```"):
		reason = "this is Markdown's code fence; delete the line"
	case at("// ;"):
		reason = "a comment begins with #"
	case at(": {") && !strings.Contains(line, "="):
		reason = `the file is TOML, with lines such as name = "text", and neither YAML nor JSON`
	case at("True False TRUE FALSE"):
		reason = "true and false are written in lower case"
	case strings.Contains(reason, "escape"):
		reason += "; text with backslashes belongs in 'single quotes'"
	case strings.Contains(reason, "start of value") || strings.Contains(reason, "keyword"):
		reason += `; text needs quotes, as in name = "text"`
	}
	return number, reason
}
