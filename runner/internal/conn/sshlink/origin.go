package sshlink

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"reflect"
	"slices"
	"time"

	"hoist/runner/internal/base/nss"
	"hoist/runner/internal/conn/sshconf"
)

// origin is what a connection was made from. It makes a link a link.Login.
type origin struct {
	resolver *sshconf.Resolver
	host     string
	args     []string
	settings *sshconf.Settings
	// peer is the address that answered, or jump is the connection that carries this one. A program that dials gives neither.
	peer netip.Addr
	jump *client
}

// resolve returns an origin with the settings that ssh would use now.
func (d *Dialer) resolve(ctx context.Context, host string, args []string) (origin, error) {
	o := origin{resolver: d.resolver(), host: host, args: args}
	settings, err := o.resolver.Resolve(ctx, host, args)
	o.settings = settings
	return o, err
}

// Persists returns how long ssh would keep the connection while it is idle.
func (o *origin) Persists() time.Duration {
	if o.settings == nil {
		return 0
	}
	return o.settings.Persist
}

// Address is the same for logins that reach one port by one way.
func (o *origin) Address() string {
	switch {
	case o.settings == nil:
		return ""
	case o.peer.IsValid():
		return fmt.Sprintln(o.peer, o.settings.Port)
	}
	return fmt.Sprintln(o.settings.HostName, o.settings.Port, o.settings.ProxyJump, o.settings.ProxyCommand)
}

// Moved reports whether the configuration or a name has changed under the connection.
func (o *origin) Moved(ctx context.Context) bool {
	if o.settings == nil {
		return false
	}
	settings, err := o.resolver.Resolve(ctx, o.host, o.args)
	switch {
	case err != nil || !reflect.DeepEqual(settings, o.settings):
		return ctx.Err() == nil
	case o.jump != nil:
		return o.jump.Moved(ctx)
	case !o.peer.IsValid():
		return false
	}
	addresses, err := (&nss.Dialer{Timeout: max(settings.Timeout, defaultTimeout)}).Lookup(ctx, settings.Network, settings.HostName)
	if failure, failed := errors.AsType[*net.DNSError](err); failed {
		return failure.IsNotFound // a name server that is down has moved nothing
	}
	return !slices.ContainsFunc(addresses, func(address netip.Addr) bool { return address.WithZone("") == o.peer })
}
