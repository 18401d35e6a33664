package ipaddr

import (
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/lang/template"
)

func init() {
	spelling("ip4_hex", "arg, delimiter=''", func(c *template.Call, ip netip.Addr) (any, error) {
		if !ip.Is4() {
			return nil, fmt.Errorf("%s is not an IPv4 address", ip)
		}
		return strings.ReplaceAll(fmt.Sprintf("% x", ip.AsSlice()), " ", c.Str("delimiter")), nil
	})
	spelling("ipcut", "value, amount", func(c *template.Call, ip netip.Addr) (any, error) { return cut(ip, c.Int("amount")), nil })
	spelling("ipv6form", "value, format", func(c *template.Call, ip netip.Addr) (any, error) {
		switch c.Str("format") {
		case "expand":
			return ip.StringExpanded(), nil
		case "compress":
			return ip.String(), nil
		case "x509":
			return cut(ip, ip.BitLen()), nil
		}
		return nil, fmt.Errorf("the format must be expand, compress or x509, not '%s'", c.Str("format"))
	})
}

// spelling registers a filter that takes one address with no prefix.
func spelling(name, signature string, spell func(*template.Call, netip.Addr) (any, error)) {
	register(name, signature, func(c *template.Call) (any, error) {
		a, ok := parse(c.Input(), 0)
		if !ok || a.hasPrefix {
			return nil, fmt.Errorf("'%v' is not a valid IP address", c.Input())
		}
		return spell(c, a.Addr())
	})
}

// cut writes the first bits of an address, or the last for a negative count, in the groups of its version.
func cut(ip netip.Addr, count int) string {
	bits := fmt.Appendf(nil, "%0*b", ip.BitLen(), toNumber(ip))
	if count < 0 {
		bits = bits[max(len(bits)+count, 0):]
	} else {
		bits = bits[:min(count, len(bits))]
	}
	size, base, separator := 8, 10, "."
	if ip.Is6() {
		size, base, separator = 16, 16, ":"
	}
	var groups []string
	for group := range slices.Chunk(bits, size) {
		n, _ := strconv.ParseUint(string(group), 2, size) // they are binary digits
		groups = append(groups, strconv.FormatUint(n, base))
	}
	return strings.Join(groups, separator)
}
