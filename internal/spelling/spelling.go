// Package spelling says what a person meant to type: a name, or a line of TOML. It knows no command or setting.
package spelling

import "strings"

// Meant returns the name that typed stands for, or "". Letter case and - for _ do not count, and after that one
// slip is forgiven, rather one that keeps the length. Too many words are a letter away from a name of two,
// so those get none.
func Meant(typed string, names []string) string {
	plain := func(name string) string { return strings.ReplaceAll(strings.ToLower(name), "-", "_") }
	typed, near := plain(typed), ""
	for _, name := range names {
		if typed == plain(name) {
			return name
		} else if len(name) > 2 && slip(typed, plain(name)) && (near == "" || len(near) != len(typed) && len(name) == len(typed)) {
			near = name
		}
	}
	return near
}

// slip reports whether typed is name but for one letter too many, too few, wrong or swapped. Cobra's
// own suggestions allow two, which makes "fix" and "hi" typos.
func slip(typed, name string) bool {
	for typed != "" && name != "" && typed[0] == name[0] {
		typed, name = typed[1:], name[1:]
	}
	if typed == "" || name == "" {
		return len(typed)+len(name) <= 1
	}
	swapped := len(typed) > 1 && len(name) > 1 && typed[0] == name[1] && typed[1] == name[0] && typed[2:] == name[2:]
	return swapped || typed[1:] == name || typed == name[1:] || typed[1:] == name[1:]
}
