package agenttools_test

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"vibed/internal/event"
	. "vibed/internal/vibetest"
)

// A site answers with a page, or redirects to the address in ?to=.
type site struct {
	*httptest.Server
	host string
	hits atomic.Int32
}

func serve(t *testing.T, begin func(http.Handler) *httptest.Server) *site {
	s := &site{}
	s.Server = begin(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.hits.Add(1)
		Lacks(t, fmt.Sprint(r.Header), Key, "Referer", "Cookie", "Authorization")
		if to := r.URL.Query().Get("to"); to != "" {
			http.Redirect(w, r, strings.ReplaceAll(to, "KEY", Key), http.StatusFound)
			return
		}
		_, _ = io.WriteString(w, `<!doctype html><title>Manual</title><script>spy()</script><p>Call <code>open</code>, then <a href="/next">go on</a>.`)
	}))
	t.Cleanup(s.Close)
	s.host = s.Listener.Addr().String()
	return s
}

func allowHosts(env *Env, hosts ...string) {
	configure(env, `[network]`+"\n"+`allow = ["`+strings.Join(hosts, `", "`)+`"]`)
}

func TestAnAllowedPageIsReadOverTLSAndAudited(t *testing.T) {
	docs := serve(t, httptest.NewTLSServer)
	env := start(t, nil, fetch(docs.URL))
	allowHosts(env, docs.host)
	env.Want(0, "run", "Go.")
	Contains(t, env.Heard().Results()[0], "could not reach", "certificate")

	env.Model.Play(fetch(docs.host + "/manual?page=1"))
	authority := filepath.Join(env.Home, "authority.pem")
	Must(t, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: docs.Certificate().Raw}), 0o600))
	env.Setenv("SSL_CERT_FILE", authority)
	env.Want(0, "run", "--mode", "plan", "Go.")
	Same(t, "the page", env.Heard().Results()[0], "# Manual\n\nCall `open`, then [go on](/next).")
	Contains(t, env.Want(0, "audit").Stdout, docs.host, "/manual")

	// Not even the view that starts the daemon lends its authorities to another.
	env.Want(0, "stop")
	env.Status()
	env.Setenv("SSL_CERT_FILE", "")
	env.Model.Play(fetch(docs.URL))
	env.Want(0, "run", "Go.")
	Contains(t, env.Heard().Results()[0], "could not reach", "certificate")
}

func TestAScriptIsToldOfAHostThatWouldAsk(t *testing.T) {
	docs := serve(t, httptest.NewServer)
	env := start(t, nil, fetch(docs.URL))
	Contains(t, env.Want(0, "run", "Go.").Stderr, docs.host)
	Contains(t, env.Heard().Results()[0], "Denied")
	Same(t, "requests", docs.hits.Load(), 0)
}

func TestEachHostOfARedirectAsks(t *testing.T) {
	first, second, third := serve(t, httptest.NewServer), serve(t, httptest.NewServer), serve(t, httptest.NewServer)
	env := start(t, nil, fetch(first.URL+"/?to="+second.URL+"/moved"), fetch(first.URL+"/?to="+third.URL))
	view := env.Attach("test")
	turn := view.Say("Go.")
	opened := view.Await(event.ApprovalOpened, 1)
	Same(t, "the approval", string(opened.Kind)+" "+opened.Rule, "network "+first.host)
	Same(t, "requests before the answer", first.hits.Load(), 0)
	answer(env, view, 1, event.Allow, "")
	Contains(t, answer(env, view, 2, event.AllowRule, "").Reason, second.URL+"/moved")
	answer(env, view, 3, event.Deny, "Not that one.")
	view.WantEnd(turn, event.Completed)
	Contains(t, env.Heard().Results()[0], "Redirected to "+second.URL+"/moved", "Call `open`")
	Contains(t, env.Heard().Results()[1], "Denied", third.host, "Not that one.")
	Same(t, "the call being denied", view.Await(event.ToolFinished, 2).Denied, true)

	env.Model.Play(fetch(second.URL), fetch(first.URL))
	Contains(t, env.Want(0, "run", "Go.").Stderr, "Denied:\n  connect to "+first.host)
	Contains(t, env.Heard().Results()[0], "Call `open`")
	Same(t, "the requests", fmt.Sprint(first.hits.Load(), second.hits.Load(), third.hits.Load()), "2 2 0")
}

func TestAnAllowedNameDoesNotLeadToThisMachine(t *testing.T) {
	local := serve(t, httptest.NewServer)
	name := strings.Replace(local.host, "127.0.0.1", "docs.localhost", 1)
	env := start(t, nil, fetch("http://"+name))
	allowHosts(env, name)
	env.Want(0, "run", "Go.")
	Contains(t, env.Heard().Results()[0], "resolves to a loopback address")
	Same(t, "the requests", local.hits.Load(), 0)
}

func TestNoAddressCarriesAKey(t *testing.T) {
	docs := serve(t, httptest.NewServer)
	env := start(t, nil, fetch(docs.URL+"/?to=/KEY"))
	allowHosts(env, docs.host)
	forms := []string{Key, strings.ToUpper(Key), strings.ReplaceAll(Key, "-", "%2D"), strings.ReplaceAll(Key, "-", "%252d"), hex.EncodeToString([]byte(Key))}
	for _, before := range []string{"", "k", "k="} {
		forms = append(forms, base64.URLEncoding.EncodeToString([]byte(before+Key+"\n")))
	}
	for _, form := range forms {
		env.Model.Play(fetch(docs.URL + "/?q=" + form))
	}
	env.Want(0, "run", "Go.")
	Same(t, "the results", len(env.Heard().Results()), len(forms)+1)
	for _, result := range env.Heard().Results() {
		Contains(t, result, "the address holds a key")
	}
	Same(t, "the requests", docs.hits.Load(), 1)
	Lacks(t, env.Want(0, "audit").Stdout, Key)
}
