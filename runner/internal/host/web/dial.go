package web

import (
	"context"
	"net"
	"net/http"
	"time"
)

// connect opens a connection on which to speak HTTP, to a server or to its proxy.
func (k *client) connect(address Address, proxy *Address, tunnel http.Header) (conn net.Conn, err error) {
	switch {
	case proxy == nil:
		return k.open(address)
	case relays(proxy, address):
		return k.open(*proxy)
	case isSOCKS(*proxy):
		conn, err = k.throughSOCKS(*proxy, address)
	default:
		conn, err = k.throughTunnel(*proxy, address, tunnel)
	}
	if err != nil || address.Scheme != "https" {
		return conn, err
	}
	return k.startTLS(conn, address.hostname())
}

// open connects straight to an address, with TLS if that is https.
func (k *client) open(address Address) (net.Conn, error) {
	conn, err := k.dial(address.endpoint())
	if err != nil || address.Scheme != "https" {
		return conn, err
	}
	return k.startTLS(conn, address.hostname())
}

func (k *client) dial(endpoint string) (net.Conn, error) {
	network, ctx := "tcp", k.call.Ctx
	if k.UnixSocket != "" {
		network, endpoint = "unix", k.UnixSocket
	}
	conn, err := k.call.DialToAsk(network, endpoint, k.Timeout)
	if err != nil {
		return nil, err
	}
	return &idleTimeoutConn{conn, k.Timeout, ctx, context.AfterFunc(ctx, func() { _ = conn.Close() })}, nil
}

// idleTimeoutConn fails once nothing has moved for a while, or its task has ended.
type idleTimeoutConn struct {
	net.Conn
	limit   time.Duration
	ctx     context.Context
	unwatch func() bool
}

func (c *idleTimeoutConn) move(transfer func([]byte) (int, error), p []byte) (int, error) {
	if c.limit > 0 {
		_ = c.SetDeadline(time.Now().Add(c.limit))
	}
	n, err := transfer(p)
	if err != nil && c.ctx.Err() != nil {
		err = context.Cause(c.ctx)
	}
	return n, err
}

func (c *idleTimeoutConn) Read(p []byte) (int, error)  { return c.move(c.Conn.Read, p) }
func (c *idleTimeoutConn) Write(p []byte) (int, error) { return c.move(c.Conn.Write, p) }

func (c *idleTimeoutConn) Close() error {
	c.unwatch()
	return c.Conn.Close()
}
