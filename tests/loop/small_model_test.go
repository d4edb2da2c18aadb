package loop_test

import (
	"strings"
	"testing"

	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
)

func startSmall(t *testing.T, replies ...scripted.Reply) *Env {
	t.Parallel()
	env := Start(t, Files{"a.py": "x = 1\n", "lib/b.py": "", ".env": ""}, replies...)
	env.Setenv("VIBED_MODEL", "llama.cpp/small")
	return env
}

func TestAModelOfTheUsersOwnIsShownTheTopFolderOnce(t *testing.T) {
	env := startSmall(t, scripted.Say("One."), scripted.Say("Two."))
	env.Want(0, "run", "First.")
	env.Want(0, "run", "--continue", "Second.")
	if heard := env.Heard().Text(); strings.Count(heard, "The workspace holds") != 1 || !strings.Contains(heard, "holds: a.py, lib/)") {
		t.Errorf("the model heard:\n%s", heard)
	}
}

func TestAChangeThatIsOnlyShownIsAskedForOnce(t *testing.T) {
	for name, shown := range map[string]string{
		"code": "Here is the fix:\n```python\nx = 2\n```",
		"call": `So: {"name": "edit", "arguments": {"path": "a.py", "old_string": "1", "new_string": "3"}} The tests pass.`,
	} {
		t.Run(name, func(t *testing.T) {
			env := startSmall(t, Read("a.py"), scripted.Say(shown), Edit("a.py", "1", "2"), scripted.Say(shown))
			Contains(t, env.Want(0, "run", "Make it 2.").Stderr, "spoke of a change without making it")
			env.WantFile("a.py", "x = 2\n")
			if n := len(env.Model.Requests()); n != 4 {
				t.Errorf("there were %d requests", n)
			}
		})
	}
}

func TestQuotedCodeAndPlansAreAnswers(t *testing.T) {
	env := startSmall(t, Read("a.py"), scripted.Say("It is set here:\n```python\nx = 1\n```"), scripted.Say("I would write:\n```\nx = 2\n```"))
	Lacks(t, env.Want(0, "run", "Where is x set?").Stderr, "spoke of a change")
	Lacks(t, env.Want(0, "run", "--mode", "plan", "Plan to make it 2.").Stderr, "spoke of a change")
}

func TestAFailedEditIsNotTakenForDone(t *testing.T) {
	env := startSmall(t, Edit("a.py", "one", "2"), scripted.Say("Fixed."), Edit("a.py", "1", "2"), scripted.Say("Fixed."))
	env.Want(0, "run", "Make it 2.")
	env.WantFile("a.py", "x = 2\n")
}
