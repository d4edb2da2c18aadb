package core_test

import (
	"os/exec"
	"strings"
	"testing"

	"vibed/internal/event"
	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
)

const wantsRight = "grep -q right a.txt || { echo broke-$((6*7)); exit 1; }"

func ended(t *testing.T, r Result) event.Event {
	events := parse(t, r.Stdout)
	return events[len(events)-1]
}

func TestAFailedCheckGoesBackToTheModel(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": "right\n"}, Edit("a.txt", "right", "wrong"), scripted.Say("The tests pass."), Edit("a.txt", "wrong", "all right"))
	r := env.Want(0, "run", "--check", wantsRight, "--require-check", "Do it.")
	Same(t, "the answer", r.Stdout, "Done.\n")
	Contains(t, r.Stderr, "broke-42", "round 1 of 1", "The check passed")
	Contains(t, env.Heard().Text(), "broke-42")
	Lacks(t, env.Heard().Text(), "failing before")
	Contains(t, env.Want(0, "log", "--json").Stdout, `"verdict":"passed"`, `"attempts":1`)
	Contains(t, env.Want(0, "diff", "1", "--attempt", "1").Stdout, "+wrong")
}

func TestTheModelsWordIsNoVerdict(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": "right\n"}, Edit("a.txt", "right", "wrong"), scripted.Say("The tests pass."))
	env.Configure("repairs = 0\n")
	env.Setenv("VIBED_CHECK", wantsRight)
	Same(t, "the verdict", ended(t, env.Want(3, "run", "--json", "Do it.")).Verdict, event.FailedCheck)
	Same(t, "requests", len(env.Model.Requests()), 2)
}

func TestTheCheckRunsOnceForEachStateOfTheFiles(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": "a\n", "b c.txt": "b\n"})
	check := []string{"run", "--check", `echo "[$VIBED_CHANGED_FILES]" >> ~/runs; date +%N > cache`, "Do it."}
	env.Want(0, check...)
	env.WantNoFile(env.Home + "/runs")
	env.Model.Play(Edit("a.txt", "a", "1"), Edit("b c.txt", "b", "2"), scripted.Call("check", nil))
	env.Want(0, check...)
	Contains(t, env.Heard().Results()[2], "The check passed")
	env.WantFile(env.Home+"/runs", "[a.txt\nb c.txt]\n")

	env.Model.Play(Edit("a.txt", "1", "right"), scripted.Call("check", nil), Edit("a.txt", "right", "wrong"))
	env.Want(3, "run", "--check", wantsRight, "Do it.")
}

func TestWhatProvesNothingIsUncheckedAndNotRepaired(t *testing.T) {
	t.Parallel()
	for reason, flags := range map[string][]string{
		"is missing":              {"--check", "no-such-program"},
		"did not finish":          {"--check", "sleep 100"},
		"killed":                  {"--check", "kill -9 $$"},
		"changed while":           {"--check", "echo right > a.txt"},
		"nobody was there":        {"--check", "true", "--mode", "ask"},
		"rule":                    {"--check", "git push"},
		"none was found":          nil,
		"the check is turned off": {"--check", "none"},
	} {
		t.Run(reason, func(t *testing.T) {
			t.Parallel()
			env := Start(t, Files{"a.txt": "old\n"}, Edit("a.txt", "old", "new"))
			settings := "[policy]\ndeny = [\"git push *\"]\n"
			if reason == "did not finish" {
				settings = "check_timeout = 1\n"
			}
			env.Configure(settings)
			end := ended(t, env.Want(3, append([]string{"run", "--json", "--require-check", "Do it."}, flags...)...))
			Same(t, "the verdict", end.Verdict, event.Unchecked)
			Contains(t, end.Reason, reason)
			Same(t, "requests", len(env.Model.Requests()), 2)
		})
	}
}

func TestOnTheHostTheCheckAsksOnceASession(t *testing.T) {
	t.Parallel()
	for answer, verdict := range map[event.Answer]string{event.Allow: event.Passed, event.Deny: event.Unchecked} {
		t.Run(string(answer), func(t *testing.T) {
			t.Parallel()
			env := Start(t, nil, Write("a", "a"), scripted.Say("Done."), Write("b", "b"))
			env.Setenv("VIBED_MODE", "ask")
			env.Setenv("VIBED_CHECK", "test -e a")
			view := env.Attach("person")
			view.Say("One.")
			view.Decide(view.Await(event.ApprovalOpened, 1), answer)
			Same(t, "the first verdict", view.AwaitEnd(1).Verdict, verdict)
			Same(t, "the second", view.AwaitEnd(view.Say("Two.")).Verdict, verdict)
		})
	}
}

func TestACheckIsSkippedFromAnEditor(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": "a\n"}, Write("b", "b"))
	ed, run := env.Editor(nil), env.Spawn(env.Command("run", "--wait", "--check", "sleep 100", "Do it."))
	ed.Pick("a.txt", "vibe: skip the check")
	r := run.Wait()
	Same(t, "status", r.Status, 0)
	Contains(t, r.Stderr, "Unchecked: the check was skipped by editor.")
}

func TestTheVerdictNamesOldFailuresAndChangedTests(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": "old\n", "a_test.sh": "one\n", "b_test.sh": "one\n", "c_test.sh": "one\n"}, scripted.Call("check", nil),
		Edit("a_test.sh", "one", "two"), Edit("b_test.sh", "one\n", "one\nmore\n"), Bash("rm c_test.sh"))
	reason := ended(t, env.Want(3, "run", "--json", "--check", wantsRight, "Do it.")).Reason
	Contains(t, reason, "failing before", "existing tests: a_test.sh, c_test.sh.")
}

func TestADetectedCheckCoversWhatChanged(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{
		"go.mod": "module m\n", "a/a.go": "package a\n\nconst N = 1\n",
		"a/a_test.go":       "package a\n\nimport \"testing\"\n\nfunc TestN(t *testing.T) {\n\tif N != 2 {\n\t\tt.Fail()\n\t}\n}\n",
		"other/red_test.go": "package other\n\nimport \"testing\"\n\nfunc TestRed(t *testing.T) { t.Fail() }\n",
	}, Edit("a/a.go", "1", "2"))
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	Must(t, err)
	env.Setenv("GOCACHE", strings.TrimSpace(string(cache)))
	env.Setenv("GOTOOLCHAIN", "local")
	env.Write(env.Home+"/.config/go/telemetry/mode", "off")
	cmd := env.Command("run", "Do it.")
	Contains(t, env.Spawn(cmd).WaitFor(10*Patience).Stderr, "The check passed (go test of the packages a)")
}
