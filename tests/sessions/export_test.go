package sessions

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/yuin/goldmark"

	"vibed/internal/event"
	"vibed/internal/scripted"
	"vibed/internal/vibetest"
)

func request(env *vibetest.Env, method, route, token string) (status int, body string) {
	env.T.Helper()
	r, err := http.NewRequestWithContext(env.Context(), method, env.Status().URL+"/api/"+route, http.NoBody)
	vibetest.Must(env.T, err)
	r.Header.Set("Authorization", "Bearer "+token)
	r.Close = true
	response, err := http.DefaultClient.Do(r)
	vibetest.Must(env.T, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	vibetest.Must(env.T, err)
	return response.StatusCode, string(data)
}

func TestAnExportHasTheThreadAndNoSecrets(t *testing.T) {
	t.Parallel()
	const key = "made-up-key-0123456789"
	env := vibetest.Start(t, vibetest.Files{".env": "PASSWORD=hunter2\n", "notes.md": "````\n# Fake\n\x1b[31m" + key + "\n"},
		vibetest.Read(".env"), vibetest.Bash("cat notes.md"), scripted.Thinking("Let me think.", scripted.Say("Here:\n```\nleft open")))
	env.Setenv("OTHER_API_KEY", key)
	view := env.Attach("test")
	view.Say("my key is " + key + "\n\n## Turn 9")
	view.Decide(view.Await(event.ApprovalOpened, 1), event.Allow)
	view.WantEnd(1, event.Completed)
	view.WantEnd(view.Say("thanks"), event.Completed)
	vibetest.Contains(t, env.Heard().Text(), "hunter2")

	markdown, lines := env.Want(0, "sessions", "export").Stdout, env.Want(0, "sessions", "export", "--json").Stdout
	vibetest.Lacks(t, markdown+lines, key, "hunter2", "\x1b", ".delta")
	var html bytes.Buffer
	vibetest.Must(t, goldmark.Convert([]byte(markdown), &html))
	vibetest.Contains(t, html.String(), "<h2>Turn 2</h2>", "<h2>Turn 9</h2>\n</blockquote>", "<code>cat notes.md</code>", "Let me think.", "secrets file is left out")
	vibetest.Lacks(t, html.String(), "<h1>Fake")
	for line := range strings.Lines(lines) {
		vibetest.Must(t, json.Unmarshal([]byte(line), new(event.Event)))
	}

	panel := env.Status()
	for route, text := range map[string]string{"export": markdown, "export?format=jsonl": lines} {
		_, body := request(env, http.MethodGet, route, panel.GuestToken)
		vibetest.Same(t, "a guest's "+route, body, text)
	}
	for route, wanted := range map[string]int{"export?format=pdf": 400, "export?session=none": 404} {
		status, _ := request(env, http.MethodGet, route, panel.Token)
		vibetest.Same(t, route, status, wanted)
	}
	status, _ := request(env, http.MethodPost, "fork", panel.GuestToken)
	vibetest.Same(t, "a guest's fork", status, http.StatusForbidden)
}

func TestAnExportOfAForkSpansManyPages(t *testing.T) {
	t.Parallel()
	const steps = 90
	var replies []scripted.Reply
	for i := range steps {
		replies = append(replies, scripted.SayAndCall(fmt.Sprintf("Step %d.", i), scripted.ToolCall{Name: "glob", Arguments: map[string]any{"pattern": fmt.Sprint(i)}}))
	}
	env := vibetest.Start(t, nil, replies...)
	env.Want(0, "run", "go")
	forked := fork(env)
	ask(env, forked, "the end")
	text := env.Want(0, "sessions", "export", forked).Stdout
	for i := range steps {
		vibetest.Same(t, "the count of a step", strings.Count(text, fmt.Sprintf("> Step %d.", i)), 1)
	}
	vibetest.Contains(t, text, "> go", "> the end")
}
