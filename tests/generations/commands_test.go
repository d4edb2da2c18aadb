package generations_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"vibed/internal/api"
	"vibed/internal/event"
	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
)

func TestUndoTakesBackEditsAndCommandsAndTellsTheModel(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": twelve, "b.txt": "bee\n"}, Edit("a.txt", "one", "1"), Bash("rm b.txt; echo new > c.txt"), scripted.Say("All done."))
	index := env.Read(".git/index")
	Contains(t, env.Want(0, "run", "Tidy up.").Stderr, "Generation 1 changed a.txt, b.txt, c.txt.")
	wantList(t, "by a command", generations(env)[0].ByCommand, "b.txt", "c.txt")
	Contains(t, env.Want(0, "diff", "--json").Stdout, `"prompt":"Tidy up."`, `"note":"All done."`, `"model":"custom/scripted"`, `"author":"script"`)

	env.Write("a.txt", env.Read("a.txt")+"mine\n")
	Contains(t, env.Want(0, "undo").Stdout, "Generation 2 (undo 1) changed a.txt, b.txt, c.txt.")
	env.WantFile("a.txt", twelve+"mine\n")
	env.WantFile("b.txt", "bee\n")
	env.WantNoFile("c.txt")
	env.WantFile(".git/index", index)
	Contains(t, env.Want(0, "undo", "1").Stdout, "Nothing to do")

	env.Want(0, "run", "--continue", "Go on.")
	Contains(t, env.Heard().Text(), "`vibed undo 1` changed a.txt, b.txt, c.txt")
	env.Want(0, "stop")
	env.Want(0, "run", "--continue", "And on.")
	if n := strings.Count(env.Heard().Text(), "vibed undo 1"); n != 1 {
		t.Errorf("the model was told %d times", n)
	}
	env.Want(0, "undo")
	env.WantFile("c.txt", "new\n")
	env.Want(0, "run", "Afresh.")
	Contains(t, env.Heard().Text(), "vibed undo 2")
	Lacks(t, env.Heard().Text(), "vibed undo 1")
}

func TestADiffIsAPatchThatGitApplies(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": twelve, "crlf": "\ufeffa\r\nb\r\n", "gone": "x", "tool": "x\n", "leak": "k\n"},
		Bash(`printf 'no newline' >> a.txt; printf 'c\r\n' >> crlf; rm gone; chmod +x tool; : > empty; echo x > 'a b"c'; ln -s a.txt link`),
		scripted.Say("Done."), Bash("cp ~/key leak"))
	env.Want(0, "run", "Change things.")
	env.Write(env.Home+"/patch", env.Want(0, "diff", "1").Stdout)
	env.Git("apply", "--reverse", env.Home+"/patch")
	if status := env.Git("status", "--porcelain"); status != "" {
		t.Errorf("the patch, backwards, left:\n%s", status)
	}
	env.Write(env.Home+"/key", Key+"\n")
	env.Want(0, "run", "Leak.")
	Lacks(t, env.Want(0, "diff", "2").Stdout, Key)
}

func TestOneFileAndOneHunk(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"dir/a.txt": twelve, "b.txt": "bee\n"}, Edit("dir/a.txt", "one", "1"), Edit("dir/a.txt", "twelve", "12"), Edit("b.txt", "bee", "wasp"))
	env.Want(0, "run", "Change.")
	hunk := env.Want(0, "diff", "--file", "dir/a.txt", "--hunk", "2").Stdout
	Contains(t, hunk, "@@ hunk 2\n", "+12\n")
	Lacks(t, hunk, "-one", "wasp")

	inDir := env.Command("undo", "1", "--file", "a.txt", "--hunk", "2")
	inDir.Dir = env.Path("dir")
	Contains(t, env.Spawn(inDir).Wait().Stdout, "undo 1, hunk 2 of dir/a.txt")
	env.WantFile("dir/a.txt", "1"+twelve[3:])
	env.Want(0, "undo", "1", "--file", "b.txt")
	env.WantFile("b.txt", "bee\n")
	env.WantFile("dir/a.txt", "1"+twelve[3:])

	for args, want := range map[string]string{
		"undo 1 --hunk 1": "name one", "undo 1 --file b.txt --hunk 2": "it has 1", "diff 1 --file c.txt": "did not change c.txt",
		"undo 9": "no generation 9", "restore 0": "neither", "restore 1 --attempt 1": "no attempt 1", "gc --size much": "such as 500MB",
		"undo 1 --file b.txt --hunk -1": "no hunk", "restore": "needs N",
	} {
		if r := env.Vibed(strings.Fields(args)...); r.Status == 0 || !strings.Contains(r.Stderr, want) {
			t.Errorf("vibed %s: status %d, %s", args, r.Status, r.Stderr)
		}
	}
}

func TestAConflictExitsWithOneAndNamesTheCopy(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"b.txt": "bee\n"}, Edit("b.txt", "bee", "agent"))
	env.Want(0, "run", "Change.")
	env.Write("b.txt", "mine\n")
	aside := filepath.Join(env.Folders().Workspace, "conflicts/2/b.txt")
	Contains(t, env.Want(1, "undo").Stdout, "Conflict in b.txt", aside)
	env.Want(0, "gc", "--size", "0")
	env.WantFile("b.txt", "mine\n")
	env.WantFile(aside, "bee\n")
}

func TestAnUndoAcrossACommitAsksFirst(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"b.txt": "bee\n"}, Edit("b.txt", "bee", "agent"))
	env.Want(0, "run", "Change.")
	env.Git("commit", "-qam", "mine")
	head := env.Git("rev-parse", "HEAD")
	Contains(t, env.Want(1, "undo").Stderr, "HEAD has moved", "--yes")
	env.WantFile("b.txt", "agent\n")
	env.Want(0, "undo", "--yes")
	env.WantFile("b.txt", "bee\n")
	wantList(t, "HEAD", []string{env.Git("rev-parse", "HEAD")}, head)
}

