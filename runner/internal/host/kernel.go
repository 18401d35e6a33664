package host

import "net/netip"

// Kernel answers what no file holds. It changes nothing.
type Kernel interface {
	Uname() Uname
	PageSize() int
	// Routing sends no packet.
	Routing() (Routing, error)
}

// Uname is the answer of uname(2).
type Uname struct{ System, Release, Version, Machine, Node string }

// Routing is the host's addresses and routes. Devices are known by their index.
type Routing struct {
	Addresses          []Address
	Default4, Default6 Route
	// Local are the networks that lead to the host itself.
	Local []netip.Prefix
}

// Address is one address of a network device.
type Address struct {
	netip.Prefix
	Device       int
	Label, Scope string
	Broadcast    netip.Addr
}

// Route is the way to a destination. It is zero if there is none.
type Route struct {
	Device          int
	Source, Gateway netip.Addr
}
