package faults_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"vibed/internal/api"
	"vibed/internal/event"
	"vibed/internal/rpc"
	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
)

// memoryCap is RLIMIT_DATA for each of vibed's processes. It counts all private memory that can be written,
// threads' stacks included, and not the addresses that Go only reserves.
const memoryCap = 512 << 20

func under(limit int, program string) []string {
	return []string{"sh", "-c", fmt.Sprintf(`ulimit -d %d && ulimit -s 1024 && exec "$0" "$@"`, limit>>10), program}
}

// capped starts the daemon under the cap too, and fails the test unless that one is still there at its end.
func capped(t *testing.T, files Files, replies ...scripted.Reply) user {
	return cappedAt(t, memoryCap, Start(t, files, replies...))
}

func cappedAt(t *testing.T, limit int, env *Env) user {
	u := user{env, under(limit, plainBuild(t))}
	pid := u.status().Pid
	if limits := u.Read(fmt.Sprintf("/proc/%d/limits", pid)); !regexp.MustCompile(fmt.Sprintf(`data size +%d `, limit)).MatchString(limits) {
		t.Fatalf("the daemon has no cap:\n%s", limits)
	}
	t.Cleanup(func() {
		same(t, "the daemon at the end", u.status().Pid, pid)
		if _, peak, found := strings.Cut(u.Read(fmt.Sprintf("/proc/%d/status", u.status().Pid)), "VmHWM:"); found {
			t.Log("the daemon's peak:", strings.Fields(peak)[0], "KiB")
		}
	})
	return u
}

func TestTheCapBindsGo(t *testing.T) {
	t.Parallel()
	u := user{Start(t, nil), under(memoryCap, filepath.Join(builds, "hungry"))}
	u.Write("hungry.go", `package main

func main() {
	var kept [][]byte
	for len(kept) < 1024 {
		kept = append(kept, make([]byte, 1<<20))
		println(len(kept), "MiB")
	}
}`)
	if out, err := exec.Command("go", "build", "-o", filepath.Join(builds, "hungry"), u.Path("hungry.go")).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	var out strings.Builder
	cmd := u.command()
	cmd.Stderr = &out
	same(t, "status", u.Spawn(cmd).Wait().Status, 2)
	Contains(t, out.String(), "\n256 MiB\n", "memory")
	Lacks(t, out.String(), "\n512 MiB\n")
}

// An endless repeats its text for ever.
type endless struct {
	block []byte
	at    int
}

func forever(text string) *endless {
	return &endless{block: []byte(strings.Repeat(text, 1+(64<<10)/len(text)))}
}

func (e *endless) Read(into []byte) (int, error) {
	n := copy(into, e.block[e.at:])
	e.at = (e.at + n) % len(e.block)
	return n, nil
}

func TestTheLimitOfAMessage(t *testing.T) {
	t.Parallel()
	longest := pages("word", 256)[:api.MaxMessage-1] + "."
	longest = strings.ReplaceAll(longest, "\n", " ")
	for _, door := range doors {
		t.Run(door, func(t *testing.T) {
			t.Parallel()
			u := capped(t, nil)
			u.Configure("context_window = 2000000\n")
			for _, text := range []string{longest + ".", strings.Repeat(longest, 8)}[:Rounds(1, 2)] {
				p := u.open(door)
				p.send(text)
				p.await("1 MiB")
			}
			u.open(door).send(longest)
			view := u.Attach("test")
			view.WantEnd(1, event.Completed)
			same(t, "the model got it whole", strings.Contains(u.Heard().Text(), longest), true)
		})
	}
}

