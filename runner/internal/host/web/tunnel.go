package web

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"

	socks "golang.org/x/net/proxy"
)

// throughTunnel asks an HTTP proxy to pass a connection on.
func (k *client) throughTunnel(proxy, to Address, header http.Header) (net.Conn, error) {
	conn, err := k.open(proxy)
	// Python asks in plain HTTP whatever the proxy's URL says, so many settings call a plain proxy https.
	// The tunnel has TLS of its own, and only the proxy's password would be laid open.
	if _, noTLS := errors.AsType[*handshakeError](err); noTLS {
		if header.Get("Proxy-Authorization") != "" {
			return nil, fmt.Errorf("the proxy's URL says https://, so its password goes only over TLS; write http:// for a plain proxy: %w", err)
		}
		conn, err = k.dial(proxy.endpoint())
	}
	if err != nil {
		return nil, fmt.Errorf("cannot reach the proxy: %w", err)
	}
	if err := askForTunnel(conn, to, header); err != nil {
		_ = conn.Close()
		return nil, fmt.Errorf("Tunnel connection failed: %w", err)
	}
	return conn, nil
}

func askForTunnel(conn io.ReadWriter, to Address, header http.Header) error {
	header.Set("Host", to.endpoint())
	head, err := formatHead(http.MethodConnect, to.endpoint(), header)
	if err != nil {
		return err
	}
	if _, err := io.WriteString(conn, head); err != nil {
		return err
	}
	// In TLS the client speaks first, so the buffer can swallow nothing.
	response, err := readResponse(bufio.NewReader(conn), http.MethodHead) //nolint:bodyclose // it has none
	if err == nil && response.StatusCode != http.StatusOK {
		return errors.New(response.Status)
	}
	return err
}

// throughSOCKS leaves it to the proxy to look up the host's name.
func (k *client) throughSOCKS(proxy, to Address) (net.Conn, error) {
	var login *socks.Auth
	if user, password := proxy.credentials(); user != "" {
		login = &socks.Auth{User: user, Password: password}
	}
	dialer, err := socks.SOCKS5("tcp", proxy.endpoint(), login, dialFunc(k.dial))
	if err != nil {
		return nil, err
	}
	return dialer.Dial("tcp", to.endpoint())
}

type dialFunc func(endpoint string) (net.Conn, error)

func (f dialFunc) Dial(_, endpoint string) (net.Conn, error) { return f(endpoint) }
