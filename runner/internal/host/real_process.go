package host

import (
	"context"
	"net"
	"net/netip"
	"os"
	"time"

	"hoist/runner/internal/base/nss"
)

type realProcess struct{}

func (realProcess) Getuid() int                          { return os.Getuid() }
func (realProcess) Geteuid() int                         { return os.Geteuid() }
func (realProcess) Getgid() int                          { return os.Getgid() }
func (realProcess) Getegid() int                         { return os.Getegid() }
func (realProcess) Getgroups() ([]int, error)            { return os.Getgroups() }
func (realProcess) Getpid() int                          { return os.Getpid() }
func (realProcess) Hostname() (string, error)            { return os.Hostname() }
func (realProcess) Environ() []string                    { return os.Environ() }
func (realProcess) LookupEnv(name string) (string, bool) { return os.LookupEnv(name) }

type realNetwork struct{}

func (realNetwork) Dial(ctx context.Context, network, address string, timeout time.Duration) (net.Conn, error) {
	return (&nss.Dialer{Timeout: timeout}).DialContext(ctx, network, address)
}

func (realNetwork) LookupHost(ctx context.Context, name string) ([]netip.Addr, error) {
	return nss.LookupHost(ctx, name)
}

func (realNetwork) LookupAddr(ctx context.Context, address netip.Addr) []string {
	return nss.LookupAddr(ctx, address)
}
