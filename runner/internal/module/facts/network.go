package facts

import (
	"cmp"
	"net"
	"net/netip"
	"strconv"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
)

type ipv4Facts struct {
	Address   string `out:"address"`
	Broadcast string `out:"broadcast"`
	Netmask   string `out:"netmask"`
	Network   string `out:"network"`
	Prefix    string `out:"prefix"`
}

type ipv6Facts struct {
	Address string `out:"address"`
	Prefix  string `out:"prefix"`
	Scope   string `out:"scope"`
}

type defaultRoute struct {
	Interface string     `out:"interface,omitempty"`
	Gateway   string     `out:"gateway,omitempty"`
	Address   *value.Map `out:",inline"`
	MAC       *string    `out:"macaddress,omitempty"`
	MTU       int        `out:"mtu,omitempty"`
	Type      string     `out:"type,omitempty"`
	Alias     string     `out:"alias,omitempty"`
}

type networkFacts struct {
	Names      []string            `out:"interfaces"`
	Interfaces *value.Map          `out:",inline"`
	Default4   defaultRoute        `out:"default_ipv4"`
	Default6   defaultRoute        `out:"default_ipv6"`
	All4       []string            `out:"all_ipv4_addresses"`
	All6       []string            `out:"all_ipv6_addresses"`
	Local      map[string][]string `out:"locally_reachable_ips"`
}

func (p *probe) network() any {
	kernel, err := p.call.Kernel.Routing()
	if err != nil {
		p.warnf("The network facts are missing: %v.", err)
		return nil
	}
	return describeNetwork(p.interfaces(), kernel)
}

func describeNetwork(links []*link, kernel host.Routing) networkFacts {
	f := networkFacts{Interfaces: value.NewMap(), Local: map[string][]string{"ipv4": nil, "ipv6": nil}}
	byIndex, byName := map[int]*link{}, map[string]*link{}
	for _, l := range links {
		byIndex[l.index], byName[l.Device] = l, l
		f.Names = append(f.Names, l.Device)
	}
	owned := map[int][]host.Address{}
	for _, a := range kernel.Addresses {
		owned[a.Device] = append(owned[a.Device], a)
	}
	for _, owner := range links {
		for _, a := range owned[owner.index] {
			// An address with a label such as eth0:1 makes an interface of its own.
			name := cmp.Or(a.Label, owner.Device)
			if byName[name] == nil {
				byName[name] = &link{}
				f.Names = append(f.Names, name)
			}
			f.add(byName[name], a)
		}
	}
	for i, name := range f.Names {
		f.Names[i] = strings.ReplaceAll(name, ":", "_")
		f.Interfaces.Set(f.Names[i], value.From(byName[name]))
	}
	f.Default4, f.Default6 = describeRoute(kernel.Addresses, kernel.Default4, byIndex), describeRoute(kernel.Addresses, kernel.Default6, byIndex)
	for _, prefix := range kernel.Local {
		family, text := "ipv6", prefix.String()
		if prefix.Addr().Is4() {
			family = "ipv4"
		}
		if prefix.IsSingleIP() {
			text = prefix.Addr().String()
		}
		f.Local[family] = append(f.Local[family], text)
	}
	return f
}

func (f *networkFacts) add(l *link, a host.Address) {
	all := &f.All4
	switch {
	case a.Addr().Is6():
		l.IPv6 = append(l.IPv6, describeIPv6(a))
		all = &f.All6
	case l.IPv4 == nil:
		l.IPv4 = new(describeIPv4(a))
	default:
		l.Secondaries = append(l.Secondaries, describeIPv4(a))
	}
	if !a.Addr().IsLoopback() {
		*all = append(*all, a.Addr().String())
	}
}

func describeRoute(addresses []host.Address, r host.Route, links map[int]*link) defaultRoute {
	out := links[r.Device]
	if out == nil {
		return defaultRoute{}
	}
	d := defaultRoute{Interface: out.Device, Gateway: addressText(r.Gateway)}
	for _, a := range addresses {
		owner := links[a.Device]
		if a.Addr() != r.Source || owner == nil {
			continue
		}
		var details any = describeIPv6(a)
		if a.Addr().Is4() {
			details = describeIPv4(a)
		}
		d.Address, _ = value.From(details).(*value.Map)
		d.MAC, d.MTU, d.Type, d.Alias = &owner.hardwareAddress, owner.MTU, owner.Type, a.Label
	}
	return d
}

func describeIPv4(a host.Address) ipv4Facts {
	return ipv4Facts{
		Address: a.Addr().String(), Broadcast: addressText(a.Broadcast), Netmask: net.IP(net.CIDRMask(a.Bits(), 32)).String(),
		Network: a.Masked().Addr().String(), Prefix: strconv.Itoa(a.Bits()),
	}
}

func describeIPv6(a host.Address) ipv6Facts {
	return ipv6Facts{a.Addr().String(), strconv.Itoa(a.Bits()), a.Scope}
}

func addressText(a netip.Addr) string {
	if !a.IsValid() {
		return ""
	}
	return a.String()
}

func (p *probe) resolver() any {
	dns := value.NewMap()
	for _, line := range p.lines("/etc/resolv.conf") {
		words := strings.Fields(line)
		if len(words) < 2 {
			continue
		}
		switch keyword, rest := words[0], value.Strings(words[1:]); keyword {
		case "nameserver":
			dns.Set("nameservers", value.NewList(append(value.Listify(dns.At("nameservers")), rest.Items...)...))
		case "domain":
			dns.Set(keyword, words[1])
		case "search", "sortlist":
			dns.Set(keyword, rest)
		case "options":
			options := value.NewMap()
			for _, option := range words[1:] {
				if name, setting, _ := strings.Cut(option, ":"); setting != "" {
					options.Set(name, setting)
				} else {
					options.Set(name, true)
				}
			}
			dns.Set(keyword, options)
		}
	}
	return one("dns", dns)
}