func TestEveryNumberIsListedAndNoneIsReused(t *testing.T) {
	t.Parallel()
	held, release := Held(scripted.Say("Done."))
	defer release()
	env := Start(t, Files{"b.txt": "bee\n"}, Edit("b.txt", "bee", "agent"), held)
	view := env.Attach("test")
	view.Say("Change.")
	env.AwaitRequests(2)
	_, err := view.Send(env.Context(), api.Message{Text: "Later.", Queue: true, Name: "never"})
	Must(t, err)
	Contains(t, env.Want(1, "undo", "1").Stderr, "turn 1 is running")
	Contains(t, env.Want(0, "log").Stdout, "running", "queued", "[never] Later.")
	Contains(t, env.Want(0, "diff", "1").Stdout, "+agent")
	env.Want(0, "stop")
	env.Want(0, "undo")
	env.Want(0, "stop")
	env.Want(0, "run", "Talk.")
	var got []string
	for _, g := range generations(env) {
		got = append(got, fmt.Sprint(g.Number, " ", g.Kind, " ", g.State, " ", g.Verdict, " ", g.Files))
	}
	wantList(t, "the log", got, "1 turn interrupted unchecked [b.txt]", "2 turn interrupted unchecked []",
		"3 undo completed unchecked [b.txt]", "4 turn completed unchecked []")
}

func TestNamesStandForNumbersAndKeepFiles(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"b.txt": "bee\n"})
	for i, name := range []string{"purple", "", "", ""} {
		env.Model.Play(Bash(fmt.Sprint("echo ", i+1, " > b.txt")), scripted.Say("Done."))
		env.Want(0, "run", "--name", name, "Count.")
	}
	Contains(t, env.Vibed("name", "3", "2").Stderr, "cannot be a number")
	env.Want(0, "name", "3", "slower")
	env.Want(0, "restore", "purple")
	env.WantFile("b.txt", "1\n")
	Contains(t, env.Want(0, "gc", "--size", "0").Stdout, "2 generations")
	Contains(t, env.Want(0, "diff", "slower").Stdout, "+3")
	Contains(t, env.Want(1, "diff", "2").Stderr, "dropped")
	// The store no longer has 2 and 4, but they cancel out against 5.
	Contains(t, env.Want(0, "restore", "purple").Stdout, "Nothing to do")
	env.Want(0, "restore", "slower")
	env.WantFile("b.txt", "3\n")
}

func TestATurnThatWasKilledCanBeUndone(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": twelve, "b.txt": "bee\n"}, Edit("a.txt", "one", "1"), Bash("rm b.txt; echo new > c.txt; : > ~/ran; sleep 60"))
	view := env.Attach("test")
	view.Say("Change.")
	env.AwaitFile(env.Home + "/ran")
	Must(t, syscall.Kill(view.Welcome.Pid, syscall.SIGKILL))
	Until(t, "the daemon's end", func() bool { _, err := view.State(env.Context()); return err != nil })
	g := generations(env)[0]
	wantList(t, "files", g.Files, "a.txt", "b.txt", "c.txt")
	wantList(t, "state", []event.State{g.State}, event.Failed)
	env.Want(0, "undo")
	wantList(t, "git status", []string{env.Git("status", "--porcelain")}, "")
}

func TestAStoreThatIsGoneIsAnError(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"b.txt": "bee\n"}, Edit("b.txt", "bee", "agent"))
	env.Want(0, "run", "Change.")
	Must(t, os.RemoveAll(filepath.Join(env.Folders().Workspace, "generations.git")))
	Contains(t, env.Want(1, "undo").Stderr, "generation 1 is not in the store")
	env.WantFile("b.txt", "agent\n")
	wantList(t, "files", generations(env)[0].Files, "b.txt")
}

func TestReadingAndEditingScanNothing(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"b.txt": "bee\n"}, Bash("ls", "git status"), Edit("b.txt", "bee", "agent"), scripted.Say("Done."), Bash("touch c"))
	snapshot := filepath.Join(env.Folders().Workspace, "generations.git", "snapshot")
	env.Want(0, "run", "Change.")
	env.WantNoFile(snapshot)
	env.Want(0, "run", "Run.")
	env.AwaitFile(snapshot)
}

func TestAnUndoSparesAnIgnoredFileThatWasMoved(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{".gitignore": "*.local\n", "old.txt": "old\n"}, Bash("mv notes.local notes.txt; mv old.txt moved.txt; echo new > new.txt"))
	env.Write("notes.local", "mine\n")
	for _, name := range []string{"notes.local", "old.txt"} {
		Must(t, os.Chtimes(env.Path(name), time.Time{}, time.Now().Add(-time.Hour)))
	}
	env.Want(0, "run", "Move.")
	Contains(t, env.Want(0, "undo").Stdout, "notes.txt (perhaps moved")
	env.WantFile("notes.txt", "mine\n")
	env.WantFile("old.txt", "old\n")
	env.WantNoFile("moved.txt", "new.txt")
}

func TestOnlyTheUsersOwnFileSetsTheCap(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"vibed.toml": "store_limit_mib = 1\n", "big": strings.Repeat("x", 600<<10)})
	grow := func() string {
		env.Model.Play(Bash("echo more >> big"))
		return env.Want(0, "run", "Go.").Stderr
	}
	Contains(t, grow(), "store_limit_mib is ignored here")
	wantList(t, "covered", generations(env)[0].Files, "big")
	env.Configure("store_limit_mib = 1\n")
	grow()
	Contains(t, env.Want(0, "diff", "2").Stderr, "no room in the store")
}
