// Package host is the host as modules see it. A Host is a few small interfaces, and all else here and in the packages
// below is built on them, so that another implementation sees everything that a module reads or changes.
//
// The files named real_*.go are the implementation that asks the operating system.
package host

import (
	"context"
	"net"
	"net/netip"
	"time"

	"hoist/runner/internal/base/nss"
)

// Host is one machine. Each of its parts is safe for concurrent use.
type Host struct {
	FS       FS
	Programs Programs
	Process  Process
	Network  Network
	Kernel   Kernel
	Packages Packages
	Accounts Accounts
	Units    Units
	// Forecast is nil unless the host is a preview's shadow.
	Forecast Forecast
}

// Real returns the machine that this process runs on.
func Real() Host {
	return Host{
		FS:       FS{realFiles{}},
		Programs: realPrograms{},
		Process:  realProcess{},
		Network:  realNetwork{},
		Kernel:   realKernel{},
		Packages: realPackages{},
		Accounts: realAccounts{},
		Units:    realUnits{},
	}
}

// Process is who and where the modules are. Each method is that of package os.
type Process interface {
	Getuid() int
	Geteuid() int
	Getgid() int
	Getegid() int
	Getgroups() ([]int, error)
	Getpid() int
	Hostname() (string, error)
	// Environ and LookupEnv know nothing of the task's `environment`, which Call.LookupEnv adds.
	Environ() []string
	LookupEnv(name string) (string, bool)
}

// Network opens connections from the host.
type Network interface {
	// Dial resolves a name as the host's own programs do. A timeout of zero is none.
	Dial(ctx context.Context, network, address string, timeout time.Duration) (net.Conn, error)
	// LookupHost returns a name's addresses, in the order to try them. The error is a *net.DNSError.
	LookupHost(ctx context.Context, name string) ([]netip.Addr, error)
	// LookupAddr returns an address's names, the official one first, or nil.
	LookupAddr(ctx context.Context, address netip.Addr) []string
}

// WhyUnresolved says why a name did not resolve, in the words of the C library.
func WhyUnresolved(failure *net.DNSError) string { return nss.Reason(failure) }
