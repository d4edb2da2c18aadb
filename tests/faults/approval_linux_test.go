package faults_test

import (
	"testing"

	"vibed/internal/event"
	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
)

func asking(t *testing.T, replies ...scripted.Reply) user {
	u := usual(Start(t, nil, replies...))
	u.Configure("[policy]\nask = [\"touch *\"]\n")
	return u
}

func TestAnApprovalOutlivesItsViewUnlessThatWasAScript(t *testing.T) {
	t.Parallel()
	for _, door := range doors {
		t.Run(door, func(t *testing.T) {
			t.Parallel()
			u := asking(t, Bash("touch made"))
			view, p := u.Attach("test"), u.open(door)
			p.send("Make it.")
			opened := view.Await(event.ApprovalOpened, 1)
			p.vanish()
			if door == "run" {
				view.WantEnd(1, event.Interrupted)
				same(t, "a late answer", view.Decide(opened, event.Allow).Decision, event.Cancelled)
				u.WantNoFile("made")
			} else {
				Contains(t, u.want(0, "status").Stdout, "approval 1-1 is open: touch made")
				u.WantNoFile("made")
				same(t, "the answer is late", view.Decide(opened, event.Allow).Late, false)
				view.WantEnd(1, event.Completed)
				u.WantFile("made", "")
			}
			u.want(0, "run", "Next.")
		})
	}
}

// abandon leaves an approval of an MCP client open, with a script waiting behind it.
func abandon(u user, door, tool string) (view *View, script *Process) {
	view, p := u.Attach("test"), u.open(door)
	turn := len(u.Model.Requests())
	if tool == "send" {
		u.Model.Play(Bash("touch made"))
		p.send("Make it.")
		u.AwaitRequests(turn + 1)
	} else {
		p.call("bash", Object{"command": "touch made"})
	}
	view.Await(event.ApprovalOpened, 1)
	p.vanish()
	return view, u.Spawn(u.command("run", "Next."))
}

func TestAnApprovalThatAnMCPClientAbandonedGivesWay(t *testing.T) {
	t.Parallel()
	for _, c := range [][2]string{{"mcp", "bash"}, {"mcp", "send"}, {"mcp-http", "bash"}, {"mcp-http", "send"}} {
		t.Run(c[0]+" "+c[1], func(t *testing.T) {
			t.Parallel()
			u := asking(t)
			u.serve("--lapse", "1ms")
			view, script := abandon(u, c[0], c[1])
			same(t, "the script's answer", script.Wait().Stdout, "Done.\n")
			Contains(t, view.AwaitEnd(1).Reason, "nobody was there to answer", "other turns were waiting")
			same(t, "the approval", view.Await(event.ApprovalSettled, 1).Decision, event.Cancelled)
			u.WantNoFile("made")
		})
	}
}

func TestAnApprovalStaysWhileItHoldsUpNothingOrAPersonIsThere(t *testing.T) {
	t.Parallel()
	for name, arrange := range map[string]func(user){
		"nothing waits": func(u user) { u.open("mcp-http").call("bash", Object{"command": "touch made"}) },
		"a terminal is open": func(u user) {
			terminal := u.open("terminal")
			u.Model.Play(Bash("touch made"))
			u.open("mcp-http").send("Make it.")
			terminal.await("touch made")
			u.open("socket").send("Next.")
		},
		"a form is open": func(u user) {
			p := &peer{user: u}
			p.start("mcp")
			p.line(p.request("initialize", Object{"protocolVersion": "2025-06-18", "capabilities": Object{"elicitation": Object{}}, "clientInfo": Object{}}))
			p.line(p.request("tools/call", Object{"name": "bash", "arguments": Object{"command": "touch made"}}))
			p.await("elicitation/create")
			u.open("socket").send("Next.")
		},
		"it is an editor's": func(u user) {
			u.Model.Play(Bash("touch made"))
			editor := u.open("lsp")
			editor.send("Make it.")
			u.AwaitRequests(1)
			editor.vanish()
			u.open("socket").send("Next.")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := asking(t)
			u.serve("--lapse", "1ms")
			view := u.Attach("test")
			arrange(u)
			opened := view.Await(event.ApprovalOpened, 1)

			clock := asking(t) // another daemon's longer lapse
			clock.serve("--lapse", "750ms")
			_, script := abandon(clock, "mcp-http", "bash")
			script.Wait()

			same(t, "the answer", view.Decide(opened, event.Allow).Decision, event.Allow)
			u.AwaitFile("made")
		})
	}
}

func TestEndingAnMCPSessionWithdrawsOnlyItsOwnCalls(t *testing.T) {
	t.Parallel()
	u := asking(t)
	view, leaving, staying := u.Attach("test"), u.open("mcp-http"), u.open("mcp-http")
	leaving.call("bash", Object{"command": "touch first"})
	staying.call("bash", Object{"command": "touch second"})
	leaving.call("bash", Object{"command": "touch third"})
	leaving.leave()
	view.WantEnd(1, event.Interrupted)
	view.WantEnd(3, event.Interrupted)
	view.Decide(view.Await(event.ApprovalOpened, 2), event.Allow)
	view.WantEnd(2, event.Completed)
	u.WantFile("second", "")
	u.WantNoFile("first", "third")
}
