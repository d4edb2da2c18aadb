package mcpserver_test

import (
	"encoding/json"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"vibed/internal/event"
	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
)

func post(t *testing.T, url, token, body string, headers ...string) (status int, answer string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body))
	Must(t, err)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", "Bearer "+token)
	for i := 0; i < len(headers); i += 2 {
		if request.Header.Set(headers[i], headers[i+1]); headers[i] == "Host" {
			request.Host = headers[i+1]
		}
	}
	response, err := http.DefaultClient.Do(request)
	Must(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	Must(t, err)
	return response.StatusCode, string(text)
}

func TestTheRouteIsGuarded(t *testing.T) {
	t.Parallel()
	const hello = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"c","version":"1"}}}`
	daemon := Start(t, nil).Status()
	for name, c := range map[string]struct {
		token   string
		headers []string
		want    int
	}{
		"its token":      {daemon.MCPToken, nil, 200},
		"its own origin": {daemon.MCPToken, []string{"Origin", daemon.URL}, 200},
		"no token":       {"", nil, 403},
		"a guest":        {daemon.GuestToken, nil, 403},
		"a watcher":      {daemon.WatchToken, nil, 403},
		"foreign origin": {daemon.MCPToken, []string{"Origin", "http://other.test"}, 403},
		"foreign host":   {daemon.MCPToken, []string{"Host", "other.test"}, 403},
	} {
		if status, answer := post(t, daemon.URL+"/mcp", c.token, hello, c.headers...); status != c.want {
			t.Errorf("%s: got %d, want %d: %s", name, status, c.want, answer)
		}
	}
}

func TestTheTokenCannotAnswerNotEvenInAForm(t *testing.T) {
	t.Parallel()
	env := asking(t)
	var printed struct {
		MCPServers struct {
			Vibed struct {
				URL     string
				Headers struct{ Authorization string }
			}
		}
	}
	Must(t, json.Unmarshal([]byte(env.Want(0, "init", "mcp", "--http").Stdout), &printed))
	daemon, token := env.Status(), strings.TrimPrefix(printed.MCPServers.Vibed.Headers.Authorization, "Bearer ")
	c, view := connect(env, Object{"url": printed.MCPServers.Vibed.URL, "token": token, "forms": true}), env.Attach("terminal")
	running := c.begin("bash", Object{"command": "echo " + token + " | tee made"})
	Contains(t, c.await("form", "tee made"), "cannot answer")
	c.fill(Object{"decision": "allow"})
	Contains(t, c.end(running, false).text(), "still running", "`vibed`")
	opened := view.Await(event.ApprovalOpened, 1)
	if status, _ := post(t, daemon.URL+"/api/approvals/"+opened.Approval, token, `{"decision":"allow"}`); status != 403 {
		t.Errorf("an answer with the token got %d", status)
	}
	env.WantNoFile("made")
	view.Decide(opened, event.Allow)
	Contains(t, c.use("wait", nil).text(), "[hidden key]")
}

func TestAnOpenPanelIsSomebodyToAsk(t *testing.T) {
	t.Parallel()
	env := asking(t)
	c := connect(env, Object{})
	Contains(t, c.use("bash", Object{"command": "touch made"}).text(), "nobody")
	daemon := env.Status()
	stream, err := http.Get(daemon.URL + "/api/events?token=" + daemon.Token)
	Must(t, err)
	defer stream.Body.Close()
	Lacks(t, c.use("wait", Object{"wait_seconds": 0}).text(), "nobody")
}

func TestAClientsVariablesAreNotLentToThePanel(t *testing.T) {
	t.Parallel()
	env := Start(t, nil, Bash("echo from=$WHOSE"), scripted.Say("Done."))
	env.Setenv("WHOSE", "person")
	view, daemon := env.Attach("terminal"), env.Status()
	env.Setenv("WHOSE", "client")
	Contains(t, connect(env, Object{}).use("bash", Object{"command": "echo from=$WHOSE"}).text(), "from=client")
	post(t, daemon.URL+"/api/messages", daemon.Token, `{"text":"Whose?"}`)
	view.WantEnd(2, event.Completed)
	Contains(t, env.Heard().Text(), "from=person")
}

// The suite's server scenarios that apply.
const applying = `server-initialize ping completion-complete tools-list resources-list resources-subscribe resources-unsubscribe
	prompts-list server-sse-multiple-streams dns-rebinding-protection`

// These use the tools, test:// resources and prompts of the suite's own sample server. Those of the last line
// need logging, sampling or resumed streams, which vibed does not offer.
const leftOut = `tools-call-simple-text tools-call-image tools-call-audio tools-call-embedded-resource tools-call-mixed-content
	tools-call-error tools-call-with-progress tools-call-elicitation elicitation-sep1034-defaults elicitation-sep1330-enums
	json-schema-2020-12 resources-read-text resources-read-binary resources-templates-read
	prompts-get-simple prompts-get-with-args prompts-get-embedded-resource prompts-get-with-image
	logging-set-level tools-call-with-logging tools-call-sampling server-sse-polling`

// TestConformance runs the suite, each of whose scenarios must pass or be left out.
func TestConformance(t *testing.T) {
	t.Parallel()
	env := Start(t, nil)
	daemon := env.Status()
	suite := func(args ...string) Result {
		program := filepath.Join(Source(), ".tools/npm/node_modules/@modelcontextprotocol/conformance/dist/index.js")
		cmd := exec.Command(Tool(t, "node22"), append([]string{program}, args...)...)
		cmd.Dir, cmd.Env = env.Home, env.Vars
		return env.Spawn(cmd).Wait()
	}
	summary := suite("server", "--suite", "all", "--url", daemon.URL+"/mcp?token="+daemon.MCPToken).Stdout
	scenarios := regexp.MustCompile(`(?m)^[✓✗] ([a-z0-9-]+): (\d+) passed, (\d+) failed`).FindAllStringSubmatch(summary, -1)
	if len(scenarios) < 30 {
		t.Fatalf("the suite ran %d scenarios:\n%s", len(scenarios), summary)
	}
	for _, s := range scenarios {
		switch applies := slices.Contains(strings.Fields(applying), s[1]); {
		case applies && (s[2] == "0" || s[3] != "0"):
			t.Errorf("%s", s[0])
		case applies == slices.Contains(strings.Fields(leftOut), s[1]):
			t.Errorf("it must be in one of the two lists: %s", s[0])
		}
	}
}
