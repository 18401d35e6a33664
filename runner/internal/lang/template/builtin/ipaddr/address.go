package ipaddr

import (
	"math/big"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/base/value"
)

// An address is an IP address with the length of its network's prefix.
type address struct {
	netip.Prefix
	// hasPrefix says whether the length was written.
	hasPrefix bool
	// written is the input, which the queries that only filter give back.
	written string
}

// parse reads an address or a network, in dotted, colon or decimal form. A number is IPv4 where it fits, unless version is 6.
func parse(v any, version int) (address, bool) {
	text := value.Str(v)
	host, length, hasPrefix := strings.Cut(text, "/")
	ip, err := netip.ParseAddr(host)
	number, isNumber := new(big.Int).SetString(host, 10)
	if bits, _ := strconv.Atoi(length); isNumber && (version == 6 && !hasPrefix || number.BitLen() > 32 || bits > 32) {
		ip = fromNumber(number, 128)
	} else if isNumber {
		ip = fromNumber(number, 32)
	} else if err != nil || ip.Zone() != "" {
		return address{}, false
	}
	bits := ip.BitLen()
	if hasPrefix {
		bits = prefixLength(length, ip.BitLen())
	}
	a := address{Prefix: netip.PrefixFrom(ip, bits), hasPrefix: hasPrefix, written: text}
	if isNumber {
		a.written = a.String()
	}
	return a, a.IsValid()
}

// prefixLength reads a length, a netmask or a host mask, or returns -1.
func prefixLength(text string, width int) int {
	if bits, err := strconv.Atoi(text); err == nil {
		return bits
	}
	mask, err := netip.ParseAddr(text)
	if err != nil || mask.BitLen() != width {
		return -1
	}
	for _, hostMask := range []*big.Int{new(big.Int).Xor(toNumber(mask), ones(width)), toNumber(mask)} {
		if hostMask.Cmp(ones(hostMask.BitLen())) == 0 {
			return width - hostMask.BitLen()
		}
	}
	return -1
}

func powerOfTwo(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }

func ones(count int) *big.Int { return new(big.Int).Sub(powerOfTwo(count), big.NewInt(1)) }

func toNumber(ip netip.Addr) *big.Int { return new(big.Int).SetBytes(ip.AsSlice()) }

// fromNumber returns the invalid address for a number out of range.
func fromNumber(n *big.Int, width int) netip.Addr {
	if n.Sign() < 0 || n.BitLen() > width {
		return netip.Addr{}
	}
	ip, _ := netip.AddrFromSlice(n.FillBytes(make([]byte, width/8)))
	return ip
}

func plus(ip netip.Addr, offset *big.Int) netip.Addr {
	return fromNumber(new(big.Int).Add(toNumber(ip), offset), ip.BitLen())
}

func (a address) width() int           { return a.Addr().BitLen() }
func (a address) hostBits() int        { return a.width() - a.Bits() }
func (a address) network() netip.Addr  { return a.Masked().Addr() }
func (a address) last() netip.Addr     { return plus(a.network(), ones(a.hostBits())) }
func (a address) isNetwork() bool      { return a.hostBits() > 0 && a.Addr() == a.network() }
func (a address) hostMask() netip.Addr { return fromNumber(ones(a.hostBits()), a.width()) }

func (a address) netmask() netip.Addr {
	return fromNumber(new(big.Int).Xor(ones(a.width()), ones(a.hostBits())), a.width())
}

func (a address) version() int {
	if a.Addr().Is4() {
		return 4
	}
	return 6
}

// usable returns the range for hosts. A point-to-point network reserves neither end.
func (a address) usable() (first, last netip.Addr) {
	if a.hostBits() <= 1 {
		return a.network(), a.last()
	}
	return a.network().Next(), a.last().Prev()
}

func (a address) isUsable(ip netip.Addr) bool {
	first, last := a.usable()
	return ip.IsValid() && !ip.Less(first) && !last.Less(ip)
}

// nth counts from the network's start, or back from its end. Outside it, the result is invalid.
func (a address) nth(n *big.Int) netip.Addr {
	if n.Sign() < 0 {
		n = new(big.Int).Add(n, powerOfTwo(a.hostBits()))
	}
	if ip := plus(a.network(), n); a.Contains(ip) {
		return ip
	}
	return netip.Addr{}
}

func (a address) covers(inner address) bool {
	return a.Bits() <= inner.Bits() && a.Contains(inner.Addr())
}

func (a address) in(networks string) bool {
	return slices.ContainsFunc(strings.Fields(networks), func(network string) bool { return netip.MustParsePrefix(network).Contains(a.Addr()) })
}

// From IANA's registries of special-purpose addresses: those that are not globally reachable, and the exceptions among them.
const (
	notGlobal = "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 " +
		"192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4 " +
		"::/127 ::ffff:0:0/96 64:ff9b:1::/48 100::/64 2001::/23 2001:db8::/32 2002::/16 fc00::/7 fe80::/10"
	globalAfterAll = "192.0.0.9/32 192.0.0.10/32 2001:1::1/128 2001:1::2/128 2001:3::/32 2001:4:112::/48 2001:20::/28 2001:30::/28"
	multicast      = "224.0.0.0/4 ff00::/8"
)

func (a address) isGlobal() bool { return !a.in(notGlobal) || a.in(globalAfterAll) }
