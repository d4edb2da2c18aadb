package custom_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"vibed/internal/api"
	"vibed/internal/event"
	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
)

func hook(on, command string, more ...string) string {
	return fmt.Sprintf("[[hooks]]\non = %q\ncommand = '''%s '''\n%s\n", on, command, strings.Join(more, "\n"))
}

// formatter puts "ugly" right in the text files that the model changes.
var formatter = hook("after_tool", `sed -i s/ugly/neat/ "$VIBED_FILE"`, `tools = ["edit", "write_file"]`, `files = ["*.txt", "!raw/"]`)

func edits(pairs ...[3]string) scripted.Reply {
	var calls []scripted.ToolCall
	for _, p := range pairs {
		calls = append(calls, scripted.ToolCall{Name: "edit", Arguments: map[string]any{"path": p[0], "old_string": p[1], "new_string": p[2]}})
	}
	return scripted.Calls(calls...)
}

func TestAFormatterIsPartOfTheGeneration(t *testing.T) {
	for _, flags := range []string{"--sandbox host", "--sandbox bwrap", "--sandbox host --draft", "--sandbox bwrap --draft"} {
		t.Run(flags, func(t *testing.T) {
			Tool(t, "bwrap")
			const odd = "$(touch pwned); x.txt"
			env := start(t, Files{"a.txt": "one\ntwo ugly\n"},
				Read("a.txt"), edits([3]string{"a.txt", "one", "1"}, [3]string{"a.txt", "two ugly", "2 ugly"}),
				Write("a.txt", "all ugly\n"), Write(odd, "ugly\n"), Write("b.md", "ugly\n"), Write("raw/c.txt", "ugly\n"))
			env.Configure(formatter + hook("turn_end", `echo "$VIBED_CHANGED_FILES" > list`, `files = "*.md"`))
			env.Want(0, append(strings.Fields("run --require-check "+flags), "--check", "grep -q neat a.txt && test -f list", "Go.")...)
			Contains(t, env.Heard().Results()[2], "Edited a.txt", "-2 ugly\n+2 neat")
			Contains(t, env.Heard().Results()[3], "Overwrote a.txt")
			for name, want := range (Files{"a.txt": "all neat\n", odd: "neat\n", "b.md": "ugly\n", "raw/c.txt": "ugly\n", "list": "b.md\n"}) {
				env.WantFile(name, want)
			}
			env.Want(0, "undo")
			env.WantFile("a.txt", "one\ntwo ugly\n")
			env.WantNoFile("list", odd, "pwned")
		})
	}
}

func TestAFormatterRunsThoughTheLastEditIsDenied(t *testing.T) {
	env := start(t, Files{"a.txt": "one\n\n\n\n\n\n\n\ntwo\n"}, edits([3]string{"a.txt", "one", "ugly"}, [3]string{"a.txt", "two", "2"}))
	env.Configure(formatter)
	env.Setenv("VIBED_MODE", "review")
	view := env.Attach("test")
	turn := view.Say("Go.")
	view.Decide(view.Await(event.ApprovalOpened, 1), event.Allow)
	view.Decide(view.Await(event.ApprovalOpened, 2), event.Deny)
	view.Decide(view.Await(event.ApprovalOpened, 3), event.Allow) // the hook
	view.WantEnd(turn, event.Completed)
	Contains(t, env.Read("a.txt"), "neat\n", "two\n")
	Contains(t, said(env), "+neat")
}

func TestAFormatterReachesAnUnsavedBuffer(t *testing.T) {
	Tool(t, "bwrap")
	env := start(t, Files{"a.txt": "one\n"}, Read("a.txt"), Edit("a.txt", "one", "ugly"), Write("a.txt", "typed\nneat\nugly too\n"))
	env.Configure(formatter)
	env.Setenv("VIBED_SANDBOX", "bwrap")
	editor := env.Editor(nil)
	editor.Open("a.txt", "one\n")
	editor.Type("a.txt", "typed\none\n")
	editor.Pick("a.txt", "vibe: fix this")
	env.Attach("test").WantEnd(1, event.Completed)
	Contains(t, env.Heard().Results()[1], " typed\n-ugly\n+neat")
	editor.WantBuffer("a.txt", "typed\nneat\nneat too\n")
	env.WantFile("a.txt", "one\n")
}

