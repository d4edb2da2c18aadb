package crash_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"vibed/internal/api"
	"vibed/internal/event"
	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
)

// A story is what a user and a model do with one daemon. No scene changes a file twice, so a file's legal
// contents are those between the scenes. Only what is under made/ may be cut off, since commands write it.
type story struct {
	name   string
	scenes []string // in which to kill
	tell   func(*run)
}

var stories = []story{
	{"turn", []string{
		"start", "message", "stream", "edit", "edit-again", "large-write", "in-place-write", "new-file", "approval", "baseline",
		"command", "hook", "mcp", "background", "steer-and-queue", "check", "repair", "record", "queued-turn",
	}, tellTurn},
	{"back", []string{"undo", "restore", "collect", "compact"}, tellGoingBack},
	{"draft", []string{"draft-copy", "draft-command", "landing"}, tellDraft},
}

var done = scripted.Say("Done.")

func tellTurn(r *run) {
	r.reply("stream", streamed("Let me look.", Read("a.txt")))
	r.reply("edit", Edit("a.txt", "two", "broken"))
	r.reply("edit-again", Edit("a.txt", "broken", "still broken"))
	r.reply("large-write", Edit("large.txt", "first", "the very first"))
	r.reply("in-place-write", Edit("linked.txt", "first", "the very first"))
	r.reply("new-file", Write("new/deep/file.txt", "new\n"))
	r.reply("approval", Bash("uname"))
	r.reply("baseline", Bash("mkdir made; echo 1; echo one >made/1; rm gone.txt; echo 2; chmod +x plain.sh"))
	r.reply("command", Bash(`trap 'sleep 0.4; echo last words >made/late; exit' TERM
		for i in 1 2 3 4 5; do seq 1000 >made/$i; echo $i; sleep 0.02; done; mv run.sh moved.sh; ln -s a.txt pointer`))
	r.reply("hook", scripted.After(func(context.Context) { r.userWrites("mine/during.txt") }, Write("hooked.txt", "hooked\n")))
	r.reply("mcp", scripted.Call("stubborn__fork", nil))
	r.reply("background", scripted.Calls(
		scripted.ToolCall{Name: "bash", Arguments: map[string]any{"command": "sleep 600", "background": true}},
		scripted.ToolCall{Name: "bash", Arguments: map[string]any{"command": `(trap '' TERM; setsid env -i sleep 600 >/dev/null 2>&1 &)`}},
	))
	r.reply("steer-and-queue", scripted.After(func(context.Context) {
		r.send(api.Message{Text: "And mind the tests."})
		r.send(api.Message{Text: "Then tidy up.", Queue: true})
	}, Read("a.txt")))
	r.reply("check", done)
	r.reply("repair", Edit("a.txt", "still broken", "mended"))
	r.reply("record", done)
	r.reply("queued-turn", Edit("b.txt", "bee", "wasp"))
	r.enter("message")
	r.send(api.Message{Text: "Change it all."})
	if opened, ok := r.await(event.ApprovalOpened, 1); ok {
		_, err := r.view.Answer(r.ctx, api.Answer{Approval: opened.Approval, Decision: event.Allow})
		r.must(err)
	}
	r.await(event.TurnEnded, 2)
}

// upheaval changes every kind of thing that an undo has to bring back.
const upheaval = `rm -r gone.txt run.sh private.txt link closed; chmod +x plain.sh; ln -sfn b.txt other-link
	echo more >>large.txt; echo more >>linked.txt; chmod u+w frozen.txt; echo thawed >frozen.txt; chmod u-w frozen.txt
	rm becomes-folder becomes-link; mkdir becomes-folder; echo in >becomes-folder/in.txt; ln -s b.txt becomes-link
	rm -r becomes-file; echo file >becomes-file; mkdir -p new/deep; echo new >new/deep/tool.sh; chmod 750 new/deep/tool.sh`

