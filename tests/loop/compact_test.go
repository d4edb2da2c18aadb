package loop_test

import (
	"context"
	"database/sql"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	_ "modernc.org/sqlite"

	"vibed/internal/api"
	"vibed/internal/event"
	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
)

func numbered(lines int) string {
	var text strings.Builder
	for i := range lines {
		fmt.Fprintf(&text, "this is line %d of a long file\n", i+1)
	}
	return text.String()
}

func pages(n int) (replies []scripted.Reply) {
	for i := range n {
		replies = append(replies, scripted.Call("read_file", map[string]any{"path": "long.txt", "offset": i + 1}))
	}
	return replies
}

func small(t *testing.T, window int, replies ...scripted.Reply) *Env {
	env := Start(t, Files{"long.txt": numbered(3000), "a.txt": "old\n", "AGENTS.md": "Use tabs."}, replies...)
	env.Model.Limit(window)
	env.Setenv("VIBED_CONTEXT_WINDOW", strconv.Itoa(window))
	return env
}

func TestATurnCompactsBeforeASmallWindowFills(t *testing.T) {
	t.Parallel()
	env := small(t, 4000, Read("a.txt"))
	env.Model.Play(append(pages(12), Write("a.txt", "new\n"))...)
	Contains(t, env.Want(0, "run", "Keep the name Ünïque.").Stderr, "Compacted the conversation")
	Same(t, "overflows", env.Model.Overflows(), 0)
	requests, breaks := env.Model.Requests(), 0
	for i, request := range requests {
		Contains(t, request.Text(), "Keep the name Ünïque.", "Use tabs.")
		if i > 0 && !extends(t, requests[i-1], request) {
			breaks++
			Contains(t, request.Text(), "A summary.", "The last step")
			Lacks(t, request.Text(), "[...]")
		}
	}
	Same(t, "requests that do not extend the last", breaks, len(logged(env, event.Compacted)))
	Contains(t, env.Heard().Text(), "you have not read it")
	env.WantFile("a.txt", "old\n")
	step := logged(env, event.StepFinished)[0]
	Same(t, "window", step.Window, 4000)
	Same(t, "filled", step.Filled, step.Usage.Input+step.Usage.Output)
}

func TestAnOverflowCompactsAndGoesOn(t *testing.T) {
	t.Parallel()
	env := small(t, 4000, pages(12)...)
	env.Setenv("VIBED_CONTEXT_WINDOW", "")
	Same(t, "answer", env.Want(0, "run", "Read on.").Stdout, "Done.\n")
	Same(t, "overflows", env.Model.Overflows(), 1)
	Same(t, "results", len(logged(env, event.ToolFinished)), 12)
}

func TestAnOverflowThatNamesNoWindow(t *testing.T) {
	t.Parallel()
	refusal := scripted.Raw(400, `{"error":{"code":"context_length_exceeded","message":"too long"}}`)
	env := Start(t, Files{"long.txt": numbered(3000)}, Read("long.txt"), refusal, Read("long.txt"))
	env.Model.Play(times(4, refusal)...)
	Contains(t, env.Want(1, "run", "Read on.").Stderr, "compacting did not help")
	requests := env.Model.Requests()
	Same(t, "the second try is shorter", len(requests[2].Body) < len(requests[1].Body)*2/3, true)
	env.Want(0, "run", "--continue", "Go on.")
	Contains(t, env.Heard().Text(), "Read on.", "Go on.")
}

func TestReportedUsageCountsAcrossARestart(t *testing.T) {
	t.Parallel()
	env := Start(t, nil, scripted.Using(scripted.Usage{Input: 19_000, Output: 5}, scripted.Say("First answer.")))
	env.Setenv("VIBED_CONTEXT_WINDOW", "20000")
	env.Want(0, "run", "First task.")
	env.Want(0, "stop")
	env.Want(0, "run", "--continue", "Second task.")
	heard := env.Heard()
	Contains(t, heard.Text(), "First task.", "A summary.")
	Same(t, "the last message", heard.Messages[len(heard.Messages)-1].Content, "Second task.")
}

func TestCompactionNeedsNoSummary(t *testing.T) {
	t.Parallel()
	for name, reply := range map[string]scripted.Reply{
		"refused": scripted.Raw(400, `{"error":{"message":"no"}}`), "overflows": scripted.Overflow(4000),
		"blank": scripted.Say(" "), "far too long": scripted.Say(numbered(2000)),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			env := small(t, 4000, pages(8)...)
			env.Model.Summarize(reply)
			Same(t, "answer", env.Want(0, "run", "Read on.").Stdout, "Done.\n")
			Same(t, "overflows", env.Model.Overflows(), 0)
			Contains(t, env.Heard().Text(), "Read on.", "was compacted")
		})
	}
}

