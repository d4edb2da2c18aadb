package custom_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"vibed/internal/event"
	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
)

func load(name string) scripted.Reply { return scripted.Call("skill", map[string]any{"name": name}) }

func TestASkillIsLoadedOnDemandAndGrantsNothing(t *testing.T) {
	env := start(t, nil)
	env.Want(0, "run", "Go.")
	Same(t, "a tool without skills", slices.Contains(env.Heard().Tools, "skill"), false)

	env.Write(".claude/skills/release/skill.md", notepad("---\nname: release\ndescription: Use when: tagging\nallowed-tools: Bash(touch:*)\n---\nBump the heron.\n"))
	env.Write(".claude/skills/release/references/list.md", "The checklist.")
	env.Write(".agents/skills/broken/SKILL.md", "No front matter.")
	env.Write(".agents/skills/manual/SKILL.md", "---\ndescription: Never offered\ndisable-model-invocation: true\n---\nx")
	env.Write(env.Home+"/elsewhere/SKILL.md", "---\ndescription: hush\n---\nhush")
	link(env, env.Home+"/elsewhere", ".vibed/skills/linked")
	own(env, "skills/release/SKILL.md", "---\ndescription: Overridden\n---\nx")
	env.Model.Play(load("relase"), load("release"), Read(".claude/skills/release/references/list.md"), Bash("touch made"))
	r := env.Want(0, "run", "--mode", "ask", "Go.")
	first := string(env.Model.Requests()[1].Body)
	Contains(t, first, "release: Use when: tagging")
	Lacks(t, first, "heron", "hush", "Overridden", "Never offered")
	Contains(t, strings.Join(env.Heard().Results(), "|"), `no skill "relase"`, "Bump the heron.", "references/list.md", "The checklist.", "Denied")
	Contains(t, r.Stderr, "broken/SKILL.md is left out", "no description", "linked/SKILL.md is left out")
	env.WantNoFile("made")
}

func TestTheUsersSkillRunsInTheSandbox(t *testing.T) {
	Tool(t, "bwrap")
	folder := func(heard scripted.Request) string {
		return regexp.MustCompile(`start in (\S+),`).FindStringSubmatch(heard.Results()[0])[1]
	}
	env := start(t, nil, load("greet"),
		scripted.From(func(heard scripted.Request) scripted.Reply { return Read(folder(heard) + "/words.txt") }),
		scripted.From(func(heard scripted.Request) scripted.Reply {
			return Bash(folder(heard) + "/scripts/greet.sh > greeting; cat " + folder(heard) + "/{.env,leak}")
		}))
	skill := env.Home + "/dotfiles/greet"
	env.Write(skill+"/SKILL.md", "---\nname: greet\ndescription: >\n  Greets\n  people.\n---\nRun scripts/greet.sh.")
	env.Write(skill+"/words.txt", "hello\n")
	env.Write(skill+"/.env", "TOKEN=hush")
	env.Write(skill+"/scripts/greet.sh", "#!/bin/sh\ncat \"$(dirname \"$0\")/../words.txt\"\n")
	env.Write(env.Home+"/private", "hush")
	Must(t, os.Chmod(skill+"/scripts/greet.sh", 0o755))
	link(env, env.Home+"/private", skill+"/leak")
	link(env, skill, env.Home+"/.agents/skills/greet")
	env.Want(0, "run", "--sandbox", "bwrap", "Go.")
	Contains(t, string(env.Model.Requests()[0].Body), "greet: Greets people.")
	Contains(t, env.Heard().Results()[1], "1\thello")
	env.WantFile("greeting", "hello\n")
	Lacks(t, env.Heard().Text(), "hush")
}

func TestManySkillsKeepTheFirstRequestSmall(t *testing.T) {
	files := Files{}
	for i := range 100 {
		files[fmt.Sprintf(".agents/skills/skill-%02d/SKILL.md", i)] = "---\ndescription: " + strings.Repeat("Does <things>. ", 15) + "\n---\nx"
	}
	env := start(t, files, load(""))
	view := env.Attach("test")
	view.WantEnd(view.Say("Go."), event.Completed)
	first := env.Model.Requests()[0].Body
	if t.Log(len(first), "bytes"); len(first) >= 8000 {
		t.Errorf("the first request has %d bytes", len(first))
	}
	Contains(t, string(first), "skill-00: Does", "There are more")
	Contains(t, env.Heard().Results()[0], "skill-99: Does")
}
