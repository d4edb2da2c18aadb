package fetch

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"

	"vibed/internal/gateway"
)

// through returns a client whose real gateway allows one server, and that server's address.
func through(t *testing.T, handler http.HandlerFunc) (Client, string) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	g := gateway.New(filepath.Join(t.TempDir(), "audit"))
	t.Cleanup(g.Close)
	g.Set(gateway.Rules{Allow: []string{server.Listener.Addr().String()}})
	return Client{Serve: g.Serve, Vet: func(*url.URL) error { return nil }, Patience: time.Minute, Waiting: func() bool { return false }}, server.URL
}

func outcome(page Page, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	return page.Text
}

func TestWhatServersAnswer(t *testing.T) {
	in := func(e encoding.Encoding, text string) string {
		encoded, _ := e.NewEncoder().String(text)
		return encoded
	}
	packed := func(text string) string {
		var out bytes.Buffer
		w := gzip.NewWriter(&out)
		_, _ = io.WriteString(w, text)
		w.Close()
		return out.String()
	}
	const html = "Content-Type: text/html"
	for name, c := range map[string]struct {
		status             int
		header, body, want string
	}{
		"Latin-1 by header": {200, html + "; charset=ISO-8859-1", in(charmap.Windows1252, "<p>café €"), "café €"},
		"Shift JIS by meta": {200, html, in(japanese.ShiftJIS, `<meta charset="shift_jis"><p>日本語`), "日本語"},
		"UTF-16 by mark":    {200, "Content-Type: text/plain", in(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "é\r\nb"), "é\nb"},
		"UTF-8, said late":  {200, html, strings.Repeat(" ", 2000) + "<p>café", "café"},
		"UTF-8, mislabeled": {200, html + "; charset=latin1", "café", "café"},
		"JSON":              {200, "Content-Type: application/json", "\ufeff" + `{"a": "<b>"}`, `{"a": "<b>"}`},
		"an image":          {200, "Content-Type: image/png", "\x89PNG\r\n\x1a\n\x00", "error: the page is image/png, which is not text"},
		"a script's page":   {200, html, "<div id=app></div><script>x()</script>", "The page has no text."},
		"not found":         {404, html, "<p>Gone", "The server answered 404 Not Found.\n\nGone"},
		"forbidden":         {403, html, "Keep out", "The server answered 403 Forbidden."},
		"packed":            {200, "Content-Encoding: gzip", packed("small"), "small"},
		"packed and huge":   {200, "Content-Encoding: gzip", packed(strings.Repeat("é", 4*maxBody/3)), "Only the first 5 MiB were read.\n\néé"},
		"a circle":          {302, "Location: /", "", "error: the page redirects more than 10 times"},
		"to a file":         {301, "Location: file:///none", "", "error: only http and https"},
		"to a password":     {307, "Location: http://a:b@127.0.0.1:1/", "", "error: an address with a user name"},
		"to another port":   {308, "Location: http://127.0.0.1:1/", "", "error: Denied: the gateway blocked 127.0.0.1:1"},
		"cut short":         {200, "Content-Length: 100", "half", "error: the page broke off"},
	} {
		t.Run(name, func(t *testing.T) {
			client, address := through(t, func(w http.ResponseWriter, _ *http.Request) {
				key, value, _ := strings.Cut(c.header, ": ")
				w.Header().Set(key, value)
				w.WriteHeader(c.status)
				_, _ = io.WriteString(w, c.body)
			})
			if got := outcome(client.Get(t.Context(), address+"/a b?c d#e")); !strings.HasPrefix(got, c.want) {
				t.Errorf("got %.200q, want %q", got, c.want)
			}
		})
	}
}

func TestAPageThatNeverEndsIsGivenUp(t *testing.T) {
	client, address := through(t, func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	var ticks atomic.Int32
	client.Patience, client.Waiting = 50*time.Millisecond, func() bool { return ticks.Add(1) <= 20 }
	if got := outcome(client.Get(t.Context(), address)); got != "error: the page did not arrive within 0.05 s" || ticks.Load() != 120 {
		t.Errorf("after %d ticks, 20 of them a person's: %s", ticks.Load(), got)
	}
	ctx, stop := context.WithCancel(t.Context())
	client.Patience, client.Waiting = time.Second, func() bool { stop(); return true }
	if got := outcome(client.Get(ctx, address)); got != "error: context canceled" {
		t.Errorf("after a stop: %s", got)
	}
}

func TestAnAddressWithoutASchemeGetsHTTPS(t *testing.T) {
	for given, want := range map[string]string{
		"docs.invalid/a":                           "https://docs.invalid/a",
		"docs.invalid:8443":                        "https://docs.invalid:8443",
		"archive.invalid/2020/http://docs.invalid": "https://archive.invalid/2020/http://docs.invalid",
		"docs.invalid?next=https://other.invalid":  "https://docs.invalid?next=https://other.invalid",
		"docs.invalid#https://other.invalid":       "https://docs.invalid#https://other.invalid",
		"http://docs.invalid/?to=https://x":        "http://docs.invalid/?to=https://x",
	} {
		// The fetch ends at the address that it would ask for.
		c := Client{Vet: func(at *url.URL) error { return errors.New(at.String()) }, Patience: time.Minute, Waiting: func() bool { return false }}
		if got := outcome(c.Get(t.Context(), given)); got != "error: "+want {
			t.Errorf("%s: got %s, want %s", given, got, want)
		}
	}
}