func TestWhatDoesNotFitSaysWhereTheRestIs(t *testing.T) {
	t.Parallel()
	env := small(t, 4000, Read("long.txt"), Bash("head -500 long.txt; echo "+Key))
	env.Want(0, "run", "Look.")
	results := logged(env, event.ToolFinished)
	Contains(t, results[0].Output, "For more, read with offset=")
	Lacks(t, results[0].Output, "left out")
	Same(t, "both are short", len(results[0].Output) < 4000 && len(results[1].Output) < 4000, true)
	whole := func(text string) string {
		data, err := os.ReadFile(regexp.MustCompile(`/\S+output-\d+\.txt`).FindString(text))
		Must(t, err)
		return string(data)
	}
	Contains(t, whole(results[1].Output), numbered(500), "[hidden key]")

	env.Want(0, "run", "Start. "+numbered(2000)+"End.")
	Contains(t, env.Heard().Text(), "Start.", "End.")
	Contains(t, whole(env.Heard().Text()), numbered(2000))
	Same(t, "overflows", env.Model.Overflows(), 0)
}

// The dropped events are made unreadable, so a daemon that loaded them could not go on.
func TestARestartStartsFromTheCompaction(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": "a dropped result\n"}, Read("a.txt"))
	summary, release := Held(scripted.Say("Notes with " + Key))
	env.Model.Summarize(summary)
	view := env.Attach("tester")
	view.WantEnd(view.Say("First task."), event.Completed)
	receipt, err := view.Compact(env.Context(), api.Target{})
	Must(t, err)
	view.Await(event.StepStarted, 3)
	view.Say("Said meanwhile.")
	release()
	view.WantEnd(receipt.Turn, event.Completed)
	view.WantEnd(view.Say("Second task."), event.Completed)
	before := env.Heard()
	Contains(t, before.Text(), "First task.", "Notes with [hidden key]", "Said meanwhile.", "Second task.")
	Lacks(t, before.Text(), "a dropped result")
	env.Want(0, "stop")

	logs, _ := filepath.Glob(filepath.Join(env.Folders().Workspace, "*.db"))
	db, err := sql.Open("sqlite", logs[0])
	Must(t, err)
	_, err = db.Exec(`UPDATE events SET json = '{"seq":"unreadable"}' WHERE type = 'tool.finished'`)
	Must(t, err)
	Must(t, db.Close())
	asked := len(env.Model.Requests())
	env.Attach("tester").Say("Third task.")
	env.AwaitRequests(asked + 1)
	Same(t, "the request extends the last", extends(t, before, env.Heard()), true)
}

func TestAMessageQueuedBeforeACompactionIsKept(t *testing.T) {
	t.Parallel()
	first, release := Held(Read("long.txt"))
	env := small(t, 4000, append([]scripted.Reply{first}, pages(5)...)...)
	view := env.Attach("tester")
	view.Say("First task.")
	queued, err := view.Send(env.Context(), api.Message{Text: "Queued task.", Queue: true})
	Must(t, err)
	release()
	view.WantEnd(queued.Turn, event.Completed)
	before, compactions := env.Heard(), len(view.All(event.Compacted))
	Contains(t, before.Text(), "Queued task.", "A summary.")
	env.Want(0, "stop")
	resume(env, "Next.")
	Same(t, "compactions", len(logged(env, event.Compacted)), compactions)
	Same(t, "the request extends the last", extends(t, before, env.Heard()), true)
}

func TestACompactionThatIsCutShortLosesNothing(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": "kept\n"}, Read("a.txt"))
	view := env.Attach("tester")
	receipt, err := view.Compact(env.Context(), api.Target{}) // of nothing
	Must(t, err)
	view.WantEnd(receipt.Turn, event.Completed)
	view.WantEnd(view.Say("Task."), event.Completed)
	before := env.Heard()
	asked := make(chan struct{}, 2)
	env.Model.Summarize(func(ctx context.Context, _ http.ResponseWriter, _ scripted.Request) {
		asked <- struct{}{}
		<-ctx.Done()
	})
	receipt, err = view.Compact(env.Context(), api.Target{})
	Must(t, err)
	<-asked
	_, err = view.Interrupt(env.Context(), api.Target{})
	Must(t, err)
	view.WantEnd(receipt.Turn, event.Interrupted)
	_, err = view.Compact(env.Context(), api.Target{})
	Must(t, err)
	<-asked
	crash(view, env)
	resume(env, "Go on.")
	Same(t, "the request extends the last", extends(t, before, env.Heard()), true)
}

