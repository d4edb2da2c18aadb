package custom_test

import (
	"strings"
	"testing"

	"vibed/internal/api"
	"vibed/internal/event"
	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
)

func TestThePromptHasTheRulesDownToTheUsersFolder(t *testing.T) {
	env := start(t, Files{
		"agents.MD": notepad("Mind the héron.\n"), "CLAUDE.md": "Mind the stand-in.", "a/Claude.md": "Mind the egret.",
		"a/b/AGENTS.md": "Mind the ibis.", "a/b/c/AGENTS.md": "Mind the deeper.", "z/AGENTS.md": "Mind the other.",
	}, Read("a/b/AGENTS.md"))
	own(env, "AGENTS.md", "Mind the owl.")
	cmd := env.Command("run", "Go.")
	cmd.Dir = env.Path("a/b")
	Same(t, "the status", env.Spawn(cmd).Wait().Status, 0)
	at := 0
	for _, rule := range []string{"the owl", "the héron", "the egret", "the ibis"} {
		next := strings.Index(system(env), rule)
		if next <= at {
			t.Fatalf("%q is missing or out of order:\n%s", rule, system(env))
		}
		at = next
	}
	Lacks(t, env.Heard().Text(), "stand-in", "the deeper", "the other")
	Lacks(t, env.Heard().Results()[0], "[Rules from")
}

func TestNestedRulesComeOnceAndAgainAfterACompaction(t *testing.T) {
	done := scripted.Say("Done.")
	env := start(t, Files{"a/AGENTS.md": "Mind the egret.", "a/b/CLAUDE.md": "Mind the ibis.", "a/b/x": "x\n", "a/y": "y\n", "top": "top\n"},
		Read("top"), Read("a/b/x"), Edit("a/y", "y", "z"), done)
	env.Model.Summarize(scripted.Say("Files were read."))
	view := env.Attach("test")
	view.WantEnd(view.Say("Go."), event.Completed)
	results := env.Heard().Results()
	Lacks(t, results[0]+results[2]+system(env), "Mind the")
	Contains(t, results[1], "1\tx", "a/AGENTS.md", "Mind the egret.", "Mind the ibis.")
	Same(t, "the prompt", system(env), env.Model.Requests()[0].Messages[0].Content)

	env.Want(0, "stop")
	view = env.Attach("test")
	env.Write("a/b/CLAUDE.md", "Mind the stork.")
	env.Model.Play(Read("a/b/x"), done, Read("top"), done)
	view.WantEnd(view.Say("Again."), event.Completed)
	Same(t, "how often an unchanged file is given", strings.Count(env.Heard().Text(), "the egret"), 1)
	Contains(t, env.Heard().Results()[3], "the stork")

	view.WantEnd(view.Say("Elsewhere."), event.Completed)
	receipt, err := view.Compact(env.Context(), api.Target{})
	Must(t, err)
	view.WantEnd(receipt.Turn, event.Completed)
	env.Model.Play(scripted.Call("grep", map[string]any{"pattern": "z", "path": "a/y"}), done)
	view.WantEnd(view.Say("And again."), event.Completed)
	Contains(t, env.Heard().Results()[0], "the egret")
}

func TestRulesSurviveBesideAFullPage(t *testing.T) {
	rules := strings.Repeat("Mind the egret.\n", 400) + "The last rule."
	env := start(t, Files{"a/AGENTS.md": rules, "a/long": strings.Repeat("a line of text\n", 9000)}, Read("a/long"))
	env.Want(0, "run", "Go.")
	Contains(t, env.Heard().Results()[0], rules, "For more, read with offset=")
}

func TestRulesThatCannotBeReadAreNamed(t *testing.T) {
	env := start(t, Files{
		".env": "TOKEN=hush", "a/x": "x", "b/AGENTS.md": "\x00\x01\x02binary", "b/x": "x", "c/x": "x",
		"node_modules/p/AGENTS.md": "Mind the stranger.", "node_modules/p/x": "x",
	}, Read("a/x"), Read("b/x"), Read("c/x"), Read("node_modules/p/x"))
	env.Write(env.Home+"/private", "hush")
	link(env, env.Home+"/private", "AGENTS.md")
	link(env, "../.env", "a/AGENTS.md")
	link(env, "nowhere", "c/AGENTS.md")
	r := env.Want(0, "run", "Go.")
	Contains(t, r.Stderr, "outside the workspace", "a/AGENTS.md is left out", "secrets file", "b/AGENTS.md is left out: it is a binary file", "c/AGENTS.md is left out")
	Lacks(t, env.Heard().Text(), "hush", "stranger")
}
