package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// A workspace's file, however odd, loads or is named, and grants itself nothing.
func FuzzWorkspaceSettings(f *testing.F) {
	f.Add("mode = \"auto\"\nsandbox = \"host\"\ncheck = \"make\"\nbase_url = \"http://127.0.0.1:1\"\n[policy]\nallow = [\"rm *\"]\n")
	f.Add("\ufeffMODE = 3\r\n[network]\nallow = [\"*.example.org:443\"]\n[mcp.a]\ncommand = \"x\"\n[[hooks]]\n")
	f.Add("policy.allow = [[1], {a = 2}]\nbudget_usd = nan\n[prices.\"a/b\"]\ninput = -1\n")
	root := f.TempDir()
	folders, err := FindFolders(root, []string{"HOME=" + f.TempDir()})
	if err != nil {
		f.Fatal(err)
	}
	grants := func(s Settings) []any {
		rules := s.Policy(root, folders, nil).Rules
		return []any{len(rules.Allow), s.BaseURL, s.KeyCommand, s.Mode == "auto", s.Sandbox == "host"}
	}
	empty, _ := Load(root, folders, Launch{}, Chosen{})
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(filepath.Join(root, "vibed.toml"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		s, err := Load(root, folders, Launch{}, Chosen{})
		if err != nil && !strings.Contains(err.Error(), "vibed.toml") {
			t.Errorf("the file is not named: %v", err)
		} else if err == nil && !reflect.DeepEqual(grants(s), grants(empty)) {
			t.Errorf("it got %v", grants(s))
		}
	})
}
