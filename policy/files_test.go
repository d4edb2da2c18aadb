package policy_test

import (
	"strings"
	"testing"

	"vibed/policy"
)

var modes = []policy.Mode{policy.Plan, policy.Review, policy.Ask, policy.Auto}

// wantInModes compares the decisions in plan, review, ask and auto mode.
func wantInModes(t *testing.T, p policy.Policy, judge func(policy.Policy, string) policy.Ruling, want string, names ...string) {
	t.Helper()
	for _, name := range names {
		var got []string
		for _, p.Mode = range modes {
			got = append(got, judge(p, name).Decision.String())
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %v, want %s: %s", name, got, want, judge(p, name).Reason)
		}
	}
}

func TestRead(t *testing.T) {
	p := newWorkspace(t)
	wantInModes(t, p, policy.Policy.Read, "allow allow allow allow",
		"a.py", p.Root+"/a.py", "", ".", "missing", "inner", ".git/config", ".env.example", "../project/a.py", "../state/clips/1.txt")
	wantInModes(t, p, policy.Policy.Read, "deny ask ask ask",
		".env", "src/.Env.local", "links/secret", "keys/id_rsa", "../outside", "/etc/passwd", "links/out", "links/up/notes",
		"../project-twin/a.py", "../state/token", "../state/clips/../token", "a\x00b", strings.Repeat("a/", 1<<20))
}

func TestWrite(t *testing.T) {
	p := newWorkspace(t)
	create(t, p.Root, ".git/HEAD", "door -> .git", ".vscode -> editor", "vibed.toml -> settings.toml", "src/.helix -> ../docs", "trap -> .git/hooks/new")
	wantInModes(t, p, policy.Policy.Write, "deny ask allow allow",
		"a.py", p.Root+"/new/folder/file", "inner", "git/config", "src/a.git", "vibed.toml.md", ".env.example", ".git/../a.py")
	wantInModes(t, p, policy.Policy.Write, "deny ask ask ask",
		".git/hooks/pre-commit", ".GIT/config", "src/.gitattributes", ".github/workflows/ci.yml", ".gitignore", "src/.git",
		".g\u200cit/config", ".v\u017fcode/tasks.json", "src/vibed.toml", "VIBED.TOML", ".nvim.lua", ".envrc", ".mcp.json.", ".helix/languages.toml",
		"door/extra", "trap", ".vscode/tasks.json", "editor/tasks.json", "settings.toml", "src/.helix/config.toml",
		".env", "../outside", "links/dangling", "links/up/new", "deep/../../../outside", "../state/clips/1.txt", "../config/config.toml")
}

func TestAProtectedLinkInAnySpellingProtectsItsTarget(t *testing.T) {
	p := newWorkspace(t)
	create(t, p.Root, "VIBED.TOML -> notes.txt", ".Mcp.Json -> servers.txt", ".github -> ci", "a.code-workspace -> editor.txt", "plain -> free.txt")
	wantInModes(t, p, policy.Policy.Write, "deny ask ask ask", "notes.txt", "servers.txt", "ci/workflows/a.yml", "editor.txt")
	wantInModes(t, p, policy.Policy.Write, "deny ask allow allow", "free.txt")
}

func TestPrivateFoldersAroundAndWithinTheWorkspace(t *testing.T) {
	p := newWorkspace(t)
	p.Root = p.Home
	wantInModes(t, p, policy.Policy.Read, "deny ask ask ask", "state/token", "CONFIG/config.toml")
	wantInModes(t, p, policy.Policy.Write, "deny ask ask ask", "config/config.toml", "state/clips/1.txt", ".bashrc")
	wantDecisions(t, p, "ask grep -r --include='*.toml' x .", "allow grep -r x state/clips")

	p.Root = p.Home + "/state/draft"
	wantInModes(t, p, policy.Policy.Write, "deny ask allow allow", "a.py")
	wantInModes(t, p, policy.Policy.Read, "deny ask ask ask", "../token")
}

func TestOnlyNamesBelowTheRootCount(t *testing.T) {
	p := newWorkspace(t)
	create(t, p.Home, ".github/.aws/a.py", "alias -> .github/.aws")
	for _, p.Root = range []string{p.Home + "/.github/.aws", p.Home + "/alias"} {
		wantInModes(t, p, policy.Policy.Write, "deny ask allow allow", "a.py", p.Home+"/alias/a.py", p.Home+"/.github/.aws/a.py")
		wantDecisions(t, p, "allow grep -r x .")
	}
}

func TestSecret(t *testing.T) {
	for want, names := range map[bool]string{
		true: `.env a/.ENV .env.local .env.production.bak .env~ prod.env .envrc id_rsa id_ed25519_work server.key
			key.pem server.pem cert-key.pem a.p12 .netrc .npmrc .git-credentials /home/a/.ssh/config .aws/credentials`,
		false: `a.py env .environment .env.example .env.local.sample example.env env.go .env/lib/a.py id_rsa.pub
			id_rsa_test.go cacert.pem fullchain.pem pubkey.pem key.go secrets.go credentials.py ssh/config`,
	} {
		for name := range strings.FieldsSeq(names) {
			if policy.Secret(name) != want {
				t.Errorf("Secret(%q) is not %v", name, want)
			}
		}
	}
}
