package mcpclient_test

import (
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
)

// A login is kept by its address. This one is free, since the tests have a network of their own.
const storedAddress = "127.0.0.1:18931"

func TestTheFirstReleasesLoginAndKeptToolsStillServe(t *testing.T) {
	t.Parallel()
	const stored = "../core/testdata/format-1-sessions/"
	i, asked := startIssuer(t), make(chan struct{})
	i.change(func() { i.access, i.refresh = "withdrawn", "refresh-secret-1" })
	listener, err := net.Listen("tcp", storedAddress)
	Must(t, err)
	// The server is silent until the model has been asked, so the first request can only have the kept tools.
	front := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-asked:
			i.Config.Handler.ServeHTTP(w, r)
		case <-t.Context().Done():
		}
	})}}
	front.Start()
	t.Cleanup(front.Close)
	env := Start(t, nil)
	Must(t, os.CopyFS(env.Folders().Config, os.DirFS(stored+"config")))
	Must(t, os.CopyFS(env.Folders().State+"/logins", os.DirFS(stored+"logins")))
	Must(t, os.CopyFS(env.Folders().Workspace+"/mcp", os.DirFS(stored+"state/mcp")))

	results, _ := run(env, scripted.From(func(scripted.Request) scripted.Reply {
		close(asked)
		return use("notes__who", "{}")
	}))
	Contains(t, results[0], "you are Bearer [hidden]")
	Contains(t, string(env.Model.Requests()[0].Body), "notes__who")
}
