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

func (n network) LookupHost(ctx context.Context, name string) ([]netip.Addr, error) {
	return n.real.Network.LookupHost(ctx, name)
}

func (n network) LookupAddr(ctx context.Context, address netip.Addr) []string {
	return n.real.Network.LookupAddr(ctx, address)
}