func tellGoingBack(r *run) {
	r.reply("", Edit("a.txt", "two", "2"))
	r.reply("", Bash(upheaval))
	r.enter("before")
	r.send(api.Message{Text: "Change it all."})
	r.await(event.TurnEnded, 1)
	for _, scene := range []string{"undo", "restore"} {
		r.enter(scene)
		_, err := r.reversal(scene)(r.ctx, api.Reversal{Selection: api.Selection{Number: 1}})
		r.must(err)
	}
	r.enter("collect")
	_, err := r.view.Collect(r.ctx, api.Collection{})
	r.must(err)
	r.enter("compact")
	_, err = r.view.Compact(r.ctx, api.Target{})
	r.must(err)
	r.await(event.TurnEnded, 2)
}

func tellDraft(r *run) {
	r.reply("", Edit("a.txt", "two", "2"))
	r.reply("draft-command", Bash(upheaval))
	r.reply("landing", done)
	r.enter("draft-copy")
	r.send(api.Message{Text: "Change it all."})
	r.await(event.TurnEnded, 1)
}

// streamed sends text word by word, slowly enough for several events, and then gives the reply.
func streamed(text string, then scripted.Reply) scripted.Reply {
	return func(ctx context.Context, w http.ResponseWriter, heard scripted.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for word := range strings.SplitAfterSeq(text, " ") {
			fmt.Fprintf(w, "data: {\"choices\":[{\"delta\":{\"content\":%q}}]}\n\n", word)
			_ = http.NewResponseController(w).Flush()
			<-time.After(20 * time.Millisecond)
		}
		then(ctx, headless{w}, heard)
	}
}

type headless struct{ http.ResponseWriter }

func (headless) WriteHeader(int) {}

// server is an MCP server that starts a child, and does not end with its input.
const server = `while read -r line; do
	id=${line#*'"id":'}; id=${id%%[,\}]*}
	case $line in
	*'"initialize"'*) answer='"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}' ;;
	*tools/list*) answer='"result":{"tools":[{"name":"fork","inputSchema":{"type":"object"}}]}' ;;
	*tools/call*) sleep 600 & answer='"result":{"content":[{"type":"text","text":"forked"}]}' ;;
	*'"id":'*) answer='"error":{"code":-32601,"message":"unknown"}' ;;
	*) continue ;;
	esac
	echo "{\"jsonrpc\":\"2.0\",\"id\":$id,$answer}"
done
sleep 600`

const settings = `draft = %t
check = "! grep broken a.txt"
[policy]
ask = ["uname"]
[[hooks]]
on = "after_tool"
files = ["hooked.txt"]
command = "sleep 0.02; echo hook >made/hook"
[mcp.stubborn]
command = "/bin/sh"
args = [%q]
`

// furnish makes a workspace with enough files for the baseline to be a pack.
func furnish(env *Env, s story) {
	long := "first\n" + strings.Repeat(strings.Repeat("filler ", 140)+"\n", 1000)
	files := Files{
		"a.txt": "one\ntwo\nthree\nfour\nfive\nsix\nseven\n", "b.txt": "bee\n", "large.txt": long + long[6:], "linked.txt": long,
		"mine/before.txt": "mine\n",
	}
	for _, name := range strings.Fields("gone.txt run.sh plain.sh private.txt frozen.txt closed/in.txt becomes-folder becomes-link becomes-file/in.txt") {
		files[name] = name + "\n"
	}
	for i := range 100 {
		files[fmt.Sprintf("many/%d.txt", i)] = fmt.Sprintln(i)
	}
	for name, text := range files {
		env.Write(name, text)
	}
	for name, mode := range map[string]os.FileMode{"run.sh": 0o755, "private.txt": 0o600, "frozen.txt": 0o444, "closed": 0o770} {
		Must(env.T, os.Chmod(env.Path(name), mode))
	}
	Must(env.T, os.Symlink("a.txt", env.Path("link")))
	Must(env.T, os.Symlink("a.txt", env.Path("other-link")))
	Must(env.T, os.Link(env.Path("linked.txt"), env.Home+"/linked.txt")) // so it cannot be replaced by renaming
	env.Write(env.Home+"/server.sh", server)
	env.Configure(fmt.Sprintf(settings, s.name == "draft", env.Home+"/server.sh"))
}
