package outbound

import (
	"crypto/tls"
	"net"
	"net/http"
	"net/url"
	"time"
)

// Transport returns a transport that follows env's proxies and certificates, and none of this process's.
func Transport(env []string) (*http.Transport, error) {
	proxies := map[string]Proxy{"http": ProxyFor(env, "http"), "https": ProxyFor(env, "https")}
	return AuthoritiesIn(env).Transport(func(to *url.URL) (*url.URL, error) {
		choose, err := proxies[to.Scheme].Chooser()
		if err != nil {
			return nil, err
		}
		return choose(to)
	})
}

// Transport returns a transport that trusts these authorities, and goes through the proxy that choose gives.
func (a Authorities) Transport(choose func(*url.URL) (*url.URL, error)) (*http.Transport, error) {
	roots, err := a.Pool()
	if err != nil {
		return nil, err
	}
	return &http.Transport{
		Proxy:               func(request *http.Request) (*url.URL, error) { return choose(request.URL) },
		DialContext:         (&net.Dialer{Timeout: 15 * time.Second}).DialContext,
		TLSClientConfig:     &tls.Config{RootCAs: roots},
		TLSHandshakeTimeout: 15 * time.Second,
		IdleConnTimeout:     5 * time.Minute,
		MaxIdleConnsPerHost: 8,
		ForceAttemptHTTP2:   true,
		WriteBufferSize:     64 << 10, // so that a request leaves in one piece
		// Pings find a connection that died while the laptop slept.
		HTTP2: &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
	}, nil
}