func TestAMessageSentDuringACompactionIsAnswered(t *testing.T) {
	t.Parallel()
	env := Start(t, nil)
	view := env.Attach("tester")
	view.WantEnd(view.Say("Task."), event.Completed)
	summary, release := Held(scripted.Say("Notes."))
	env.Model.Summarize(summary)
	receipt, err := view.Compact(env.Context(), api.Target{})
	Must(t, err)
	turn := view.Say("Meanwhile.")
	release()
	Same(t, "its turn", turn, receipt.Turn+1)
	view.WantEnd(turn, event.Completed)
	Contains(t, env.Heard().Text(), "Notes.", "Meanwhile.")
}

func TestAFailedChecksReportDoesNotPushOutTheTask(t *testing.T) {
	t.Parallel()
	env := small(t, 4000)
	task := "Second task. " + strings.Repeat("Mind this. ", 60) + "That is all."
	env.Want(0, "run", "First task. "+strings.Repeat("Long ago. ", 80))
	env.Model.Play(Write("b.txt", "b\n"), scripted.Say("Written."))
	env.Model.Play(pages(6)...)
	env.Want(3, "run", "--continue", "--check", "cat long.txt; echo the cause; false", task)
	requests := env.Model.Requests()
	Contains(t, requests[3].Text(), "A summary.", "the cause")
	for _, request := range requests[1:] {
		Contains(t, request.Text(), task)
	}
}

func TestManyImagesAreCompactedAway(t *testing.T) {
	t.Parallel()
	env := Start(t, nil)
	for i := range 23 {
		env.Write(fmt.Sprint(i, ".png"), square(t, i+1))
		env.Model.Play(Read(fmt.Sprint(i, ".png")))
	}
	env.Want(0, "run", "Look at them.")
	Same(t, "images before", len(env.Model.Requests()[20].Images()), 20)
	Same(t, "images after", len(env.Heard().Images()), 3)
}

func TestGuestsDoNotReadACompaction(t *testing.T) {
	t.Parallel()
	env := Start(t, nil)
	env.Model.Summarize(scripted.Say("The password is swordfish."))
	env.Want(0, "run", "Task.")
	view, panel := env.Attach("tester"), env.Status()
	for token, want := range map[string]int{panel.GuestToken: 403, panel.Token: 200} {
		status, _, _ := request(t, "POST", panel.URL+"/api/compact?token="+token, Object{})
		Same(t, "status", status, want)
	}
	view.WantEnd(2, event.Completed)
	for token, want := range map[string]bool{panel.GuestToken: false, panel.Token: true} {
		_, _, thread := request(t, "GET", panel.URL+"/api/thread?token="+token, nil)
		Same(t, "the summary is shown", strings.Contains(thread, "swordfish"), want)
	}
}

func residentKiB(pid int) int {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "RssAnon:")
	var size int
	_, _ = fmt.Sscan(rest, &size)
	return size
}

// Each step reads 12 KB, so a daemon that kept them would grow by 8 MB between the two looks.
func TestAThousandStepsTakeFlatMemory(t *testing.T) {
	t.Parallel()
	env := small(t, 16_000)
	env.Configure("max_steps = 1001")
	env.Model.Forget()
	pid, sizes := env.Status().Pid, make(chan int, 1000)
	for _, page := range pages(1000) {
		env.Model.Play(scripted.After(func(context.Context) { sizes <- residentKiB(pid) }, page))
	}
	result := env.Spawn(env.Command("run", "Read it all.")).WaitFor(5 * time.Minute)
	if result.Status != 0 || len(sizes) != 1000 {
		t.Fatalf("it exited with %d after %d steps:\n%s", result.Status, len(sizes), result.Stderr[max(len(result.Stderr)-1000, 0):])
	}
	var mean [10]int
	for i := range 1000 {
		mean[i/100] += <-sizes / 100
	}
	t.Logf("KiB by hundreds of steps: %v, with %d compactions", mean, strings.Count(result.Stderr, "Compacted"))
	if early, late := mean[2], mean[9]; early == 0 || late-early > max(3<<10, early/8) {
		t.Errorf("the daemon grew from %d to %d KiB", early, late)
	}
	Same(t, "overflows", env.Model.Overflows(), 0)
	Contains(t, env.Heard().Text(), "Read it all.", "Use tabs.")
}
