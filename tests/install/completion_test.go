package install_test

import (
	"os"
	"strings"
	"testing"

	. "vibed/internal/vibetest"
)

// The last word is the directive to the shell: 0 files, 4 no files, 6 no files and no space, 8 by extension, 16 folders.
func TestWhatATabOffers(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"vibed.toml": "not even TOML"})
	for line, want := range map[string]string{
		"--mode ":             "plan review ask auto :4",
		"run --sandbox ":      "auto bwrap landlock seatbelt container vm host :4",
		"--model o":           "openai/ openrouter/ ollama/ :6",
		"--model=acp/c":       "acp/claude acp/codex :4",
		"--model local/":      "local/default :4",
		"--model ollama/":     ":4",
		"status --workspace ": ":16",
		"init ":               "mcp nvim helix vscode :4",
		"init vscode --vsix ": "vsix :8",
		"run --image ":        ":0",
		"undo --file ":        ":0",
		"undo ":               ":4",
		"vers":                "version :4",
	} {
		out := env.Want(0, strings.Split("__completeNoDesc "+line, " ")...).Stdout
		if got := strings.Join(strings.Fields(out), " "); got != want {
			t.Errorf("after %q comes %q, want %q", line, got, want)
		}
	}
	if left, _ := os.ReadDir(env.Home); len(left) > 0 || len(env.Model.Requests()) > 0 {
		t.Errorf("completing started something: %v", left)
	}
}
