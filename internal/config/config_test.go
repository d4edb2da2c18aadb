package config

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

type machine struct {
	t       *testing.T
	root    string
	folders Folders
}

func newMachine(t *testing.T, user, workspace string) machine {
	m := machine{t: t, root: t.TempDir()}
	var err error
	m.folders, err = FindFolders(m.root, []string{"HOME=" + t.TempDir()})
	m.must(err)
	m.write(filepath.Join(m.folders.Config, "config.toml"), user)
	m.write(filepath.Join(m.root, "vibed.toml"), workspace)
	return m
}

func (m machine) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m machine) write(path, text string) {
	m.must(os.MkdirAll(filepath.Dir(path), 0o700))
	m.must(os.WriteFile(path, []byte(text), 0o600))
}

func (m machine) load(launch Launch, chosen Chosen) Settings {
	m.t.Helper()
	s, err := Load(m.root, m.folders, launch, chosen)
	m.must(err)
	return s
}

func TestPrecedence(t *testing.T) {
	m := newMachine(t, `model = "custom/user"`, `model = "custom/workspace"`)
	flag, variable := Choices{Model: "custom/flag"}, []string{"VIBED_MODEL=custom/variable"}
	picked, inherited := Choices{Model: "custom/picked"}, Choices{Model: "custom/inherited"}
	for want, got := range map[string]Settings{
		"user":      newMachine(t, `models = ["custom/user", "custom/b"]`, "").load(Launch{}, Chosen{}),
		"workspace": m.load(Launch{Env: []string{"VIBED_MODEL="}}, Chosen{}),
		"inherited": m.load(Launch{}, Chosen{Inherited: inherited}),
		"variable":  m.load(Launch{Env: variable}, Chosen{Inherited: inherited}),
		"picked":    m.load(Launch{Env: variable, Flags: flag}, Chosen{Picked: picked}),
		"flag":      m.load(Launch{Env: variable, Flags: flag, Script: true}, Chosen{Picked: picked}),
	} {
		if got.Model != "custom/"+want {
			t.Errorf("got %s, want %s", got.Model, want)
		}
	}
}

func TestFaultsAreNamedWithTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"\n\nmode = \"sideways\"":                                 `config.toml:3: mode: "sideways" is not one of plan`,
		"# a\r\n# b\r\nmode = 3\r\n":                              "config.toml:3: mode: 3 is not a string",
		"\n[policy]\n\nallow = \"ls\"":                            "config.toml:4: policy.allow: \"ls\" is not a list",
		"\npolicy = { deny = [\"\"] }":                            "config.toml:2: policy.deny:",
		"\npolicy.ask = [1]":                                      "config.toml:2: policy.ask: 1 is not a string",
		"\npolicy = 1":                                            "config.toml:2: policy must be a table",
		"\n[[policy]]":                                            "config.toml:2: policy must be a table",
		"\nmax_steps = 0":                                         "config.toml:2: max_steps: 0 is not a whole number",
		"\nbase_url = \"localhost:80\"":                           "config.toml:2: base_url:",
		"\nmodel = \"small\"":                                     "config.toml:2: model:",
		"[network]\nallow = [\"http://a\"]":                       "config.toml:2: network.allow:",
		"[network]\npresets = [\"cobol\"]":                        "config.toml:2: network.presets:",
		"[network]\nforward = [70000]":                            "config.toml:2: network.forward: 70000 is not a port",
		"\n[network.routes.a]\nurl = \"a\"\nkey_variable = \"K\"": "config.toml:2: network.routes: a:",
		"\npackages = [\"--force\"]":                              "config.toml:2: packages:",
		"\nmode = auto":                                           "config.toml:2:",
		"mode = \"ask\"\nmode = \"plan\"":                         "config.toml:2:",
		"\n\nmodel = \"custom/x\nmode = \"plan\"":                 "config.toml:3:",
	} {
		m := newMachine(t, text, "")
		if _, err := Load(m.root, m.folders, Launch{}, Chosen{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestAnUnknownKeyWarns(t *testing.T) {
	s := newMachine(t, "base-url = 1\nallow = []\n[policy]\nmode = \"auto\"\n[other]\na = 1\n", "").load(Launch{}, Chosen{})
	for i, want := range []string{
		`:1: unknown key "base-url"; did you mean base_url?`, `:2: unknown key "allow"; did you mean policy.allow?`,
		`:4: unknown key "policy.mode"; mode belongs above the first [table]`, `:5: unknown key "other"`,
	} {
		if len(s.Warnings) != 4 || !strings.HasSuffix(s.Warnings[i], want) {
			t.Fatalf("got %q, want %s", s.Warnings, want)
		}
	}
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	const clean = "mode = \"plan\"\n[policy]\ndeny = [\"café *\"]\n"
	wide := "\xff\xfe"
	for _, r := range clean {
		wide += string([]byte{byte(r), 0})
	}
	for _, text := range []string{
		"\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"),
		strings.TrimSpace(clean), strings.ReplaceAll(clean, "é", "\xe9"), wide,
	} {
		if s := newMachine(t, "", text).load(Launch{}, Chosen{}); s.Mode != "plan" || !reflect.DeepEqual(s.Rules.Deny, []string{"café *"}) {
			t.Errorf("%q: got %+v", text, s)
		}
	}
}

func TestAPipeAsSettingsIsRefused(t *testing.T) {
	m := newMachine(t, "", "")
	path := filepath.Join(m.root, "vibed.toml")
	m.must(os.Remove(path))
	m.must(syscall.Mkfifo(path, 0o600))
	if _, err := Load(m.root, m.folders, Launch{}, Chosen{}); err == nil || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v", err)
	}
}

func TestOnlyLooseningNeedsTrust(t *testing.T) {
	for _, c := range []struct {
		user, workspace string
		asks            bool
	}{
		{"", `mode = "auto"`, true},
		{"", `mode = "review"`, false},
		{`mode = "plan"`, `mode = "ask"`, true},
		{`mode = "auto"`, `mode = "auto"`, false},
		{"", `sandbox = "host"`, true},
		{`sandbox = "host"`, `sandbox = "auto"`, false},
		{"", `base_url = "http://127.0.0.1:1"`, true},
		{`model = "mistral/a"`, `model = "openrouter/a"`, true},
		{`model = "mistral/a"`, `models = ["ollama/a"]`, true},
		{`model = "mistral/a"`, `model = "mistral/b"`, false},
		{"max_steps = 5", "max_steps = 6", true},
		{"max_steps = 5", "max_steps = 4", false},
		{"", `check = "make"`, true},
		{"", "[mcp.a]\ncommand = \"a\"", true},
		{"", `"policy.allow" = ["rm *"]`, true},
		{"", "[policy]\nask = [\"ls\"]\ndeny = [\"rm *\"]", false},
	} {
		m := newMachine(t, c.user, c.workspace)
		s, own := m.load(Launch{}, Chosen{}), newMachine(t, c.user, "").load(Launch{}, Chosen{})
		if asks := len(s.Untrusted) > 0; asks != c.asks {
			t.Errorf("%+v: asks is %v", c, asks)
		}
		if c.asks && (s.Choices != own.Choices || s.BaseURL != "" || len(s.Rules.Allow) > 0) {
			t.Errorf("%+v applied without trust", c)
		}
		m.must(Trust(m.folders, s.Untrusted))
		if left := m.load(Launch{}, Chosen{}).Untrusted; len(left) > 0 {
			t.Errorf("%+v: still untrusted: %v", c, left)
		}
	}
}

func TestStoredGrants(t *testing.T) {
	m := newMachine(t, "", `mode = "auto"`)
	m.write(grantsPath(m.folders), `{"format": 1, "trusted": ["mode = \"auto\""], "rules": ["go test *"]}`)
	if s := m.load(Launch{}, Chosen{}); s.Mode != "auto" || !reflect.DeepEqual(s.Rules.Allow, []string{"go test *"}) {
		t.Errorf("format 1 gives %+v", s)
	}
	for text, want := range map[string]string{`{"format": 2, "rules": {}}`: "newer vibed", "{": "damaged"} {
		m.write(grantsPath(m.folders), text)
		err := Remember(m.folders, "ls")
		if kept, _ := os.ReadFile(grantsPath(m.folders)); err == nil || !strings.Contains(err.Error(), want) || string(kept) != text {
			t.Errorf("%s: got %v, and the file holds %s", text, err, kept)
		}
	}
}

func TestFindRoot(t *testing.T) {
	m := newMachine(t, "", "")
	home, err := NamedRoot(m.root)
	m.must(err)
	for _, name := range []string{".git/HEAD", "plain/sub/a", "tree/.git", "tree/sub/a"} {
		m.write(filepath.Join(home, name), "")
	}
	m.must(os.Symlink("tree/sub", filepath.Join(home, "link")))
	for dir, want := range map[string]string{"plain/sub": "/plain/sub", "tree/sub": "/tree", "link": "/tree", ".": "too wide"} {
		got, err := FindRoot(filepath.Join(home, dir), []string{"HOME=" + home + "/"})
		if got != home+want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %q, %v", dir, got, err)
		}
	}
}

func TestEveryKeyIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../docs/settings.md")
	if err != nil {
		t.Fatal(err)
	}
	for name := range keys() {
		if !strings.Contains(string(page), "`"+name+"`") {
			t.Errorf("docs/settings.md lacks %s", name)
		}
	}
	for _, row := range regexp.MustCompile(`(?m)^\|[^|\n]*\|[^|\n]*\|([^|\n]*)\|[^|\n]*\|$`).FindAllStringSubmatch(string(page), -1) {
		for _, name := range regexp.MustCompile("`([a-z_.]+)`").FindAllStringSubmatch(row[1], -1) {
			if _, known := keys()[name[1]]; !known {
				t.Errorf("docs/settings.md has %s, which is no key", name[1])
			}
		}
	}
}
