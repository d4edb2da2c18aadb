package drafts_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"vibed/internal/event"
	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
)

var project = Files{"a.txt": seven, "b.txt": "bee\n", ".gitignore": "node_modules\n.venv\n"}

func TestADraftIsTheProjectToTheModel(t *testing.T) {
	everywhere(t, project, func(t *testing.T, env *Env) {
		env.Write("node_modules/dep/index.js", "dep\n")
		index := env.Read(".git/index")
		env.Model.Play(
			Write(env.Path("new/c.txt"), "needle\n"), Read("new/c.txt"), Read("new/C.md"),
			scripted.Call("grep", Object{"pattern": "needle", "path": env.Path("new")}), scripted.Call("glob", Object{"pattern": "**/*.txt"}),
			Bash("cd "+env.Root+" && pwd && cat node_modules/dep/index.js && echo spoiled >node_modules/dep/index.js && echo wasp >"+env.Path("b.txt")),
			Bash("git status --short; git diff; git log --oneline"),
			meanwhile(func() {
				env.WantFile("b.txt", "bee\n")
				env.WantNoFile("new")
			}, done),
		)
		run := env.Want(0, "run", "--draft", "--check", "grep -q wasp b.txt", "go")
		Contains(t, results(env), "new/c.txt:1:needle", "its folder has c.txt", env.Root+"\ndep\n", " M b.txt\n?? new/", "-bee\n+wasp", " start")
		Lacks(t, env.Heard().Text(), env.Folders().Draft())
		Contains(t, run.Stderr, "passed", "node_modules")
		env.WantFile("b.txt", "wasp\n")
		env.WantFile("new/c.txt", "needle\n")
		env.WantFile("node_modules/dep/index.js", "dep\n")
		env.WantFile(".git/index", index)
		env.Want(0, "undo")
		env.WantFile("b.txt", "bee\n")
	})
}

func TestTheNextDraftStartsFromTheWorkspace(t *testing.T) {
	everywhere(t, project, func(t *testing.T, env *Env) {
		env.Configure("draft = true\nrepairs = 0\n")
		env.Model.Play(Bash("echo wrong >b.txt; echo left >c.txt; rm a.txt"), done, Bash("cat *.txt"), done)
		Contains(t, env.Want(3, "run", "--check", "! grep -q wrong b.txt", "go").Stderr, "did not land", "vibed restore 1")
		env.WantFile("a.txt", seven)
		env.Write("d.txt", "mine\n")
		env.Want(0, "run", "--continue", "look")
		Contains(t, results(env), seven+"bee\nmine\n")
		Contains(t, env.Heard().Text(), "did not land")
		env.Want(0, "restore", "1")
		env.WantFile("c.txt", "left\n")
		env.WantNoFile("a.txt")
	})
}

func TestTheUsersEditsFlowInAndStayTheirs(t *testing.T) {
	everywhere(t, project, func(t *testing.T, env *Env) {
		env.Model.Play(
			Bash("sed s/one/1/ a.txt >x; cat x >a.txt; rm x"),
			meanwhile(func() {
				env.Write("a.txt", strings.Replace(seven, "seven", "7", 1))
				env.Write("deep/er/c.txt", "sea\n")
				Must(t, os.Remove(env.Path("b.txt")))
			}, Bash("cat a.txt deep/er/c.txt; ls; echo more >d.txt")),
			meanwhile(func() { env.Write("deep/er/c.txt", "late\n") }, done),
		)
		run := env.Want(0, "run", "--draft", "--require-check", "--check", "grep -q late deep/er/c.txt", "go")
		Contains(t, results(env), "1\ntwo\nthree\nfour\nfive\nsix\n7\nsea\na.txt\ndeep\n")
		Contains(t, run.Stderr, "changed a.txt, d.txt.")
		Lacks(t, run.Stderr, "did not land")
		env.Want(0, "undo")
		env.WantFile("a.txt", strings.Replace(seven, "seven", "7", 1))
		env.WantFile("deep/er/c.txt", "late\n")
	})
}

func TestWhatCannotLandIsKeptAndNamed(t *testing.T) {
	t.Parallel()
	env := Start(t, project)
	env.Model.Play(
		Bash("echo agent >b.txt; echo fine >c.txt; head -c 22000000 /dev/zero >big"),
		meanwhile(func() { env.Write("b.txt", "mine\n") }, Bash("cat b.txt")), done,
	)
	run := env.Want(0, "run", "--draft", "go")
	Contains(t, results(env), "mine\n", "the same lines as you in b.txt")
	aside, big := filepath.Join(env.Folders().Workspace, "conflicts/1/b.txt"), filepath.Join(env.Folders().Workspace, "unlanded/1/big")
	Contains(t, run.Stderr, aside, "did not land: big", filepath.Dir(big))
	env.WantFile("b.txt", "mine\n")
	env.WantFile("c.txt", "fine\n")
	env.WantFile(aside, "agent\n")
	Same(t, "the size of what was kept", len(env.Read(big)), 22000000)
}

func TestWhatABackgroundJobWroteIsKept(t *testing.T) {
	t.Parallel()
	env := Start(t, project)
	job := "until test -e ~/go; do sleep 0.01; done; echo late >made; touch a.txt ~/wrote"
	env.Model.Play(scripted.Call("bash", Object{"command": job, "background": true}), Bash("true >b.txt"), meanwhile(func() {
		env.Write(env.Home+"/go", "")
		env.AwaitFile(env.Home + "/wrote")
	}, done))
	Contains(t, env.Want(0, "run", "--draft", "go").Stderr, "did not land: made.")
	env.WantFile(env.Folders().Workspace+"/unlanded/1/made", "late\n")
}

