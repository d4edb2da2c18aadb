// Package sessions tests listing, resuming, forking and exporting through the built program.
package sessions

import (
	"encoding/json"
	"strings"
	"testing"

	"vibed/internal/api"
	"vibed/internal/vibetest"
)

func TestMain(m *testing.M) { vibetest.Main(m) }

func list(env *vibetest.Env) (sessions []api.Session) {
	env.T.Helper()
	vibetest.Must(env.T, json.Unmarshal([]byte(env.Want(0, "sessions", "--json").Stdout), &sessions))
	return sessions
}

func fork(env *vibetest.Env, args ...string) string {
	env.T.Helper()
	return strings.TrimSpace(env.Want(0, append([]string{"sessions", "fork"}, args...)...).Stdout)
}

// ask runs a turn in a session, and returns the history that the model got with it.
func ask(env *vibetest.Env, session, text string) string {
	env.T.Helper()
	env.Want(0, "run", "--session", session, text)
	var request struct{ Messages json.RawMessage }
	vibetest.Must(env.T, json.Unmarshal(env.Heard().Body, &request))
	return string(request.Messages)
}
