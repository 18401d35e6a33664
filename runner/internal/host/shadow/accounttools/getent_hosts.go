package accounttools

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"hoist/runner/internal/host"
)

// hostLine is a line of /etc/hosts.
type hostLine struct {
	address netip.Addr
	names   string
}

func (l hostLine) String() string { return fmt.Sprintf("%-15s %s\n", l.address, l.names) }

// hostLines returns the lines that have a name or an address, or with no key all of them.
func hostLines(files host.FS, key *string) (found []hostLine, err error) {
	text, err := readText(files, "/etc/hosts")
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		words := strings.Fields(line)
		if len(words) == 0 {
			continue
		}
		address, err := netip.ParseAddr(words[0])
		if err == nil && (key == nil || isFor(*key, address, words[1:])) {
			found = append(found, hostLine{address, strings.Join(words[1:], " ")})
		}
	}
	return found, err
}

func isFor(key string, address netip.Addr, names []string) bool {
	if wanted, err := netip.ParseAddr(key); err == nil {
		return wanted == address || wanted == asIPv4(address)
	}
	return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, key) })
}

// asIPv4 is how the C library reads a line when it is asked for IPv4.
func asIPv4(address netip.Addr) netip.Addr {
	if address == netip.IPv6Loopback() {
		return netip.AddrFrom4([4]byte{127, 0, 0, 1})
	}
	return address.Unmap()
}

// hosts answers where /etc/hosts is the only file that differs.
func (n NameService) hosts(c *host.Call, query host.NameQuery, sources []string) (out host.Output, known bool, err error) {
	lines, err := hostLines(c.FS, query.Key)
	if err != nil {
		return out, true, err
	}
	if real, err := hostLines(n.Real, query.Key); err == nil && slices.Equal(lines, real) {
		out, err = n.Ask(query)
		return out, true, err
	}
	// Other sources, such as systemd's, read the file for themselves.
	withDNS := slices.Equal(sources, []string{"files", "dns"})
	if query.Database != "hosts" || !withDNS && !slices.Equal(sources, []string{"files"}) {
		return out, false, nil
	}
	if query.Key == nil {
		return host.Output{Stdout: listIPv4(lines)}, true, nil
	}
	return n.oneHost(query, lines, withDNS)
}

func listIPv4(lines []hostLine) string {
	var text strings.Builder
	for _, line := range lines {
		line.address = asIPv4(line.address)
		if line.address.Is4() {
			text.WriteString(line.String())
		}
	}
	return text.String()
}

// oneHost follows getent, which asks every source for a name's IPv6 addresses before it asks any for IPv4.
func (n NameService) oneHost(query host.NameQuery, lines []hostLine, withDNS bool) (out host.Output, known bool, err error) {
	address, err := netip.ParseAddr(*query.Key)
	switch {
	case err == nil && len(lines) > 0:
		return host.Output{Stdout: hostLine{address, lines[0].names}.String()}, true, nil
	case len(lines) > 1:
		return out, false, nil // host.conf says whether they are merged
	case len(lines) == 1 && (lines[0].address.Is6() || !withDNS):
		return host.Output{Stdout: lines[0].String()}, true, nil
	case !withDNS:
		return host.Output{RC: statusNoKey}, true, nil
	}
	query.Service = "dns"
	out, err = n.Ask(query)
	if len(lines) == 1 && !strings.Contains(out.Stdout, ":") {
		out = host.Output{Stdout: lines[0].String()}
	}
	return out, true, err
}
