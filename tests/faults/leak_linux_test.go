package faults_test

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"os"
	"runtime"
	"runtime/pprof"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"vibed/internal/api"
	"vibed/internal/config"
	"vibed/internal/daemon"
	"vibed/internal/event"
	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
	"vibed/internal/web"
)

// serveHere runs the daemon in this process, where its goroutines can be counted.
func serveHere(u user) (stop func()) {
	lock, err := place(u.Env).Lock()
	Must(u.T, err)
	ctx, cancel := context.WithCancel(u.T.Context())
	ready, ended := make(chan api.Welcome, 1), make(chan error, 1)
	go func() {
		defer lock.Close()
		ended <- daemon.Serve(ctx, daemon.Options{
			Root: u.Root, Folders: u.Folders(), Launch: &config.Launch{Env: u.Vars}, Web: &web.Options{Listen: "127.0.0.1:0"},
			Ready: func(w api.Welcome) { ready <- w },
		})
	}()
	select {
	case <-ready:
	case err := <-ended:
		u.T.Fatal(err)
	}
	return func() {
		cancel()
		Must(u.T, <-ended)
	}
}

// work has a view of every kind come, start a turn and go, and leaves nothing running but an MCP server.
func work(u user, view *View, round int) {
	for i, door := range doors {
		text, p := fmt.Sprint("Task ", round, door), u.open(door)
		_, err := view.Switch(u.Context(), "") // a short history
		Must(u.T, err)
		u.Model.Play(Write(fmt.Sprint(round, door), "text"), Bash("echo more >> a.txt"), scripted.Call("other__status", nil), scripted.Say("Done."))
		p.send(text)
		awaitServed(view, text)
		if (round+i)%2 == 0 {
			p.leave()
		}
		p.vanish()
	}

	reader, err := http.Get(u.status().URL + "/api/events?token=" + u.status().Token)
	Must(u.T, err)
	_, err = bufio.NewReader(reader.Body).ReadString('\n')
	Must(u.T, err)
	defer reader.Body.Close() // in the middle of its stream

	thinking, _ := Held(scripted.Say("Never."))
	for i, reply := range []scripted.Reply{thinking, Bash("sleep 100"), Bash("touch asked")} {
		u.Model.Play(reply)
		asked, called := len(u.Model.Requests()), len(view.All(event.ToolCalled))
		turn := view.Say("Wait.")
		if u.AwaitRequests(asked + 1); i > 0 {
			view.Await(event.ToolCalled, called+1)
		}
		_, err := view.Interrupt(u.Context(), api.Target{Turn: turn})
		Must(u.T, err)
		view.WantEnd(turn, event.Interrupted)
	}

	u.Model.Play(background, scripted.Call("job", Object{"id": round + 1, "stop": true}), scripted.Say("Done."))
	view.WantEnd(view.Say("Start and stop a job."), event.Completed)
	for _, finished := range view.All(event.ToolFinished) {
		if finished.Error && (finished.Tool == "job" || finished.Tool == "other__status" || finished.Tool == "write_file") {
			u.T.Fatalf("%s: %s", finished.Tool, finished.Output)
		}
	}
}

var background = scripted.Call("bash", Object{"command": "sleep 100", "background": true})

// A load is what this process holds.
type load struct{ goroutines, descriptors int }

func present() load {
	open, _ := os.ReadDir("/proc/self/fd")
	return load{runtime.NumGoroutine(), len(open)}
}

// awaitLoad waits, since what a view held is given up a moment after it has left.
func awaitLoad(t *testing.T, most load) {
	t.Helper()
	defer func() {
		if t.Failed() {
			var stacks strings.Builder
			_ = pprof.Lookup("goroutine").WriteTo(&stacks, 1)
			t.Logf("there are %+v:\n%s", present(), &stacks)
		}
	}()
	Until(t, fmt.Sprintf("at most %+v", most), func() bool {
		now := present()
		return now.goroutines <= most.goroutines && now.descriptors <= most.descriptors
	})
}

// This test is not parallel, so all that the process starts meanwhile is its own.
func TestTheDaemonLeaksNoGoroutineAndNoDescriptor(t *testing.T) {
	others := goleak.IgnoreCurrent()
	other, u := Start(t, nil), user{Start(t, Files{"a.txt": ""}), []string{plainBuild(t)}}
	u.Configure(fmt.Sprintf("[policy]\nask = [\"touch *\"]\n[mcp.other]\ncommand = %q\nargs = [\"mcp\", \"--workspace\", %q]\nenv = { HOME = %q, VIBED_DISCOVERY = \"off\" }\n",
		u.program[0], other.Root, other.Home))
	before, stop := present(), serveHere(u)
	view := u.Attach("test")
	work(u, view, 0)
	warm := present()
	for round := range Rounds(2, 30) {
		work(u, view, round+1)
	}
	for range 100 {
		p := &peer{user: u}
		p.dial()
		p.await(`"pid"`)
		p.vanish()
	}
	// The pools of connections to the log and to the model may still have grown.
	awaitLoad(t, load{warm.goroutines + 2, warm.descriptors + 2})

	u.Model.Play(background, scripted.Say("Done."))
	view.WantEnd(view.Say("Leave a job."), event.Completed)
	view.Close()
	stop()
	u.Model.Close()
	other.Model.Close()
	awaitLoad(t, load{before.goroutines - 2, before.descriptors - 2}) // the two models' own
	goleak.VerifyNone(t, others)
}
