package sshlink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"syscall"
	"time"

	"hoist/runner/internal/conn/link"
)

// proxyConn is a ProxyCommand as a connection.
type proxyConn struct {
	link.Process
	said link.Tail
}

func (l *login) dialProxy(ctx context.Context) (net.Conn, error) {
	proxy := &proxyConn{}
	cmd := exec.CommandContext(context.WithoutCancel(ctx), cmp.Or(os.Getenv("SHELL"), "/bin/sh"), "-c", "exec "+l.ProxyCommand)
	// Ctrl-C must leave it alive, to carry the order to cancel.
	cmd.Stderr, cmd.SysProcAttr = &proxy.said, &syscall.SysProcAttr{Setsid: true}
	process, err := link.Spawn(cmd)
	if err != nil {
		return nil, fmt.Errorf("the ProxyCommand did not start: %w", err)
	}
	proxy.Process = process
	return proxy, nil
}

func (p *proxyConn) Close() error {
	p.Process.Close()
	p.Terminate()
	return nil
}

func (p *proxyConn) explain(ctx context.Context, place string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	_, _ = p.Wait(ctx) // only so that all it said has arrived
	return fromStderr(errors.New(p.said.Explain("the ProxyCommand closed the connection to "+place)), p.said.String())
}

func (*proxyConn) LocalAddr() net.Addr              { return &net.TCPAddr{} }
func (*proxyConn) RemoteAddr() net.Addr             { return &net.TCPAddr{} }
func (*proxyConn) SetDeadline(time.Time) error      { return errors.ErrUnsupported }
func (*proxyConn) SetReadDeadline(time.Time) error  { return errors.ErrUnsupported }
func (*proxyConn) SetWriteDeadline(time.Time) error { return errors.ErrUnsupported }
