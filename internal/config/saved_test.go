package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// bare is a machine with only these files, named from the workspace or, after ~, from the settings' folder.
func bare(t *testing.T, files map[string]string) machine {
	m := newMachine(t, "", "")
	m.must(os.Remove(UserFile(m.folders)))
	m.must(os.Remove(ProjectFile(m.root)))
	for name, text := range files {
		if own, ok := strings.CutPrefix(name, "~"); ok {
			m.write(filepath.Join(m.folders.Config, own), text)
		} else {
			m.write(filepath.Join(m.root, name), text)
		}
	}
	return m
}

func TestAFileIsFoundInAnyLetterCase(t *testing.T) {
	m := bare(t, map[string]string{
		"~Config.TOML": "repairs = 3", "VIBED.TOML": "mode = \"plan\"\ncheck = \"make\"", ".MCP.json": `{"mcpServers": {"a": {"command": "a"}}}`,
	})
	if s := m.load(Launch{}, Chosen{}); s.Repairs != 3 || s.Mode != "plan" || s.Check != "" || len(s.Untrusted) != 2 || s.Warnings != nil {
		t.Errorf("got %+v", s)
	}
	if got := filepath.Base(ProjectFile(m.root)); got != "VIBED.TOML" || !InMCPJSON(m.root, "a") {
		t.Errorf("an edit would go to %s, or miss .MCP.json", got)
	}
}

func TestAMisnamedFileIsNamed(t *testing.T) {
	for name, want := range map[string]string{".vibed.toml": "vibed.toml", "vibed.toml.TXT": "vibed.toml", "~vibed.toml": "config.toml"} {
		s := bare(t, map[string]string{name: `mode = "plan"`}).load(Launch{}, Chosen{})
		if want = strings.TrimPrefix(name, "~") + " is not read; the settings belong in " + want; s.Mode != "ask" || !strings.HasSuffix(strings.Join(s.Warnings, ""), want) {
			t.Errorf("got %s and %q, want %s", s.Mode, s.Warnings, want)
		}
	}
}

func TestKeysAndWordsCountInAnyLetterCase(t *testing.T) {
	const odd = `Mode = "PLAN"
SANDBOX = " Host"
Wire = "Chat"
Check = "None"
[Policy]
Deny = ["git push *"]
[Network]
Presets = ["Go"]
Routes.r = { URL = "https://example.com", Key_Variable = "k" }
[Prices]
"custom/m" = { Input = 1, Output = 2 }
[Agents.a]
Command = "a"
[MCP.db]
URL = "https://example.com"
Transport = "SSE"
`
	load := func(text string) Settings {
		m := newMachine(t, text, "")
		s := m.load(Launch{}, Chosen{})
		s.MCP[0].Where, s.Origins = strings.TrimPrefix(s.MCP[0].Where, m.folders.Config), nil
		return s
	}
	if got, want := load(odd), load(strings.ToLower(odd)); !reflect.DeepEqual(got, want) || got.Warnings != nil || got.Rules.Deny[0] != "git push *" {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
	hook := newMachine(t, "[[Hooks]]\nOn = \"Before_Tool\"\nTools = [\"Bash\"]\nCommand = \"Guard\"", "").load(Launch{}, Chosen{}).Hooks[0]
	if hook.On != BeforeTool || hook.Command != "Guard" || !hook.WantsTool("bash") || hook.WantsTool("edit") {
		t.Errorf("got %+v", hook)
	}
}

func TestOddCaseGetsNothingPastTrust(t *testing.T) {
	s := newMachine(t, "", "MODE = \"Auto\"\nSandbox = \"HOST\"\nAPI_KEY_COMMAND = \"x\"\n[POLICY]\nALLOW = [\"rm *\"]").load(Launch{}, Chosen{})
	if s.Mode != "ask" || s.Sandbox != "auto" || s.KeyCommand != "" || s.Rules.Allow != nil || len(s.Untrusted) != 3 || s.Untrusted[0].What != `mode = "auto"` {
		t.Errorf("got %+v", s)
	}
}

func TestAMistakeIsCalledByItsName(t *testing.T) {
	for text, want := range map[string]string{
		"mode = auto":                   ":1: unexpected character U+0061 'a' at start of value; text needs quotes",
		"check = test":                  "text needs quotes",
		"\r\nmode = “plan”":             ":2: this is a curly quote",
		"mode =\u00a0\"plan\"":          "no-break",
		"mode\u00a0= \"plan\"":          "no-break",
		"```toml\nmode = \"plan\"\n```": ":1: this is Markdown's code fence",
		"// mine":                       "a comment begins with #",
		"mode: plan":                    "neither YAML nor JSON",
		"{\n}":                          "neither YAML nor JSON",
		"draft = True":                  "lower case",
		`check = "C:\Users\make"`:       "'single quotes'",
		`repairs = "2"`:                 "a number has no quotes",
		`sandbox = "docker"`:            "container uses Podman or Docker",
		`modle = "custom/m"`:            `unknown key "modle"; did you mean model?`,
		"[[hooks]]\non = \"turn_end\"\ncommand = \"a\"\n[[hooks]]\non = \"end\"": ":4: hooks: on:",
		"[polcy]":                                "did you mean policy?",
		"[policy]\ndeyn = []":                    ":2: unknown key \"policy.deyn\"; did you mean policy.deny?",
		"[network]\nalow = []":                   "did you mean network.allow?",
		"[mcpServers.a]":                         "did you mean mcp?",
		`openai_api_key = "hidden"`:              "a key comes from VIBED_API_KEY",
		"mode = \"plan\"\nMode = \"auto\"":       `unknown key "Mode"`,
		"[policy]\ndeny = [\"git\u00a0push *\"]": ":2: policy.deny has a no-break space",
	} {
		m := newMachine(t, text, "")
		s, err := Load(m.root, m.folders, Launch{}, Chosen{})
		got := strings.Join(s.Warnings, "\n")
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) || strings.Contains(got, "hidden") {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestAMisspeltVariableWarns(t *testing.T) {
	env := []string{"VIBED_MODLE=x", "vibed_mode=plan", "VIBED_MODE=plan", "VIBE_MODEL=x", "VIBED_FILE=x", "A=b"}
	want := []string{`unknown variable "VIBED_MODLE"; did you mean VIBED_MODEL?`, `unknown variable "vibed_mode"; did you mean VIBED_MODE?`}
	if got := newMachine(t, "", "").load(Launch{Env: env}, Chosen{}).Warnings; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestMCPJSONTakesValuesInQuotes(t *testing.T) {
	m := bare(t, map[string]string{".mcp.json": `{"mcpServers": {
		"a": {"type": " stdio ", "command": "a", "timeout": "30"}, "b": {"type": "", "command": "b"}, "c": {"command": "c", "disabled": "true"}}}`})
	m.must(Trust(m.folders, m.load(Launch{}, Chosen{}).Untrusted))
	if s := m.load(Launch{}, Chosen{}); len(s.MCP) != 2 || s.MCP[0].Timeout.Seconds() != 30 || s.Warnings != nil {
		t.Errorf("got %+v, %q", s.MCP, s.Warnings)
	}
}
