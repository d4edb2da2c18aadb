package drafts_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"vibed/internal/api"
	"vibed/internal/event"
	. "vibed/internal/vibetest"
)

var site = Files{"page.txt": "first\n", ".gitignore": "/app\n"}

// withApp builds the server into the workspace and returns the settings that preview it.
func withApp(env *Env) string {
	build := exec.Command("go", "build", "-buildvcs=false", "-o", env.Path("app"), "./testdata/app")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		env.T.Fatalf("%v: %s", err, out)
	}
	return fmt.Sprintf("[preview]\ncommand = './app'\nport = %d\n", unusedPort(env))
}

// unusedPort lies below the range from which the kernel serves port 0. One from there could go to any other
// server of the tests before the app starts.
func unusedPort(env *Env) int {
	for range 100 {
		port := 20000 + rand.N(10000)
		if free, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			free.Close()
			return port
		}
	}
	env.T.Fatal("no port is free")
	return 0
}

type answer struct {
	status int
	header http.Header
	body   string
}

func get(env *Env, address string, headers ...string) answer {
	env.T.Helper()
	request, err := http.NewRequestWithContext(env.Context(), http.MethodGet, address, nil)
	Must(env.T, err)
	if request.URL.Hostname() != "127.0.0.1" || request.URL.Port() == "" {
		env.T.Fatalf("%q is not a server of this test", address)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	Must(env.T, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	Must(env.T, err)
	return answer{response.StatusCode, response.Header, string(body)}
}

// attach returns a view that knows the panel's address and tokens.
func attach(env *Env) *View {
	view := env.Attach("test")
	view.Welcome = env.Status()
	return view
}

// serve runs the daemon in the foreground, on loopback.
func serve(env *Env, flags ...string) *View {
	cmd := env.Command(append([]string{"serve", "--listen", "127.0.0.1:0"}, flags...)...)
	stdout, err := cmd.StdoutPipe()
	Must(env.T, err)
	env.Spawn(cmd)
	_, err = bufio.NewReader(stdout).ReadString('\n')
	Must(env.T, err)
	return attach(env)
}

func ask(view *View, env *Env) (p api.Preview) {
	env.T.Helper()
	Must(env.T, json.Unmarshal([]byte(get(env, view.Welcome.URL+"/api/preview?token="+view.Welcome.WatchToken).body), &p))
	return p
}

// states waits for the preview's next states, after the first n.
func states(t *testing.T, view *View, n int, want ...event.State) {
	t.Helper()
	for i, state := range want {
		if got := view.Await(event.PreviewChanged, n+i+1); got.State != state {
			t.Fatalf("change %d of the preview is to %q (%s), want %q", n+i+1, got.State, got.Reason, state)
		}
	}
}

func TestThePreviewShowsWhatHasLanded(t *testing.T) {
	everywhere(t, site, func(t *testing.T, env *Env) {
		env.Configure("check = '! grep -q broken page.txt'\nrepairs = 0\n" + withApp(env))
		view := attach(env)
		address := ask(view, env).URL
		states(t, view, 0, "starting", "running")
		Same(t, "the state", ask(view, env), api.Preview{URL: address, State: "running"})
		run := get(env, address+"run").body

		env.Model.Play(Bash("echo second >page.txt"), done, Bash("echo broken >page.txt"), done)
		view.WantEnd(view.Say("change it"), event.Completed)
		states(t, view, 2, "running")
		Same(t, "the page", get(env, address+"page.txt").body, "second\n")
		Same(t, "the verdict", view.AwaitEnd(view.Say("break it")).Verdict, event.FailedCheck)
		Same(t, "the page", get(env, address+"page.txt").body, "second\n")
		Same(t, "the number of changes", len(view.All(event.PreviewChanged)), 3)

		env.Want(0, "undo", "1")
		states(t, view, 3, "running")
		Same(t, "the page", get(env, address+"page.txt").body, "first\n")
		Same(t, "the server's run", get(env, address+"run").body, run)

		get(env, address+"exit")
		states(t, view, 4, "failed", "starting", "running")
		Contains(t, view.Await(event.PreviewChanged, 5).Reason, "status 7")
		Lacks(t, get(env, address+"run").body, run)
	})
}

func TestThePreviewRestartsIfItMustAndEndsWithTheDaemon(t *testing.T) {
	t.Parallel()
	env := Start(t, site, Bash("echo second >page.txt"), done)
	env.Configure(withApp(env) + "restart = true\n")
	view := attach(env)
	address := ask(view, env).URL
	states(t, view, 0, "starting", "running")
	run, inside := get(env, address+"run").body, strings.Fields(get(env, address+"heard").body)[0]
	view.WantEnd(view.Say("change it"), event.Completed)
	states(t, view, 2, "starting", "running")
	Lacks(t, get(env, address+"run").body, run)
	env.Want(0, "stop")
	if conn, err := net.Dial("tcp", inside); err == nil {
		conn.Close()
		t.Error("the app outlived the daemon")
	}
}

func TestThePreviewHasItsOwnOrigin(t *testing.T) {
	everywhere(t, site, func(t *testing.T, env *Env) {
		env.Configure(withApp(env))
		view := attach(env)
		panel := view.Welcome
		policy := get(env, panel.URL).header.Get("Content-Security-Policy")
		address := ask(view, env).URL
		states(t, view, 0, "starting", "running")
		_, framed, _ := strings.Cut(policy, "frame-src ")
		Same(t, "what may be framed", framed+"/", address)
		Lacks(t, address, panel.URL+"/")

		heard := get(env, address+"heard")
		Lacks(t, heard.body, Key, panel.Token)
		Same(t, "the ban on frames", heard.header.Get("X-Frame-Options"), "")
		for _, refused := range []answer{
			get(env, address+"heard", "Host", "rebound.example"), get(env, address+"heard?token="+panel.GuestToken),
			get(env, address+"heard", "Authorization", "Bearer "+panel.Token), get(env, panel.URL+"/api/preview"),
		} {
			if refused.status != http.StatusForbidden && refused.status != http.StatusUnauthorized {
				t.Errorf("got %d: %s", refused.status, refused.body)
			}
		}

		request, err := http.NewRequestWithContext(env.Context(), http.MethodGet, address+"socket", nil)
		Must(t, err)
		request.Header = http.Header{"Connection": {"Upgrade"}, "Upgrade": {"websocket"}}
		response, err := new(http.Transport).RoundTrip(request)
		Must(t, err)
		defer response.Body.Close()
		fmt.Fprint(response.Body.(io.Writer), "ping")
		echo, err := io.ReadAll(io.LimitReader(response.Body, 4))
		Must(t, err)
		Same(t, "the echo", string(echo), "ping")
	})
}

func TestBeyondLoopbackThePreviewNeedsItsKey(t *testing.T) {
	t.Parallel()
	env := Start(t, site)
	env.Configure(withApp(env))
	view := serve(env, "--allow-host", "panel.example")
	remote := func(address string, headers ...string) answer {
		return get(env, strings.Replace(address, "panel.example", "127.0.0.1", 1), append(headers, "Host", "panel.example")...)
	}
	var shown api.Preview
	Must(t, json.Unmarshal([]byte(remote(view.Welcome.URL+"/api/preview?token="+view.Welcome.GuestToken).body), &shown))
	states(t, view, 0, "starting", "running")
	address, key, _ := strings.Cut(shown.URL, "?vibed-preview=")
	Same(t, "the status without a key", remote(address+"page.txt").status, http.StatusForbidden)
	Same(t, "the status with a wrong key", remote(address+"page.txt?vibed-preview=x").status, http.StatusForbidden)
	Lacks(t, remote(view.Welcome.URL+"/api/state?token="+key).body, "cursor")

	entered := remote(shown.URL)
	Same(t, "the next address", entered.header.Get("Location"), "/")
	cookie, _, _ := strings.Cut(entered.header.Get("Set-Cookie"), ";")
	heard := remote(address+"heard", "Cookie", "own=1; "+cookie)
	Contains(t, heard.body, "own=1")
	Lacks(t, heard.body, key)
}

func TestThePreviewNeedsTrustAndConsent(t *testing.T) {
	t.Parallel()
	env := Start(t, site, done)
	env.Write("vibed.toml", withApp(env))
	env.Setenv("VIBED_MODE", "ask")
	view := attach(env)
	Same(t, "the preview", ask(view, env), api.Preview{})
	turn := view.Say("hello")
	view.Decide(view.Await(event.ApprovalOpened, 1), event.Allow)
	question := view.Await(event.ApprovalOpened, 2)
	Same(t, "the command", question.Summary, "./app")
	Contains(t, ask(view, env).Problem, "approval")
	view.Decide(question, event.Allow)
	states(t, view, 0, "failed", "starting", "running")
	view.WantEnd(turn, event.Completed)
}

func TestThePreviewSaysWhyItFails(t *testing.T) {
	t.Parallel()
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "private") }))
	defer other.Close()
	env := Start(t, site)
	settings := strings.Replace(withApp(env), "./app", "echo no such module; exit 2", 1)
	env.Configure(settings)
	view := attach(env)
	ask(view, env)
	Contains(t, view.Await(event.PreviewChanged, 2).Reason, "status 2", "no such module")

	env.Configure(fmt.Sprintf("[preview]\ncommand = './app'\nport = %d\n", other.Listener.Addr().(*net.TCPAddr).Port))
	address := ask(view, env).URL
	Until(t, "the port to be named", func() bool { return strings.Contains(ask(view, env).Problem, "already listens") })
	Same(t, "the status", get(env, address).status, http.StatusBadGateway)

	env.Configure("")
	Same(t, "the preview", ask(view, env), api.Preview{})
}
