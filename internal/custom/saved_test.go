package custom

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"vibed/internal/config"
)

func siteWith(t *testing.T, files map[string]string) Site {
	root, err := config.NamedRoot(t.TempDir())
	for name, text := range files {
		path := filepath.Join(root, name)
		if err == nil {
			err = os.MkdirAll(filepath.Dir(path), 0o700)
		}
		if err == nil {
			err = os.WriteFile(path, []byte(text), 0o600)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	home := t.TempDir()
	return At(root, config.Folders{Config: home + "/config", State: home + "/state", Workspace: home + "/state/w"}, []string{"HOME=" + home})
}

func TestNamesCountInAnyLetterCase(t *testing.T) {
	s := siteWith(t, map[string]string{
		"Agents.MD":                    "\ufeffOne.\r\nTwo.\r\n",
		".claude/Skills/Tag/skill.md":  "---\r\nDescription: Caf\xe9\r\n---\r\nGo.",
		".claude/Skills/mine/SKILL.md": "---\ndescription: Not for the model\ndisable-model-invocation: Yes\n---\n",
		".vibed/COMMANDS/Review.MD":    "Review $1.",
	})
	if rules, err := s.RulesIn("."); rules.Text != "One.\nTwo." || err != nil {
		t.Errorf("got %q, %v", rules.Text, err)
	}
	if skills, faults := s.Skills(); len(skills) != 1 || skills[0].Name != "tag" || skills[0].Description != "Café" || faults != nil {
		t.Errorf("got %+v, %v", skills, faults)
	}
	if text, err := s.Expand("/review main", 100); text != "Review main." || err != nil {
		t.Errorf("got %q, %v", text, err)
	}
}

func TestAnAddedTxtIsNamed(t *testing.T) {
	s := siteWith(t, map[string]string{"AGENTS.md.txt": "a", ".vibed/skills/a/SKILL.md.txt": "a", ".vibed/commands/a.md.TXT": "a"})
	_, rules := s.RulesIn(".")
	_, skills := s.Skills()
	_, commands := s.Commands()
	if got := fmt.Sprint(rules, skills, commands); strings.Count(got, "is left out: its name must end in .md") != 3 {
		t.Errorf("got %s", got)
	}
}
