package printable

import "strings"

// Fence returns the backticks for a block of code in Markdown that text cannot end.
func Fence(text string) string { return strings.Repeat("`", max(len(Backticks(text)), 3)) }

// Backticks returns a run of them that is one longer than any in text.
func Backticks(text string) string {
	longest, run := 0, 0
	for i := range len(text) {
		if run++; text[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return strings.Repeat("`", longest+1)
}
