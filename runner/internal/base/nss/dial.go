package nss

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
	"syscall"
)

// Dialer is a net.Dialer that finds names with LookupHost. As in ssh and Python, each address gets the whole Timeout.
type Dialer net.Dialer

// DialContext connects to the first of a host's addresses that answers.
func (d *Dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	plain := (*net.Dialer)(d)
	host, port, err := net.SplitHostPort(address)
	if err != nil || host == "" || !strings.HasPrefix(network, "tcp") {
		return plain.DialContext(ctx, network, address)
	}
	addresses, err := d.Lookup(ctx, network, host)
	if err != nil {
		return nil, &net.OpError{Op: "dial", Net: network, Err: err}
	}
	var failure error
	for _, ip := range addresses {
		conn, err := plain.DialContext(ctx, network, net.JoinHostPort(ip.String(), port))
		if err == nil || ctx.Err() != nil {
			return conn, err
		}
		if failure == nil || !isUnusable(err) {
			failure = err
		}
	}
	return nil, failure
}

// Lookup returns the addresses that DialContext would try.
func (d *Dialer) Lookup(ctx context.Context, network, host string) ([]netip.Addr, error) {
	if d.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, d.Timeout)
		defer cancel()
	}
	addresses, err := LookupHost(ctx, host)
	if err != nil {
		return nil, err
	}
	addresses = slices.DeleteFunc(addresses, func(ip netip.Addr) bool {
		return network == "tcp4" && ip.Is6() || network == "tcp6" && ip.Is4()
	})
	if len(addresses) == 0 {
		return nil, &net.DNSError{Name: host, Err: notKnown, IsNotFound: true}
	}
	return addresses, nil
}

// isUnusable reports whether this machine has no way to an address, which says less than any other failure.
func isUnusable(err error) bool {
	return errors.Is(err, syscall.ENETUNREACH) || errors.Is(err, syscall.EADDRNOTAVAIL) || errors.Is(err, syscall.EAFNOSUPPORT)
}

// ForGo returns what to call a host in a library that dials for itself: its name if Go is sure to find it, else its address.
func ForGo(ctx context.Context, host string) (string, error) {
	addresses, err := LookupHost(ctx, host)
	if err != nil {
		return "", err
	}
	if system.suitsGo(system.sources("hosts")) {
		return host, system.goDNS.catchUp(ctx, system.stamps())
	}
	// Of the two families, more servers listen on IPv4.
	return addresses[max(0, slices.IndexFunc(addresses, netip.Addr.Is4))].String(), nil
}
