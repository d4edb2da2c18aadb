package loop_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
)

func TestCirclesAreWarnedOfAndThenStopped(t *testing.T) {
	t.Parallel()
	for name, cycle := range map[string][]scripted.Reply{
		"one call":       {Read("missing.txt")},
		"timings differ": {Bash("echo FAIL 0.$$s")},
		"to and fro":     {Edit("a.txt", "old", "new"), Bash("cat a.txt"), Edit("a.txt", "new", "old"), Bash("cat a.txt")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			env := Start(t, Files{"a.txt": "old\n"}, times(8, cycle...)...)
			Contains(t, env.Want(1, "run", "Fix it.").Stderr, "was warned", "went round in circles")
			Same(t, "steps", len(env.Model.Requests()), 7*len(cycle))
			Same(t, "warnings", strings.Count(env.Heard().Text(), "Once more will not help"), 1)
			Same(t, "the next answer", env.Want(0, "run", "--continue", "Go on.").Stdout, "Done.\n")
		})
	}
}

func TestHonestRepetitionGoesOn(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": "0\n"}, scripted.Call("bash", map[string]any{"command": "sleep 600", "background": true}))
	env.Model.Play(times(8, scripted.Call("job", map[string]any{"id": 1}))...)
	env.Model.Play(times(8, Bash("sleep 0.01; test -f ready"))...)
	env.Model.Play(times(8, Bash("echo >> count; wc -l count"))...)
	for i := range 8 {
		env.Model.Play(Edit("a.txt", fmt.Sprint(i), fmt.Sprint(i+1)), Bash("echo FAIL; false"))
	}
	Lacks(t, env.Want(0, "run", "Fix it.").Stderr, "warned")
	env.WantFile("a.txt", "8\n")
}

func endless(field string) scripted.Reply {
	return func(ctx context.Context, w http.ResponseWriter, _ scripted.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for ctx.Err() == nil {
			fmt.Fprintf(w, "data: {\"choices\":[{\"delta\":{%q:\"I will now fix it. \"}}]}\n\n", field)
		}
	}
}

func TestAnEndlessReplyIsStopped(t *testing.T) {
	t.Parallel()
	env := Start(t, nil, endless("content"), endless("reasoning_content"))
	Contains(t, env.Want(1, "run", "Fix it.").Stderr, "repeated itself without end, again after a warning")
	Contains(t, env.Heard().Text(), "kept repeating itself")
	env.Want(0, "run", "--continue", "Go on.")
	Same(t, "the history is short", len(env.Heard().Body) < 10_000, true)
}

func TestCallsWrittenAsTextRun(t *testing.T) {
	t.Parallel()
	write := func(name string) string {
		return `{"name": "write_file", "arguments": {"path": "` + name + `", "content": "x"}}`
	}
	cut := scripted.Raw(200, fmt.Sprintf(`data: {"choices":[{"delta":{"content":%q},"finish_reason":"length"}]}`+"\n\n", "<tool_call>"+write("cut")))
	env := Start(t, Files{"doc.txt": "<tool_call>\n" + write("copied") + "\n</tool_call>\n"},
		scripted.Say("<tool_call>["+write("a")+", "+write("b")+"]</tool_call>"),
		scripted.Say("Next.\n<tool_call>\n<function=bash>\n<parameter=command>\ntouch c\n</parameter>\n</function>\n</tool_call>"),
		scripted.Calls(scripted.ToolCall{Name: "Write", Arguments: `{file_path: 'd', "contents": "x",}`}),
		scripted.Calls(scripted.ToolCall{Name: "write_file", Arguments: `{"path": "open", "content": "x"`}),
		cut, Read("doc.txt"), scripted.Say("<tool_call>\n"+write("copied")+"\n</tool_call>"),
		scripted.Say("For example:\n<tool_call>"+write("example")+"</tool_call>"))
	Contains(t, env.Want(0, "run", "Write them.").Stdout, "copied")
	Contains(t, env.Heard().Text(), "so nothing ran")
	Contains(t, env.Want(0, "run", "--continue", "How are calls made?").Stdout, "For example")
	for name, want := range map[string]string{"a": "x", "b": "x", "c": "", "d": "x"} {
		env.WantFile(name, want)
	}
	env.WantNoFile("open", "cut", "copied", "example")

	env.Model.Play(scripted.Say(write("planned")))
	env.Want(0, "run", "--mode", "plan", "Plan.")
	Contains(t, env.Heard().Text(), "Denied")
	env.WantNoFile("planned")
}