func TestAnEndlessInputIsRefusedAtItsLimit(t *testing.T) {
	t.Parallel()
	const header, start = "Content-Length: 1099511627776\r\n\r\n", `{"jsonrpc":"2.0","id":99,"method":"x","params":"`
	for _, c := range []struct{ door, name, start, rest, limit string }{
		{"socket", "frame", header + start, "x", "32 MiB"},
		{"socket", "length", "Content-Length: 99999999999999999999999\r\n\r\n", "x", "32 MiB"},
		{"lsp", "frame", header + start, "x", "32 MiB"},
		{"lsp", "header", "", "x", "32 MiB"},
		{"lsp", "headers", "", strings.Repeat("name: value ", 100) + "\r\n", "32 MiB"},
		{"mcp", "line", start, "x", "32 MiB"},
		{"acp", "line", start, "x", "10 MiB"},
		{"terminal", "line", "", "x", "1 MiB"},
	} {
		t.Run(c.door+" "+c.name, func(t *testing.T) {
			t.Parallel()
			u := capped(t, nil)
			p := u.open(c.door)
			// The input has not ended when the refusal comes, and what follows it takes no memory.
			size := map[bool]int64{false: 33 << 20, true: 129 << 20}[c.door == "acp"] // which waits longer, for an id at the end
			_, err := io.CopyN(p.in, io.MultiReader(strings.NewReader(c.start), forever(c.rest)), size)
			Must(t, err)
			p.await("limit of " + c.limit)
			_, err = io.CopyN(p.in, forever(c.rest), int64(Rounds(0, 4*memoryCap)))
			Must(t, err)
			same(t, "refusals", strings.Count(p.text(), "limit of"), 1)
			if strings.HasPrefix(c.start, "Content-Length") {
				p = u.open(c.door)
			} else {
				p.line("")
			}
			p.send("Go on.")
			awaitServed(u.Attach("test"), "Go on.")
		})
	}
	t.Run("run", func(t *testing.T) {
		t.Parallel()
		u := capped(t, nil)
		cmd := u.command("run", "-")
		cmd.Stdin = forever("x")
		wantRefusal(t, u.Spawn(cmd).Wait(), "limit of 1 MiB")
		u.Write("huge.png", "\x89PNG\r\n\x1a\n")
		Must(t, os.Truncate(u.Path("huge.png"), 1<<40))
		wantRefusal(t, u.vibed("run", "--image", "huge.png", "Look."), "huge.png", "limit")
		wantRefusal(t, u.vibed("run", "--image", "/dev/zero", "Look."), "/dev/zero")
	})
	t.Run("http", func(t *testing.T) {
		t.Parallel()
		u := capped(t, nil)
		for route, limit := range map[string]string{"/api/messages": "32 MiB", "/api/approvals/1-1": "32 MiB", "/api/interrupt": "32 MiB", "/mcp": "33554432 bytes"} {
			p, daemon := &peer{user: u}, u.status()
			p.upload(daemon, route, io.MultiReader(strings.NewReader(`{"text":"`), forever("x")))
			Contains(t, p.text(), "413", limit)
		}
	})
}

func TestAFrameOfTheLargestSizeIsRead(t *testing.T) {
	t.Parallel()
	// padded has so many bytes, most of them in a field that nobody knows.
	padded := func(request string, size int) string {
		request = strings.TrimSuffix(request, "}") + `,"padding":""}`
		return request[:len(request)-2] + strings.Repeat("x", size-len(request)) + `"}`
	}
	for door, try := range map[string]func(*peer){
		"socket": func(p *peer) { p.frame(padded(p.request("state", nil), rpc.MaxFrame)); p.await(`"cursor":1`) },
		"lsp":    func(p *peer) { p.frame(padded(p.request("shutdown", nil), rpc.MaxFrame)); p.await(`"id":2,"result"`) },
		"mcp":    func(p *peer) { p.line(padded(p.request("ping", nil), rpc.MaxFrame-1)); p.await(`"id":2,"result"`) },
		"acp": func(p *peer) {
			p.await(`"protocolVersion"`)
			p.line(padded(p.request("session/list", Object{}), 10<<20-3))
			p.await(`"id":2,"result"`)
		},
		"http": func(p *peer) {
			p.upload(p.status(), "/api/messages", strings.NewReader(padded(`{"text":"Hello."}`, rpc.MaxFrame)))
			p.await(`"turn":1`)
		},
		"mcp-http": func(p *peer) {
			hello := p.request("initialize", Object{"protocolVersion": "2025-06-18", "capabilities": Object{}, "clientInfo": Object{}})
			p.upload(p.status(), "/mcp", strings.NewReader(padded(hello, rpc.MaxFrame)))
			p.await(`"id":2,"result"`)
		},
	} {
		t.Run(door, func(t *testing.T) {
			t.Parallel()
			try(capped(t, nil).open(door))
		})
	}
}

// results are what the model was told of its calls.
func results(u user) (texts []string) {
	for _, m := range u.Heard().Messages {
		if m.Role == "tool" {
			texts = append(texts, m.Content)
		}
	}
	return texts
}

func TestTheLimitOfAFile(t *testing.T) {
	t.Parallel()
	const limit = 20 << 20
	u := capped(t, nil)
	largest := "first\n" + strings.Repeat(pages("word", 1)[:page-1]+"\n", limit/page)[6:]
	u.Write("largest.txt", largest)
	u.Write("over.txt", largest+"x")
	u.Write("huge.txt", "first\n")
	Must(t, os.Truncate(u.Path("huge.txt"), 1<<40))
	Must(t, syscall.Mkfifo(u.Path("pipe"), 0o600))
	u.Model.Play(Read("largest.txt"), Edit("largest.txt", "first", "start"), Edit("largest.txt", "start", "started"),
		Read("over.txt"), Edit("over.txt", "first", "f"), Read("huge.txt"), Edit("huge.txt", "first", "f"), Read("pipe"))
	u.want(0, "run", "Work.")
	for i, want := range []string{"first", "", "20 MiB", "20 MiB", "20 MiB", "20 MiB", "20 MiB", "pipe, socket or device"} {
		Contains(t, results(u)[i], want)
	}
	same(t, "the edit", u.Read("largest.txt") == "start"+largest[5:], true)
	u.want(0, "undo")
	same(t, "the undo", u.Read("largest.txt") == largest, true)

	p := u.open("mcp")
	p.call("read_file", Object{"path": "huge.txt"})
	p.await("limit of 20 MiB")
}