func TestUnsavedBuffersAreInTheDraft(t *testing.T) {
	t.Parallel()
	env := Start(t, project)
	env.Status()
	editor := env.Editor(nil)
	editor.Open("a.txt", seven)
	editor.Type("a.txt", seven+"unsaved\n")
	editor.Sync()
	env.Model.Play(Read("a.txt"), Edit("a.txt", "one", "1"), Bash("cat a.txt"), meanwhile(func() {
		editor.WantBuffer("a.txt", seven+"unsaved\n")
		editor.Type("a.txt", seven+"typed on\n")
		editor.Sync()
	}, done))
	env.Want(0, "run", "--draft", "--require-check", "--check", "grep -q 'typed on' a.txt", "go")
	Contains(t, results(env), "1\ntwo\nthree\nfour\nfive\nsix\nseven\nunsaved\n")
	editor.WantBuffer("a.txt", "1"+seven[3:]+"typed on\n")
	env.WantFile("a.txt", seven)
}

func TestOnlyACompletedTurnLands(t *testing.T) {
	t.Parallel()
	held, _ := Held(done)
	env := Start(t, project, Bash("echo 1 >b.txt"), scripted.Raw(400, `{"error":{"message":"no"}}`), Bash("echo 2 >b.txt"), done, Bash("echo 3 >b.txt"), held)
	Contains(t, env.Want(1, "run", "--draft", "go").Stderr, "since the turn failed")
	Contains(t, env.Want(3, "run", "--draft", "--require-check", "go").Stderr, "since the check was required")
	run := env.Spawn(env.Command("run", "--draft", "go"))
	env.AwaitRequests(6)
	Must(t, run.Process.Signal(os.Interrupt))
	Contains(t, run.Wait().Stderr, "since the turn was interrupted")
	env.WantFile("b.txt", "bee\n")
	env.Want(0, "restore", "3")
	env.WantFile("b.txt", "3\n")
}

func TestACrashLosesNothingOfADraft(t *testing.T) {
	t.Parallel()
	env := Start(t, project)
	started := filepath.Join(env.Home, "started")
	env.Model.Play(Write("c.txt", "edited\n"), Bash("echo command >b.txt; touch "+started+"; sleep 600"), Bash("cat b.txt; touch e.txt"), done)
	daemon := env.Status().Pid
	run := env.Spawn(env.Command("run", "--draft", "go"))
	env.AwaitFile(started)
	Must(t, syscall.Kill(daemon, syscall.SIGKILL))
	Contains(t, run.Wait().Stderr, "vibed restore 1")
	env.Want(0, "run", "--draft", "go on")
	Contains(t, results(env), "bee\n")
	env.Want(0, "restore", "1")
	env.WantFile("b.txt", "command\n")
	env.WantFile("c.txt", "edited\n")
}

func TestACheckThatWouldReadTheOriginalGivesNoVerdict(t *testing.T) {
	everywhere(t, project, func(t *testing.T, env *Env) {
		env.Write(".venv/lib/python3.12/site-packages/__editable__.app.pth", env.Root+"\n")
		env.Model.Play(Bash("echo wasp >b.txt"), done)
		env.Configure("draft = true\ncheck = 'grep -q wasp b.txt'\n")
		view := env.Attach("test")
		ended := view.AwaitEnd(view.Say("go"))
		if strings.HasSuffix(t.Name(), "bwrap") {
			Same(t, "the verdict", ended.Verdict, event.Passed)
		} else {
			Same(t, "the verdict", ended.Verdict, event.Unchecked)
			Contains(t, ended.Reason, "editable Python install")
		}
		env.WantFile("b.txt", "wasp\n")
	})
}

func TestThePolicyFollowsTheDraftsLinks(t *testing.T) {
	t.Parallel()
	env := Start(t, project)
	env.Write(env.Home+"/private", "hidden words\n")
	Must(t, os.Symlink(env.Path("b.txt"), env.Path("back")))
	env.Model.Play(Bash("ln -s "+env.Home+"/private out"), Read("out"), Read("back"), Edit("back", "bee", "wasp"),
		meanwhile(func() { env.WantFile("b.txt", "bee\n") }, done))
	Contains(t, env.Want(0, "run", "--draft", "--check", "true", "go").Stderr, "back is an absolute link")
	Lacks(t, results(env), "hidden words")
	env.WantFile("b.txt", "wasp\n")
}

func TestARepositoryCannotTurnDraftsOff(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"vibed.toml": "draft = false\n"}, Bash("touch new"), done)
	env.Configure("draft = true\nrepairs = 0\n")
	Contains(t, env.Want(3, "run", "--check", "test ! -e new", "go").Stderr, "draft = false")
	env.WantNoFile("new")
}

func TestAGuestWorksInADraftIfTheDaemonWasToldTo(t *testing.T) {
	t.Parallel()
	env := Start(t, project, Bash("touch new"), done)
	env.Configure("check = 'test ! -e new'\nrepairs = 0\n")
	view := serve(env, "--draft")
	sent, err := http.Post(view.Welcome.URL+"/api/messages?token="+view.Welcome.GuestToken, "application/json",
		strings.NewReader(`{"text": "go", "draft": false}`))
	Must(t, err)
	sent.Body.Close()
	Same(t, "the verdict", view.AwaitEnd(1).Verdict, event.FailedCheck)
	env.WantNoFile("new")
}
