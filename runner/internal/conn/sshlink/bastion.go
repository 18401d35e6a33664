package sshlink

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/conn/link"
)

// bastionKey is a ProxyJump, and the file that describes its hosts.
type bastionKey struct{ hops, file string }

// bastion is the one connection that all hosts behind a jump host share.
type bastion struct {
	*link.Opening[*client]
	// users counts the logins that go through it, or are trying to. The dialer's lock guards it.
	users int
}

// bastion returns the connection to the last host of the login's ProxyJump. The caller leaves it.
func (l *login) bastion(ctx context.Context) (*bastion, error) {
	key := bastionKey{l.ProxyJump, l.File}
	if slices.Contains(l.waiting, key) {
		return nil, &diag.Error{
			Msg:  "the jump host " + key.hops + " is reached through itself",
			Hint: "Give it `ProxyJump none` in the ssh configuration.",
		}
	}
	l.dropIfOutdated(ctx, key)
	l.mu.Lock()
	b := l.bastions[key]
	if b == nil || b.Broken() {
		b = &bastion{Opening: link.StartOpening(context.WithoutCancel(ctx), func(shared context.Context) (*client, error) {
			connected, err := l.connectBastion(shared, key)
			if err != nil {
				return nil, fmt.Errorf("the jump host %s: %w", key.hops, err)
			}
			return connected, nil
		})}
		l.bastions[key] = b
	}
	b.users++
	l.mu.Unlock()
	if _, err := b.Await(ctx); err != nil {
		l.leave(b)
		return nil, err
	}
	return b, nil
}

func (d *Dialer) leave(b *bastion) {
	d.mu.Lock()
	defer d.mu.Unlock()
	b.users--
	d.closeIfDone(b)
}

// closeIfDone needs d.mu.
func (d *Dialer) closeIfDone(b *bastion) {
	if _, outdated := d.outdated[b]; outdated && b.users == 0 {
		delete(d.outdated, b)
		go b.Close()
	}
}

// dropIfOutdated has the next login reach its jump host afresh, as each of OpenSSH's does, if that may make a difference.
func (d *Dialer) dropIfOutdated(ctx context.Context, key bastionKey) {
	d.mu.Lock()
	b := d.bastions[key]
	d.mu.Unlock()
	if b == nil || !b.Opened() || b.Broken() {
		return
	}
	changed := d.Changed != nil && d.Changed(b.Resource.Address(), b.Began)
	if !changed && !b.Resource.Moved(ctx) {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.bastions[key] == b {
		delete(d.bastions, key)
		d.outdated[b] = struct{}{}
		d.closeIfDone(b)
	}
}

// connectBastion goes by the configuration files alone: as in OpenSSH, a host's own options are not for its jump hosts.
func (l *login) connectBastion(ctx context.Context, key bastionKey) (*client, error) {
	var args []string
	if key.file != "" {
		args = append(args, "-F", key.file)
	}
	comma := strings.LastIndexByte(key.hops, ',')
	if comma >= 0 {
		args = append(args, "-J", key.hops[:comma])
	}
	hop := strings.TrimPrefix(key.hops[comma+1:], "ssh://")
	if at := strings.LastIndexByte(hop, '@'); at >= 0 {
		args, hop = append(args, "-l", hop[:at]), hop[at+1:]
	}
	if host, port, err := net.SplitHostPort(hop); err == nil {
		args, hop = append(args, "-p", port), host
	}
	from, err := l.resolve(ctx, hop, args)
	if err != nil {
		return nil, err
	}
	settings := *from.settings
	settings.ForwardedAgent = ""
	return l.connect(ctx, &login{
		Dialer: l.Dialer, Settings: &settings, origin: from, waiting: append(slices.Clip(l.waiting), key),
		target: Target{Host: hop, Timeout: l.timeout(), Passphrase: l.target.Passphrase, Retries: l.target.Retries},
	})
}

func (l *login) dialThrough(ctx context.Context, via *client) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, l.timeout())
	defer cancel()
	conn, err := via.ssh.DialContext(ctx, "tcp", l.address())
	if err == nil {
		return newTunnel(conn), nil
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = errors.New("Connection timed out")
	}
	fault := transientError{error: fmt.Errorf("ssh: connect to host %s port %d through %s: %w", l.HostName, l.Port, l.ProxyJump, err)}
	if via.Err() != nil || isHangUp(err) || errors.Is(fromLibrary(err), errPortRefused) {
		fault.retryFor = retryRefused
	}
	return nil, fault
}

// tunnel is a channel whose Close ends a Read at once. A bare channel's waits for the bastion, which waits for the host.
type tunnel struct {
	net.Conn
	incoming *io.PipeReader
}

func newTunnel(channel net.Conn) *tunnel {
	incoming, arrived := io.Pipe()
	go func() {
		_, err := io.Copy(arrived, channel)
		_ = arrived.CloseWithError(err)
	}()
	return &tunnel{Conn: channel, incoming: incoming}
}

func (t *tunnel) Read(p []byte) (int, error) { return t.incoming.Read(p) }

func (t *tunnel) CloseWrite() error {
	if channel, ok := t.Conn.(interface{ CloseWrite() error }); ok {
		return channel.CloseWrite()
	}
	return t.Close()
}

func (t *tunnel) Close() error {
	go func() { _ = t.Conn.Close() }()
	return t.incoming.Close()
}

// Close ends the connections to jump hosts.
func (d *Dialer) Close() {
	d.mu.Lock()
	open := slices.AppendSeq(slices.Collect(maps.Keys(d.outdated)), maps.Values(d.bastions))
	clear(d.bastions)
	clear(d.outdated)
	d.mu.Unlock()
	for _, b := range open {
		b.Cancel()
	}
	for _, b := range open {
		b.Close()
	}
}