func TestTheLimitsOfACommand(t *testing.T) {
	t.Parallel()
	nested := func(depth int) string {
		return strings.Repeat("( ", depth) + "echo reached" + strings.Repeat(" )", depth)
	}
	long := func(size int) string { return "echo reached #" + strings.Repeat("x", size-14) }
	cases := [][2]string{
		{long(128<<10 - 1), "reached"}, {long(128<<10 + 1), "128 KiB"}, {long(Rounds(512<<10, 8<<20)), "128 KiB"},
		{nested(99), "reached"}, {nested(101), "100 levels"}, {nested(30_000), "100 levels"},
		{strings.Repeat("$(", 60_000), "100 levels"}, {strings.Repeat("{ ", 60_000), "100 levels"},
	}
	u := capped(t, nil)
	u.Configure("context_window = 20000000\n")
	p := u.open("mcp")
	for _, c := range cases {
		u.Model.Play(Bash(c[0]))
		if len(c[0]) < 128<<10 { // or the kernel refuses the argument
			decision := map[bool]string{true: `"allow"`, false: c[1]}[c[1] == "reached"]
			Contains(t, u.want(0, "policy", "check", "--json", c[0]).Stdout, decision)
		}
		u.Model.Play(scripted.Say("Done."))
		u.want(0, "run", "Run it.")
		Contains(t, results(u)[0], c[1])

		p.forget()
		p.call("bash", Object{"command": c[0]})
		p.await(c[1])
	}
}

func TestTheLimitOfAToolResult(t *testing.T) {
	t.Parallel()
	u := capped(t, nil,
		Bash(`echo first; head -c 28900 /dev/zero | tr '\0' x; echo last`),
		Bash(fmt.Sprintf(`echo first; yes %s | head -c %d; echo last`, strings.Repeat("x", 999), Rounds(32<<20, 2*memoryCap))),
		scripted.Call("bash", Object{"command": "cat /dev/zero", "timeout_seconds": 1}))
	u.Configure("context_window = 2000000\n")
	u.want(0, "run", "Run.")
	told := results(u)
	Contains(t, told[0], "first\n"+strings.Repeat("x", 28900)+"last")
	Contains(t, told[1], "first", "last", u.Folders().Output())
	Contains(t, told[2], "Timed out")
	for _, text := range told {
		same(t, "within the limit", len([]rune(text)) <= 30_000, true)
	}
}

func TestTheLimitOfSteps(t *testing.T) {
	t.Parallel()
	u := capped(t, Files{"a.txt": pages("word", 1)})
	u.Model.Forget()
	steps := func(n int) {
		for line := range n {
			u.Model.Play(scripted.Call("read_file", Object{"path": "a.txt", "offset": line + 1, "limit": 1}))
		}
	}
	steps(199)
	same(t, "the answer of the last step", u.want(0, "run", "Read.").Stdout, "Done.\n")
	steps(2000)
	Contains(t, u.want(1, "run", "Read.").Stderr, "200 steps", "max_steps")
	same(t, "the calls before the last step", len(results(u)), 199)
}

func TestTheLimitOfTheQueue(t *testing.T) {
	t.Parallel()
	reply, release := Held(scripted.Say("Late."))
	u := capped(t, nil, reply)
	u.Model.Forget()
	view := u.Attach("test")
	for range 1 + api.MaxQueued {
		_, err := view.Send(u.Context(), api.Message{Text: "Wait.", New: true, Queue: true})
		Must(t, err)
	}
	_, err := view.Switch(u.Context(), "") // so that no message steers
	Must(t, err)
	for _, door := range doors {
		p := u.open(door)
		p.send("One more.")
		p.await("100 turns are waiting, which is the limit")
		p.vanish()
	}
	release()
	view.WantEnd(1+api.MaxQueued, event.Completed)
	same(t, "the next turn", view.Say("Now."), 2+api.MaxQueued)
}

// upload shows the response to a body of any length, as soon as that comes.
func (p *peer) upload(daemon api.Welcome, route string, body io.Reader) {
	p.http(http.MethodPost, daemon.URL+route, daemon.Token, "", body)
}
