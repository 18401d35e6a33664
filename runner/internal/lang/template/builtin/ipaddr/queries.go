package ipaddr

import (
	"encoding/hex"
	"errors"
	"fmt"
	"math/big"
	"net/netip"
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
)

// A query answers with a value, with nil or false where it does not apply, or with an error.
type query func(a address) any

// queries is keyed by each query's names, separated by spaces.
var queries = map[string]query{
	"bool":                  func(address) any { return true },
	"cidr":                  func(a address) any { return a.String() },
	"subnet network/prefix": func(a address) any { return a.Masked().String() },
	"network network_id":    func(a address) any { return a.network().String() },
	"netmask":               func(a address) any { return a.netmask().String() },
	"hostmask wildcard":     func(a address) any { return a.hostMask().String() },
	"network_netmask":       func(a address) any { return fmt.Sprint(a.network(), a.netmask()) },
	"network_wildcard":      func(a address) any { return fmt.Sprint(a.network(), a.hostMask()) },
	"prefix":                func(a address) any { return a.Bits() },
	"version":               func(a address) any { return a.version() },
	"size":                  func(a address) any { return value.Integer(powerOfTwo(a.hostBits())) },
	"size_usable":           usableSize,
	"type":                  kind,
	"int":                   asNumber,
	"revdns":                reverseName,
	"wrap":                  wrap,
	"ipv4 v4":               toIPv4,
	"ipv6 v6":               toIPv6,
	"6to4":                  sixToFour,

	"address ip": func(a address) any { return when(a.isHost() || a.Addr().Is6(), a.Addr()) },
	"host":       func(a address) any { return when(a.isHost(), a) },
	"net":        func(a address) any { return when(a.isNetwork(), a) },
	"broadcast":  func(a address) any { return when(a.hostBits() > 1, a.last()) },
	"ip/prefix":  func(a address) any { return when(a.hostBits() > 0 && a.isHost(), a) },
	"ip_netmask": func(a address) any { return when(a.hostBits() > 0 && a.isHost(), fmt.Sprint(a.Addr(), a.netmask())) },

	"address/prefix host/prefix gateway gw hostnet router": hostWithPrefix,

	"link-local":  func(a address) any { return when(a.in("169.254.0.0/16 fe80::/10"), a.written) },
	"loopback lo": func(a address) any { return when(a.in("127.0.0.0/8 ::1/128"), a.written) },
	"multicast":   func(a address) any { return when(a.in(multicast), a.written) },
	"unicast":     func(a address) any { return when(!a.in(multicast), a.written) },
	"private":     func(a address) any { return when(!a.isGlobal(), a.written) },
	"public":      public,

	"first_usable":    ofNetwork(func(a address) any { first, _ := a.usable(); return first.String() }),
	"last_usable":     ofNetwork(func(a address) any { _, last := a.usable(); return last.String() }),
	"range_usable":    ofNetwork(func(a address) any { first, last := a.usable(); return first.String() + "-" + last.String() }),
	"next_usable":     ofNetwork(func(a address) any { return when(a.isUsable(a.Addr().Next()), a.Addr().Next()) }),
	"previous_usable": ofNetwork(func(a address) any { return when(a.isUsable(a.Addr().Prev()), a.Addr().Prev()) }),
	"peer":            peer,
}

func when(applies bool, answer any) any {
	if !applies {
		return nil
	}
	return fmt.Sprint(answer)
}

func ofNetwork(q query) query {
	return func(a address) any {
		switch {
		case !a.hasPrefix:
			return fmt.Errorf("%s is not a network address", a.written)
		case a.hostBits() == 0:
			return nil
		}
		return q(a)
	}
}

func (a address) isHost() bool { return !a.isNetwork() || a.hostBits() == 1 }

func canonical(a address) any {
	if a.hasPrefix {
		return a.String()
	}
	return a.Addr().String()
}

func hostWithPrefix(a address) any {
	if !a.isUsable(a.Addr()) {
		return false
	}
	return a.String()
}

func usableSize(a address) any {
	if a.hostBits() <= 1 {
		return 2 * a.hostBits()
	}
	return value.Integer(new(big.Int).Sub(powerOfTwo(a.hostBits()), big.NewInt(2)))
}

func kind(a address) any {
	if a.isNetwork() {
		return "network"
	}
	return "address"
}

func asNumber(a address) any {
	if a.hasPrefix {
		return fmt.Sprintf("%s/%d", toNumber(a.Addr()), a.Bits())
	}
	return value.Integer(toNumber(a.Addr()))
}

func reverseName(a address) any {
	labels, zone := strings.Split(a.Addr().String(), "."), ".in-addr.arpa."
	if a.Addr().Is6() {
		labels, zone = strings.Split(hex.EncodeToString(a.Addr().AsSlice()), ""), ".ip6.arpa."
	}
	slices.Reverse(labels)
	return strings.Join(labels, ".") + zone
}

func wrap(a address) any {
	switch {
	case a.Addr().Is4():
		return a.written
	case a.hasPrefix:
		return fmt.Sprintf("[%s]/%d", a.Addr(), a.Bits())
	}
	return fmt.Sprintf("[%s]", a.Addr())
}

// mappedBits is how much longer an IPv6 address is than the IPv4 address inside it.
const mappedBits = 96

func toIPv4(a address) any {
	if a.Addr().Is4() {
		return a.written
	}
	if !a.in("::/96 ::ffff:0:0/96") || a.Bits() < mappedBits {
		return false
	}
	return netip.PrefixFrom(netip.AddrFrom4([4]byte(a.Addr().AsSlice()[12:])), a.Bits()-mappedBits).String()
}

func toIPv6(a address) any {
	if a.Addr().Is6() {
		return a.written
	}
	return netip.PrefixFrom(netip.AddrFrom16(a.Addr().As16()), a.Bits()+mappedBits).String()
}

func sixToFour(a address) any {
	switch octets := a.Addr().AsSlice(); {
	case a.isNetwork(), a.in(multicast):
	case a.Addr().Is4():
		return fmt.Sprintf("2002:%x:%x::1/48", octets[:2], octets[2:])
	case a.in("2002::/16") && (!a.hasPrefix || a.hostBits() > 0):
		return a.written
	}
	return false
}

func public(a address) any {
	isMask := prefixLength(a.Addr().String(), a.width()) >= 0
	return when(a.isGlobal() && !a.in(multicast) && !isMask, a.written)
}

func peer(a address) any {
	if !a.hasPrefix || a.hostBits() < 1 || a.hostBits() > 2 {
		return errors.New("not a point-to-point network")
	}
	switch first, last := a.usable(); a.Addr() {
	case first:
		return last.String()
	case last:
		return first.String()
	}
	return errors.New("the network and broadcast addresses of a /30 have no peer")
}
