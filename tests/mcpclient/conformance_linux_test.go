package mcpclient_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
)

// The suite's other client scenarios do not apply. vibed announces no elicitation, which leaves out
// elicitation-sep1034-client-defaults. auth/client-credentials-basic and -jwt are for a client with no user, and
// auth/cross-app-access-complete-flow needs a company's identity provider. In auth/basic-cimd the metadata
// document's address is set as oauth.client_id, since vibed publishes none.
const scenarios = `initialize tools_call
	auth/metadata-default auth/metadata-var1 auth/metadata-var2 auth/metadata-var3 auth/basic-cimd auth/pre-registration
	auth/2025-03-26-oauth-metadata-backcompat auth/2025-03-26-oauth-endpoint-fallback auth/resource-mismatch
	auth/scope-from-www-authenticate auth/scope-from-scopes-supported auth/scope-omitted-when-undefined auth/scope-step-up
	auth/scope-retry-limit auth/token-endpoint-auth-basic auth/token-endpoint-auth-post auth/token-endpoint-auth-none
	auth/offline-access-scope auth/offline-access-not-supported`

const allScenarios = 26

// A scene is a scenario whose servers run until the test hangs up.
type scene struct {
	net.Conn
	address, context string
}

// startSuite returns once that many scenarios wait for their client.
func startSuite(t *testing.T, count int, selection ...string) (*Process, map[string]scene) {
	env := Start(t, nil)
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	Must(t, err)
	defer listener.Close()
	cmd := exec.Command(Tool(t, "node22"), append([]string{fromNPM("conformance"), "client", "--timeout", "600000",
		"--command", fmt.Sprint(self(), " relay ", listener.Addr())}, selection...)...)
	cmd.Dir, cmd.Env = env.Home, []string{"HOME=" + env.Home}
	suite, scenes := env.Spawn(cmd), map[string]scene{}
	for range count {
		Must(t, listener.SetDeadline(time.Now().Add(Patience)))
		conn, err := listener.Accept()
		Must(t, err)
		t.Cleanup(func() { conn.Close() })
		line, err := bufio.NewReader(conn).ReadString('\n')
		Must(t, err)
		words := strings.SplitN(line, " ", 3)
		scenes[words[0]] = scene{conn, words[1], words[2]}
	}
	return suite, scenes
}

func TestConformance(t *testing.T) {
	t.Parallel()
	suite, scenes := startSuite(t, allScenarios, "--suite", "all")
	var played []string
	for name := range strings.FieldsSeq(scenarios) {
		t.Run(name, func(t *testing.T) {
			played = append(played, name)
			actAsUser(Start(t, nil), name, scenes[name].address, scenes[name].context)
		})
	}
	for _, s := range scenes {
		s.Close()
	}
	report := suite.Wait().Stdout
	for _, name := range played {
		if !regexp.MustCompile(`(?m)^✓ ` + name + `: [1-9]\d* passed, 0 failed$`).MatchString(report) {
			t.Errorf("%s did not pass:\n%s", name, report[max(strings.Index(report, "SUMMARY"), 0):])
		}
	}
}

// The suite measures a delay in this scenario, so it runs alone. A little lateness is a warning, and passes.
func TestConformanceOfResuming(t *testing.T) {
	suite, scenes := startSuite(t, 1, "--scenario", "sse-retry")
	env, s := Start(t, nil), scenes["sse-retry"]
	actAsUser(env, "sse-retry", s.address, s.context)
	env.Want(0, "stop")
	s.Close()
	if report := suite.Wait().Stderr; !regexp.MustCompile(`Passed: [23]/\d, 0 failed`).MatchString(report) {
		t.Error(report)
	}
}

// actAsUser takes a turn that calls the server's tool, and logs in whenever vibed asks for that.
func actAsUser(env *Env, scenario, address, context string) {
	var client struct {
		ID     string `json:"client_id"`
		Secret string `json:"client_secret"`
	}
	if _ = json.Unmarshal([]byte(context), &client); scenario == "auth/basic-cimd" {
		client.ID = "https://conformance-test.local/client-metadata.json" // only compared, never fetched
	}
	env.Configure(fmt.Sprintf("[mcp.c]\nurl = %q\noauth = { client_id = %q, client_secret = %q }\n", address, client.ID, client.Secret))
	env.Setenv("BROWSER", self()+" browse")
	switch scenario {
	case "initialize":
		Contains(env.T, env.Want(0, "mcp", "list").Stdout, "connected: no tools")
		return
	case "auth/resource-mismatch":
		Contains(env.T, env.Want(1, "mcp", "login", "c").Stderr, "not its own address")
		return
	}
	for range 3 {
		results, _ := run(env, use("mcp_tools", `{"query":"c"}`), scripted.From(func(r scripted.Request) scripted.Reply {
			return use(append(served(r), "c__unknown")[0], `{"a":2,"b":3}`)
		}))
		if scenario == "auth/scope-retry-limit" && strings.Contains(results[1], "status 410") {
			return // its server refuses every token, and at last gives up
		} else if !strings.Contains(results[1], "vibed mcp login c") {
			Lacks(env.T, results[1], "the MCP server", "there is no tool")
			return
		}
		env.Want(0, "mcp", "login", "c")
	}
	if scenario != "auth/scope-retry-limit" {
		env.T.Error("three logins were not enough")
	}
}
