package sshlink

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"syscall"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/nss"
)

type dialFunc func(context.Context) (net.Conn, error)

// attempt logs in once, by the way to the host's port that the settings give.
func (l *login) attempt(ctx context.Context) (*client, error) {
	switch {
	case l.ProxyCommand != "":
		l.spawns.Store(true)
		return l.attemptBy(ctx, l.dialProxy)
	case l.ProxyJump != "":
		return l.attemptThroughBastion(ctx)
	}
	return l.attemptBy(ctx, l.dialDirect)
}

func (l *login) attemptThroughBastion(ctx context.Context) (*client, error) {
	b, err := l.bastion(ctx)
	if err != nil {
		return nil, err
	}
	l.origin.jump = b.Resource
	connected, err := l.attemptBy(ctx, func(ctx context.Context) (net.Conn, error) { return l.dialThrough(ctx, b.Resource) })
	if err != nil {
		l.leave(b)
		return nil, err
	}
	context.AfterFunc(connected.alive, func() { l.leave(b) })
	return connected, nil
}

func (l *login) dialDirect(ctx context.Context) (net.Conn, error) {
	dialer := nss.Dialer{Timeout: l.timeout(), KeepAlive: -1}
	if l.BindAddress != "" {
		local, err := dialer.Lookup(ctx, l.Network, l.BindAddress)
		if err != nil {
			return nil, fmt.Errorf("BindAddress: %w", err)
		}
		dialer.LocalAddr = net.TCPAddrFromAddrPort(netip.AddrPortFrom(local[0], 0))
	}
	conn, err := dialer.DialContext(ctx, l.Network, l.address())
	if lookup, failed := errors.AsType[*net.DNSError](err); failed {
		return nil, l.unresolved(lookup)
	}
	if err != nil {
		return nil, l.unconnected(err)
	}
	if peer, isTCP := conn.RemoteAddr().(*net.TCPAddr); isTCP {
		l.origin.peer = peer.AddrPort().Addr().Unmap().WithZone("")
	}
	return conn, nil
}

func (l *login) unresolved(lookup *net.DNSError) error {
	fault := transientError{error: fmt.Errorf("ssh: Could not resolve hostname %s: %s", l.HostName, nss.Reason(lookup))}
	if lookup.IsTemporary && !lookup.IsTimeout {
		fault.retryFor = retryLookup
	}
	return fault
}

// unconnected uses the words of OpenSSH, which playbooks match on.
func (l *login) unconnected(err error) error {
	reason := err.Error()
	errno, hasErrno := errors.AsType[syscall.Errno](err)
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		reason = "Connection timed out"
	} else if hasErrno {
		reason = strings.ToUpper(errno.Error()[:1]) + errno.Error()[1:]
	}
	fault := transientError{error: &diag.Error{Msg: fmt.Sprintf("ssh: connect to host %s port %d: %s", l.HostName, l.Port, reason), Cause: err}}
	if errno == syscall.ECONNREFUSED || errno == syscall.ECONNRESET {
		fault.retryFor = retryRefused
	}
	return fault
}
