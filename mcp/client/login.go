package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"

	"vibed/internal/config"
	"vibed/internal/outbound"
)

const loginPatience = 10 * time.Minute

// Login has the user authorize vibed at a server, by OAuth with PKCE, and stores the tokens. It calls
// visit with the page that the user is to open. A login that fails leaves the earlier one as it was.
func Login(ctx context.Context, site Site, server config.MCPServer, visit func(link string)) error {
	a := address{MCPServer: server, site: site}
	switch {
	case a.Problem != "":
		return errors.New(a.Problem)
	case a.URL == "":
		return errors.New("it is a command, and only a server with a url has a login; give it its token in env")
	case a.ownAuthorization():
		return errors.New("its settings have an Authorization header, which is used in place of a login")
	}
	if err := checkEncrypted(a.URL); err != nil {
		return err
	}
	base, err := outbound.Transport(site.Env)
	if err != nil {
		return err
	}
	defer base.CloseIdleConnections()
	ctx, cancel := context.WithTimeoutCause(ctx, loginPatience, fmt.Errorf("the browser did not come back in %s", loginPatience))
	defer cancel()
	l, err := a.planLogin(ctx, base)
	if err != nil {
		return err
	}
	if err := l.authorize(ctx, base, a.OAuth.CallbackPort, visit); err != nil {
		return err
	}
	return a.changeLogin(ctx, func(stored *login) error {
		*stored = l
		return nil
	})
}

// Logout forgets the login at a server's address, and reports whether there was one.
func Logout(site Site, server config.MCPServer) (bool, error) {
	err := os.Remove(address{MCPServer: server, site: site}.loginPath())
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// planLogin finds out what to ask for, and of whom.
func (a address) planLogin(ctx context.Context, base http.RoundTripper) (login, error) {
	earlier, err := a.readLogin()
	if err != nil {
		return login{}, err
	}
	c, err := a.provoke(ctx)
	if err != nil {
		return login{}, err
	}
	p, err := a.discover(ctx, base, cmp.Or(c, &challenge{}))
	if err != nil {
		return login{}, err
	} else if c == nil && p.found == "" {
		return login{}, errors.New("it asks for no login")
	}
	l := login{Resource: p.Resource, Metadata: p.found, ClientID: a.OAuth.ClientID, ClientSecret: a.OAuth.ClientSecret, Scopes: p.Scopes}
	if c != nil && len(c.scopes) > 0 {
		l.Scopes = c.scopes
	}
	if len(earlier.Wanted) > 0 {
		l.Scopes = union(l.Scopes, earlier.Scopes, earlier.Wanted)
	}
	metadata, err := l.handler(base, "", nil).GetServerMetadata(ctx)
	switch {
	case err != nil:
		return l, fmt.Errorf("find its authorization server: %w", err)
	case l.ClientID == "" && metadata.RegistrationEndpoint == "":
		return l, errors.New("its authorization server does not let a client register itself; register one there, and set oauth.client_id")
	case len(a.OAuth.Scopes) > 0:
		l.Scopes = a.OAuth.Scopes
	case len(l.Scopes) > 0 && slices.Contains(metadata.ScopesSupported, "offline_access"): // for a refresh token
		l.Scopes = union(l.Scopes, []string{"offline_access"})
	}
	return l, checkEncrypted(metadata.AuthorizationEndpoint)
}

// provoke connects without a token, and returns the server's challenge if it makes one.
func (a address) provoke(ctx context.Context) (*challenge, error) {
	a.anonymous = true
	var pool Pool
	defer pool.Close()
	s := newServer(a, "", &pool.running)
	defer s.stop()
	s.connect()
	err := s.await(ctx)
	if c, ok := errors.AsType[*challenge](err); ok {
		return c, nil
	}
	return nil, err
}

func (l *login) authorize(ctx context.Context, base http.RoundTripper, port int, visit func(string)) error {
	listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port))
	if err != nil {
		return fmt.Errorf("listen for the browser: %w", err)
	}
	defer listener.Close()
	redirect := "http://" + listener.Addr().String() + "/callback"
	if port != 0 { // the form under which such clients are usually registered
		redirect = fmt.Sprintf("http://localhost:%d/callback", port)
	}
	tokens := transport.NewMemoryTokenStore()
	h := l.handler(base, redirect, tokens)
	if l.ClientID == "" {
		if err := h.RegisterClient(ctx, "vibed"); err != nil {
			return fmt.Errorf("register at its authorization server: %w", err)
		}
	}
	state, verifier := rand.Text(), rand.Text()+rand.Text()
	link, err := h.GetAuthorizationURL(ctx, state, transport.GenerateCodeChallenge(verifier))
	if err != nil {
		return err
	}
	if endpoint, query, _ := strings.Cut(link, "?"); strings.Contains(query, "?") { // the endpoint had a query of its own
		link = endpoint + "?" + strings.Replace(query, "?", "&", 1)
	}
	err = awaitBrowser(ctx, listener, state, func() { visit(link) }, func(query url.Values) error {
		return h.ProcessAuthorizationCallback(ctx, query, verifier)
	})
	if err != nil {
		return err
	}
	token, err := tokens.GetToken(ctx)
	if err != nil {
		return err
	}
	l.ClientID, l.ClientSecret, l.AuthMethod, l.Issuer = h.GetClientID(), h.GetClientSecret(), h.GetTokenEndpointAuthMethod(), token.Issuer
	l.keep(token)
	return nil
}

// awaitBrowser returns what finish makes of the first request that has the state. Any other is turned away.
func awaitBrowser(ctx context.Context, listener net.Listener, state string, visit func(), finish func(url.Values) error) error {
	first, done := make(chan struct{}, 1), make(chan error, 1)
	first <- struct{}{}
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/callback" || r.URL.Query().Get("state") != state {
			http.Error(w, "This is not the login that vibed waits for.", http.StatusBadRequest)
			return
		}
		select {
		case <-first:
		default:
			http.Error(w, "This login was answered already.", http.StatusConflict)
			return
		}
		err := finish(r.URL.Query())
		if done <- err; err != nil {
			http.Error(w, "The login failed. The terminal says why.", http.StatusBadRequest)
			return
		}
		fmt.Fprintln(w, "vibed is logged in. You can close this page.")
	})}
	go func() { _ = server.Serve(listener) }()
	defer func() {
		ctx, cancel := context.WithTimeout(ctx, grace)
		defer cancel()
		_ = server.Shutdown(ctx)
		server.Close()
	}()
	visit()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
