package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"

	"vibed/internal/config"
	"vibed/internal/pause"
)

const (
	loginFormat = 1
	// earlyRenewal keeps a token from expiring on its way.
	earlyRenewal = 10 * time.Second
)

// A login is what is stored of the user's authorization at one address, for all workspaces.
type login struct {
	Format int `json:"format"`

	Resource string `json:"resource,omitempty"`          // what the token is for
	Metadata string `json:"resource_metadata,omitempty"` // where that is described
	Issuer   string `json:"issuer,omitempty"`

	ClientID     string `json:"client_id,omitempty"`
	ClientSecret string `json:"client_secret,omitempty"`
	AuthMethod   string `json:"auth_method,omitempty"`

	Scopes []string `json:"scopes,omitempty"`
	Wanted []string `json:"wanted_scopes,omitempty"` // by the server, beyond those

	AccessToken  string    `json:"access_token,omitempty"`
	RefreshToken string    `json:"refresh_token,omitempty"`
	Expires      time.Time `json:"expires,omitzero"`
}

func (a address) loginPath() string {
	return filepath.Join(a.site.Folders.State, "logins", digest(a.URL)+".json")
}

func (a address) readLogin() (l login, err error) {
	data, err := os.ReadFile(a.loginPath())
	if errors.Is(err, fs.ErrNotExist) {
		return l, nil
	} else if err != nil {
		return l, err
	}
	err = json.Unmarshal(data, &l)
	switch {
	case l.Format > loginFormat:
		return login{}, fmt.Errorf("its login in %s has format %d, from a newer vibed; upgrade vibed", a.loginPath(), l.Format)
	case err != nil:
		return login{}, fmt.Errorf("its login in %s is damaged; `vibed mcp logout` removes it", a.loginPath())
	}
	return l, nil
}

// changeLogin holds a lock, since the daemons of all workspaces share a refresh token that may be good only once.
func (a address) changeLogin(ctx context.Context, change func(*login) error) error {
	if err := os.MkdirAll(filepath.Dir(a.loginPath()), 0o700); err != nil {
		return err
	}
	lock, err := os.OpenFile(strings.TrimSuffix(a.loginPath(), ".json")+".lock", os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	defer lock.Close()
	for errors.Is(syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		if err := pause.For(ctx, 20*time.Millisecond); err != nil {
			return err
		}
	}
	l, err := a.readLogin()
	if err != nil {
		return err
	}
	if err := change(&l); err != nil {
		return err
	}
	l.Format = loginFormat
	data, err := json.MarshalIndent(l, "", "  ")
	if err != nil {
		return err
	}
	return config.WritePrivate(a.loginPath(), append(data, '\n'))
}

// token returns the access token, or "" if there is none that could work. It never returns refused.
func (r *remote) token(ctx context.Context, refused string) (string, error) {
	if r.anonymous || r.ownAuthorization() {
		return "", nil
	}
	usable := func(l login) bool {
		return l.AccessToken != refused && (l.Expires.IsZero() || time.Until(l.Expires) > earlyRenewal)
	}
	l, err := r.readLogin()
	switch {
	case err != nil || usable(l):
		return l.AccessToken, err
	case l.RefreshToken == "" && l.AccessToken == refused:
		return "", nil
	case l.RefreshToken == "":
		return l.AccessToken, nil // the server's clock decides
	}
	err = r.changeLogin(ctx, func(stored *login) (err error) {
		if !usable(*stored) && stored.RefreshToken != "" { // else another process was first
			err = r.renew(context.WithoutCancel(ctx), stored) // the old token may be spent, so the new one must be stored
		}
		l = *stored
		return err
	})
	return l.AccessToken, err
}

// renew forgets tokens only if the authorization server has revoked them, not if it is merely away.
func (r *remote) renew(ctx context.Context, l *login) error {
	tokens := transport.NewMemoryTokenStore()
	_ = tokens.SaveToken(ctx, &transport.Token{Issuer: l.Issuer, RefreshToken: l.RefreshToken})
	token, err := l.handler(r.base, "", tokens).RefreshToken(ctx, l.RefreshToken)
	answer, _ := errors.AsType[transport.OAuthError](err)
	switch {
	case err == nil:
		l.keep(token)
	case slices.Contains([]string{"invalid_grant", "invalid_client", "unauthorized_client"}, answer.ErrorCode),
		errors.Is(err, transport.ErrOAuthAuthorizationRequired):
		l.AccessToken, l.RefreshToken = "", ""
	default:
		text := strings.ReplaceAll(err.Error(), l.RefreshToken, "[hidden]")
		return fmt.Errorf("its login cannot be renewed; if that stays so, run `vibed mcp login` again: %s", text)
	}
	return nil
}

func (l *login) keep(token *transport.Token) {
	l.AccessToken, l.RefreshToken, l.Expires = token.AccessToken, cmp.Or(token.RefreshToken, l.RefreshToken), token.ExpiresAt
}