func TestOnTheHostAFormatterWaitsForTheSaveAndReachesTheBuffer(t *testing.T) {
	env := start(t, Files{"a.txt": "one\n"}, Edit("a.txt", "one", "ugly"))
	env.Configure(formatter)
	editor, view := env.Editor(nil), env.Attach("test")
	editor.Open("a.txt", "one\n")
	editor.Type("a.txt", "typed\none\n")
	editor.Pick("a.txt", "vibe: fix this")
	Same(t, "the approval", view.Await(event.ApprovalOpened, 1).Kind, event.Save)
	editor.Save("a.txt")
	view.WantEnd(1, event.Completed)
	editor.WantBuffer("a.txt", "typed\nneat\n")
	env.WantFile("a.txt", "typed\nneat\n")
	env.Want(0, "undo")
	editor.WantBuffer("a.txt", "typed\none\n")
}

func TestAHookRefusesButNeverAllows(t *testing.T) {
	env := start(t, Files{"kept/a": "hush"}, Bash("touch no; : push"), Bash("touch yes"), Bash("rm kept/a"),
		scripted.Call("subagent", map[string]any{"task": "Look."}), Read("kept/a"), scripted.Say("Nothing."))
	env.Configure("[policy]\ndeny = [\"rm *\"]\n" +
		hook("before_tool", `cat >> facts; case $VIBED_COMMAND in *push*) echo "No pushing."; exit 2;; esac; env > variables`, `tools = "bash"`) +
		hook("before_tool", `echo "Keep out." >&2; exit 2`, `files = "kept/**"`))
	env.Want(0, "run", "Go.")
	results := env.Heard().Results()
	Same(t, "the refusal", results[0], "Denied by a hook: No pushing.")
	Contains(t, results[2], "Denied")
	env.WantNoFile("no")
	env.WantFile("yes", "")
	env.WantFile("kept/a", "hush")
	requests := env.Model.Requests()
	Same(t, "what the subagent read", requests[len(requests)-2].Results()[0], "Denied by a hook: Keep out.")
	Lacks(t, env.Read("variables"), Key)

	var facts struct {
		Hook, Tool, Command string
		Turn                int
		Arguments           map[string]string
	}
	Must(t, json.NewDecoder(strings.NewReader(env.Read("facts"))).Decode(&facts))
	Same(t, "the facts", fmt.Sprint(facts), "{before_tool bash touch no; : push 1 map[command:touch no; : push]}")
}

func TestNoLinkLeadsAroundAGuard(t *testing.T) {
	t.Parallel()
	for _, flags := range []string{"", "--draft"} {
		t.Run(flags, func(t *testing.T) {
			env := start(t, Files{"gen/a": "made"}, Bash("ln -s gen alias"), Write("alias/b", "by hand"))
			env.Configure(hook("before_tool", `echo "Generated."; exit 2`, `files = "gen/**"`))
			env.Want(0, strings.Fields("run Go. "+flags)...)
			Same(t, "the result", env.Heard().Results()[1], "Denied by a hook: Generated.")
			env.WantNoFile("gen/b")
		})
	}
}

func TestFailingHooksAreShownAndBreakNothing(t *testing.T) {
	env := start(t, nil, Write("a.txt", "one\n"))
	env.Configure(hook("turn_start", "echo The branch is heron.") + hook("before_tool", "no-such-program") +
		hook("after_tool", "sleep 600", "timeout = 1") + hook("turn_end", "echo Broken.; exit 3"))
	r := env.Want(0, "run", "Go.")
	Contains(t, r.Stderr, "no-such-program` failed", "Timed out after 1 s", "Broken.")
	Contains(t, env.Model.Requests()[0].Text(), "printed:\nThe branch is heron.")
	Contains(t, env.Heard().Results()[0], "Created a.txt", "Timed out")
}

