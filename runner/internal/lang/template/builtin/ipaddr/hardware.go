package ipaddr

import (
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
)

func init() {
	register("hwaddr", "value, query='', alias=None", hardwareQuery)
	register("macaddr", "value, query=''", hardwareQuery)
	register("slaac", "value, query=''", slaac)
}

type mac uint64

const macBits = 48

// parseMAC reads 12 hex digits, whole or in 2, 3 or 6 groups.
func parseMAC(text string) (mac, bool) {
	groups := strings.Split(strings.NewReplacer("-", ":", ".", ":").Replace(text), ":")
	if !slices.Contains([]int{1, 2, 3, 6}, len(groups)) {
		return 0, false
	}
	bits, address := macBits/len(groups), uint64(0)
	for _, group := range groups {
		n, err := strconv.ParseUint(group, 16, bits)
		if err != nil || len(group) > bits/4 || len(groups) <= 2 && len(group) < bits/4-1 {
			return 0, false
		}
		address = address<<bits | n
	}
	return mac(address), true
}

func (m mac) spell(groups int, format, separator string) string {
	bits, parts := macBits/groups, make([]string, groups)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, uint64(m)>>(macBits-bits*(i+1))&(1<<bits-1))
	}
	return strings.Join(parts, separator)
}

func hardwareQuery(c *template.Call) (any, error) {
	m, valid := parseMAC(c.Str("value"))
	name := c.Str("query")
	if !valid && (name == "" || name == "bool") {
		return nil, nil
	} else if !valid {
		return nil, fmt.Errorf("not a hardware address: %s", c.Str("value"))
	}
	switch name {
	case "":
		return c.Input(), nil
	case "bool":
		return true, nil
	case "int":
		return int(m), nil
	case "bare":
		return m.spell(1, "%012X", ""), nil
	case "cisco":
		return m.spell(3, "%04x", "."), nil
	case "eui48", "win":
		return m.spell(6, "%02X", "-"), nil
	case "linux":
		return m.spell(6, "%02x", ":"), nil
	case "unix":
		return m.spell(6, "%x", ":"), nil
	case "pgsql", "postgresql", "psql":
		return m.spell(2, "%06x", ":"), nil
	}
	return nil, fmt.Errorf("unknown filter type: %s", name)
}

// slaac gives the address that a card configures for itself in an IPv6 network (RFC 4291, appendix A).
func slaac(c *template.Call) (any, error) {
	a, isAddress := parse(c.Input(), 0)
	m, isMAC := parseMAC(value.Str(c.Arg("query")))
	if !isAddress || !isMAC || a.version() != 6 {
		return false, nil
	}
	identifier := [16]byte{8: byte(m>>40) ^ 2, byte(m >> 32), byte(m >> 24), 0xff, 0xfe, byte(m >> 16), byte(m >> 8), byte(m)}
	return plus(a.network(), toNumber(netip.AddrFrom16(identifier))).String(), nil
}
