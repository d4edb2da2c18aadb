package drafts_test

import (
	"testing"

	. "vibed/internal/vibetest"
)

func TestAFailedCheckIsTriedOnTheFilesFromBefore(t *testing.T) {
	everywhere(t, project, func(t *testing.T, env *Env) {
		env.Configure("repairs = 0\n")
		const remark = "failing before this turn"
		for _, draft := range []string{"--draft", "--draft=false"} {
			env.Model.Play(Bash("echo wrong >b.txt; touch c.txt"), done, Bash("touch d.txt"), done)
			run := env.Want(3, "run", draft, "--check", "test -e c.txt || touch litter; grep -q bee b.txt && test ! -e c.txt", "go")
			Lacks(t, run.Stderr, remark)
			Contains(t, env.Want(3, "run", draft, "--check", "test -e absent", "go").Stderr, remark)
			env.WantNoFile("litter", env.Folders().Workspace+"/before")
		}
		env.WantFile("b.txt", "wrong\n")
	})
}

func TestACheckThatNamesTheWorkspaceIsNotTriedOnACopy(t *testing.T) {
	t.Parallel()
	env := Start(t, project, Bash("touch c.txt"), done)
	env.Configure("repairs = 0\n")
	Lacks(t, env.Want(3, "run", "--check", "test ! -e "+env.Path("c.txt"), "go").Stderr, "failing before")
}

func TestEditsDuringADraftsCheckAreNamed(t *testing.T) {
	t.Parallel()
	for typed, want := range map[string]string{
		"one\n2\n3\n4\nmine\n": "has not seen your latest edits to a.txt",
		"mine\n2\n3\n4\n":      `"unlanded":true,"reason":""}`,
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			env := Start(t, Files{"a.txt": "one\n2\n3\n4\n"}, Edit("a.txt", "one", "1"))
			run := env.Spawn(env.Command("run", "--json", "--draft", "--check", "touch ~/began; until [ -e ~/go ]; do sleep 0.01; done", "Do it."))
			env.AwaitFile(env.Home + "/began")
			env.Write("a.txt", typed)
			env.Write(env.Home+"/go", "")
			Contains(t, run.Wait().Stdout, want)
			Contains(t, env.Read("a.txt"), "mine")
		})
	}
}
