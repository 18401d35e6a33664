package web

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"hoist/runner/internal/nss"
)

func (k *client) newTransport() *http.Transport {
	return &http.Transport{Proxy: k.proxy, DialContext: k.dial, DisableCompression: true, DisableKeepAlives: true}
}

func (k *client) dial(ctx context.Context, network, address string) (net.Conn, error) {
	if k.UnixSocket != "" {
		network, address = "unix", k.UnixSocket
	}
	conn, err := (&nss.Dialer{Timeout: k.Timeout}).DialContext(ctx, network, address)
	if err != nil || k.Timeout <= 0 {
		return conn, err
	}
	return &patientConn{conn, k.Timeout}, nil
}

// patientConn fails once nothing has moved, in either direction, for a while.
type patientConn struct {
	net.Conn
	limit time.Duration
}

func (c *patientConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.limit))
	return c.Conn.Read(p)
}

func (c *patientConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.limit))
	return c.Conn.Write(p)
}

// proxy reads the task's environment. Go's own function reads the process's, once, and never proxies loopback.
func (k *client) proxy(request *http.Request) (*url.URL, error) {
	setting := func(name string) string {
		if text, set := k.call.LookupEnv(name); set {
			return text
		}
		return k.call.Getenv(strings.ToUpper(name))
	}
	proxy := setting(request.URL.Scheme + "_proxy")
	if !k.UseProxy || k.UnixSocket != "" || proxy == "" || exempt(request.URL, setting("no_proxy")) {
		return nil, nil //nolint:nilnil // this is how a Transport is told to go direct
	}
	if !strings.Contains(proxy, "://") {
		proxy = "http://" + proxy
	}
	address, err := url.Parse(proxy)
	if err != nil {
		return nil, errors.New(request.URL.Scheme + "_proxy is not a valid URL")
	}
	return address, nil
}

func exempt(address *url.URL, list string) bool {
	ip, _ := netip.ParseAddr(address.Hostname())
	for entry := range strings.SplitSeq(strings.ToLower(list), ",") {
		entry = strings.TrimLeft(strings.TrimSpace(entry), ".")
		if block, err := netip.ParsePrefix(entry); entry == "*" || err == nil && block.Contains(ip) {
			return true
		}
		for _, name := range []string{address.Hostname(), address.Host} {
			if entry != "" && strings.HasSuffix("."+strings.ToLower(name), "."+entry) {
				return true
			}
		}
	}
	return false
}

func withPort(address *url.URL, usual string) string {
	return net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), usual))
}
