package shadow

import (
	"context"
	"net"
	"net/netip"
	"time"
)

type network struct{ *view }

func (n network) Dial(_ context.Context, _, address string, _ time.Duration) (net.Conn, error) {
	return nil, n.GiveUp("connects to " + address)
}

// DialToAsk is host.Call.DialToAsk.
func (n network) DialToAsk(ctx context.Context, kind, address string, timeout time.Duration) (net.Conn, error) {
	n.mu.Lock()
	n.verdict.AskedServer = true
	n.mu.Unlock()
	return n.real.Network.Dial(ctx, kind, address, timeout)
}

func (n network) LookupHost(ctx context.Context, name string) ([]netip.Addr, error) {
	if _, err := netip.ParseAddr(name); err != nil {
		n.doubtNames()
	}
	return n.real.Network.LookupHost(ctx, name)
}

func (n network) LookupAddr(ctx context.Context, address netip.Addr) []string {
	n.doubtNames()
	return n.real.Network.LookupAddr(ctx, address)
}

// doubtNames comes before a question to the resolver, which reads the real files.
func (n network) doubtNames() {
	if changed := n.files.ChangedUnder("/etc/hosts", "/etc/resolv.conf", "/etc/nsswitch.conf"); changed != "" {
		n.Assume("looks up a name, and the resolver does not see the change to " + changed)
	}
}
