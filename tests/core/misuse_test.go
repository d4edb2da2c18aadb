package core_test

import (
	"strings"
	"testing"

	"vibed/internal/event"
	. "vibed/internal/vibetest"
	"vibed/internal/vibetest/ptytest"
)

func TestAWrongCommandLineSaysWhatWasMeant(t *testing.T) {
	t.Parallel()
	env := Start(t, nil)
	for args, want := range map[string]string{
		"-p|hi":                 "`vibed run TEXT`",
		"run|--modle|x|hi":      "did you mean --model?",
		"run|-json|hi":          "unknown flag: -json; did you mean --json?",
		"run":                   "`vibed run` needs TEXT",
		"log|3":                 "`vibed log` takes no argument, and got \"3\"",
		"undo|1|2":              "`vibed undo` takes [N], and got 2 arguments",
		"policy|chek|ls":        `did you mean "check"?`,
		"policy|check|ls|src":   "put it in quotes",
		"policy|check|rm|-rf|x": "put the whole command in quotes",
		"sessions|list":         "alone it lists them",
		"vm|start":              "it has prepare",
		"init|zed":              "`vibed acp`",
	} {
		Contains(t, env.Want(2, strings.Split(args, "|")...).Stderr, want)
	}
	for args, want := range map[string]string{
		"udno|1":         `did you mean "undo"?`,
		"rn|fix it":      `did you mean "run"?`,
		"polcy|check|ls": `did you mean "policy"?`,
		"inti|nvim":      `did you mean "init"?`,
		"config":         "vibed.toml",
		"login":          "MISTRAL_API_KEY",
	} {
		w := ptytest.Start(t, env.Command(strings.Split(args, "|")...), 300, 24)
		w.Await(want)
		Same(t, "the status of "+args, w.Wait(), 2)
	}
	Contains(t, env.Want(0, "help", "rnu").Stderr, `did you mean "run"?`)
	if len(env.Model.Requests()) > 0 {
		t.Error("the model was asked")
	}
}

func TestAScriptsWordsThatResembleACommandAreAMessage(t *testing.T) {
	t.Parallel()
	env := Start(t, nil)
	for _, args := range []string{"resume", "config", "top|10", "rust|is it safe", "version|the|API"} {
		env.Want(0, strings.Split(args, "|")...)
		Contains(t, env.Heard().Text(), strings.ReplaceAll(args, "|", " "))
	}
	env.Want(0, "--resume", env.Attach("test").Await(event.TurnQueued, 1).Session, "version", "2")
	Contains(t, env.Heard().Text(), "version 2")
}

func TestACommandWithNothingToShowSaysSo(t *testing.T) {
	t.Parallel()
	env := Start(t, nil)
	Contains(t, env.Want(0, "audit").Stderr, "Nothing has asked")
	Contains(t, env.Want(0, "policy", "forget", "--all").Stdout, "No approval")
	Contains(t, env.Want(0, "gc").Stdout, "nothing to drop")
}

func TestModelsNeedsNoWorkspace(t *testing.T) {
	t.Parallel()
	env := Start(t, nil)
	cmd := env.Command("models")
	cmd.Dir = env.Home
	if r := env.Spawn(cmd).Wait(); r.Status != 0 || !strings.Contains(r.Stdout, "custom/") {
		t.Errorf("%+v", r)
	}
}
