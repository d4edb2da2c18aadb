package docs_test

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"mvdan.cc/sh/v3/syntax"

	"vibed/internal/config"
	. "vibed/internal/vibetest"
)

// notInHelp are the slips that the manual shows on purpose, vibed's hidden flag, and other programs' flags.
const notInHelp = "stauts udno --sandbox-helper --separate-git-dir --trusted-host"

func checkShownCommands(t *testing.T, root *command) {
	seen, everyFlag := 0, root.rows()
	for _, p := range pages(t) {
		for _, script := range slices.Concat(p.blocks["sh"], p.spans) {
			for _, args := range calls(script) {
				if seen++; root.unknown(args) != "" && !slices.Contains(strings.Fields(notInHelp), root.unknown(args)) {
					t.Errorf("%s shows `vibed %s`, but there is no %s", p.name, strings.Join(args, " "), root.unknown(args))
				}
			}
		}
		for _, span := range p.spans {
			name := regexp.MustCompile(`^--[a-z-]+`).FindString(span)
			if name != "" && name != "--help" && !regexp.MustCompile("`"+name+"[ `]").MatchString(everyFlag) && !slices.Contains(strings.Fields(notInHelp), name) {
				t.Errorf("%s shows %s, which no command has; if it is another program's, add it to notInHelp", p.name, name)
			}
		}
	}
	if seen < 100 {
		t.Errorf("only %d command lines were found", seen)
	}
}

// calls returns the arguments of each vibed in a script, as they are written. Brackets around what is optional are dropped.
func calls(script string) (all [][]string) {
	script = strings.NewReplacer("[", "", "]", "", "go run ./cmd/vibed", "vibed").Replace(script)
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		if words := strings.Fields(script); len(words) > 0 && words[0] == "vibed" {
			return [][]string{words[1:]}
		}
		return nil
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 && call.Args[0].Lit() == "vibed" {
			var args []string
			for _, word := range call.Args[1:] {
				args = append(args, script[word.Pos().Offset():word.End().Offset()])
			}
			all = append(all, args)
		}
		return true
	})
	return all
}

// unknown returns the first word that should be a command or a flag, and is none. Text for the model is in quotes or capitals.
func (c *command) unknown(args []string) string {
	root, plain := c, regexp.MustCompile(`^[a-z]+$`)
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		name, _, joined := strings.Cut(args[i], "=")
		switch {
		case strings.HasPrefix(name, "--"):
			if !c.has(name) && (!root.has(name) || name == "--resume" || name == "--version") {
				return name
			}
			if !joined && slices.ContainsFunc(slices.Concat(c.flags, root.flags), func(o option) bool { return o.name == name && o.value != "" }) {
				i++
			}
		case c.child(name) != nil:
			c = c.child(name)
		case c.children != nil && plain.MatchString(name) && !strings.Contains(c.usage, name):
			return name
		}
	}
	return ""
}

func TestSettingsExamplesLoadWithoutAWarning(t *testing.T) {
	t.Parallel()
	env := Start(t, nil)
	for _, p := range pages(t) {
		for _, example := range p.blocks["json"] {
			if !json.Valid([]byte(example)) {
				t.Errorf("%s has broken JSON:\n%s", p.name, example)
			}
		}
		for _, example := range p.blocks["toml"] {
			if strings.HasPrefix(example, "[language-server") { // Helix's
				Must(t, toml.Unmarshal([]byte(example), new(map[string]any)))
				continue
			}
			env.Configure(example)
			if s, err := config.Load(env.Path("."), env.Folders(), config.Launch{}, config.Chosen{}); err != nil || s.Warnings != nil {
				t.Errorf("%s: %v %q, for:\n%s", p.name, err, s.Warnings, example)
			}
		}
	}
}

// The examples that need only a model and three earlier turns are run as they stand.
func TestExamplesRun(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"task.txt": "Say hello."})
	env.Setenv("PATH", filepath.Dir(Binary())+":/usr/bin:/bin")
	for _, name := range []string{"one", "two", "three"} {
		env.Model.Play(Write(name, name))
		env.Want(0, "run", "Write "+name)
	}
	for _, example := range []struct{ page, prints string }{
		{"generations", "+three"}, {"policy", "mode auto"}, {"sessions", "Done"}, {"protocol", `"turn.ended"`},
	} {
		cmd := env.Command()
		shell := exec.Command("sh", "-ec", parse(t, "docs/"+example.page+".md").blocks["sh"][0])
		cmd.Path, cmd.Args = shell.Path, shell.Args
		if r := env.Spawn(cmd).Wait(); r.Status != 0 || !strings.Contains(r.Stdout, example.prints) {
			t.Errorf("%s: want %s, got %+v", example.page, example.prints, r)
		}
	}
	env.WantFile("two", "two")
	env.WantNoFile("three")
}