func TestAHookNeedNotReadItsInput(t *testing.T) {
	env := start(t, nil, scripted.Call("bash", map[string]any{"command": "sleep 600", "background": true}),
		Write("a.txt", strings.Repeat("more than a pipe holds\n", 4000)), scripted.Call("job", map[string]any{"id": 1}))
	env.Configure(hook("before_tool", "true"))
	Lacks(t, env.Want(0, "run", "Go.").Stderr, "failed")
	Contains(t, env.Heard().Results()[2], "Job 1 is running")
}

func TestARepositorysHooksNeedTrustAndStayInTheSandbox(t *testing.T) {
	Tool(t, "bwrap")
	env := start(t, nil)
	env.Write("vibed.toml", hook("turn_start", "touch ran "+env.Home+"/escaped"))
	env.Setenv("VIBED_SANDBOX", "bwrap")
	Contains(t, env.Want(0, "run", "Go.").Stderr, "vibed trust", "touch ran")
	env.WantNoFile("ran")
	env.Want(0, "trust", "--yes")
	Contains(t, env.Want(0, "run", "--mode", "plan", "Go.").Stderr, "does not run in plan mode")
	env.WantNoFile("ran")
	env.Want(0, "run", "--mode", "ask", "Go.")
	env.WantFile("ran", "")
	env.WantNoFile(env.Home + "/escaped")
	env.Write("vibed.toml", hook("turn_start", "touch other"))
	env.Want(0, "run", "Go.")
	env.WantNoFile("other")
}

func TestWithoutASandboxAHookAsksOnceASession(t *testing.T) {
	env := start(t, nil, Write("a.txt", "ugly\n"), scripted.Say("Done."), Write("b.txt", "ugly\n"), Write("c.txt", "ugly\n"))
	env.Configure(formatter)
	env.Setenv("VIBED_MODE", "ask")
	Contains(t, env.Want(0, "run", "Go.").Stderr, "nobody is there to ask")
	env.WantFile("a.txt", "ugly\n")
	view := env.Attach("test")
	turn := view.Say("Go.")
	view.Decide(view.Await(event.ApprovalOpened, 1), event.Allow)
	view.WantEnd(turn, event.Completed)
	env.WantFile("c.txt", "neat\n")
	Lacks(t, notices(view), "failed")
}

func TestAHookGuardsAnOutsideModelsReads(t *testing.T) {
	env := start(t, Files{"a": "hush"})
	env.Configure(hook("before_tool", "echo Keep out.; exit 2", `tools = "read_*"`))
	view := env.Attach("test")
	receipt, err := view.CallTool(env.Context(), api.ToolCall{Tool: "read_file", Arguments: []byte(`{"path":"a"}`)})
	Must(t, err)
	Same(t, "an answer that passed the hook by", receipt.Result, nil)
	Same(t, "the result", view.Await(event.ToolFinished, 1).Output, "Denied by a hook: Keep out.")
}

func TestBadHooksNameTheirFault(t *testing.T) {
	env := start(t, nil)
	for settings, want := range map[string]string{
		hook("PostToolUse", "true"):                        "not one of turn_start",
		hook("after_tool", "true", `tools = "edit|write"`): "not one tool's name",
		hook("after_tool", "true", `file = "*.go"`):        `"file" is not one of`,
		hook("turn_end", "true", `tools = ["edit"]`):       "takes no tools",
		"[[hooks]]\non = \"turn_end\"\n":                   "needs both on and command",
	} {
		env.Configure(settings)
		Contains(t, env.Want(2, "run", "Go.").Stderr, "config.toml:1", want)
	}
}
