package policy

import (
	"strconv"
	"strings"
)

// sentence completes a clause, which begins with an ASCII letter or a quotation mark.
func sentence(clause string) string {
	return strings.ToUpper(clause[:1]) + clause[1:] + "."
}

// quote makes text from a model or a file fit to stand in a reason.
func quote(text string) string {
	const keep = 50
	if len(text) > 2*keep+3 {
		text = strings.ToValidUTF8(text[:keep]+"..."+text[len(text)-keep:], "")
	}
	return strconv.Quote(text)
}

// quoteWords names a simple command in a reason, by its start.
func quoteWords(words []word) string {
	const most = 4
	var texts []string
	for _, w := range words[:min(len(words), most)] {
		texts = append(texts, w.text)
	}
	if len(words) > most {
		texts = append(texts, "...")
	}
	return quote(strings.Join(texts, " "))
}

// among reports whether name is one of the words in list. Lists are kept as text so that the
// package builds no table when the program starts.
func among(name, list string) bool {
	if name == "" || !strings.Contains(list, name) {
		return false
	}
	for entry := range strings.FieldsSeq(list) {
		if entry == name {
			return true
		}
	}
	return false
}

// madeOf reports whether text is not empty and holds only the given characters.
func madeOf(text, characters string) bool {
	return text != "" && strings.Trim(text, characters) == ""
}

const (
	digits    = "0123456789"
	lowercase = "abcdefghijklmnopqrstuvwxyz"
	letters   = lowercase + "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)
