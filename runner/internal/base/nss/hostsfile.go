package nss

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"hoist/runner/internal/base/filestamp"
)

// hostsFile is /etc/hosts.
type hostsFile struct {
	// addresses are by name in lower case. IPv6 comes first, as the C library prefers it.
	addresses map[string][]netip.Addr
	// names are those of an address's first line.
	names map[netip.Addr][]string
}

func (s *service) hostsFile() *hostsFile {
	file, _ := s.hosts.Get(s.path("hosts"), parseHosts)
	return cmp.Or(file, &hostsFile{})
}

func parseHosts(text string, _ filestamp.Stamp) *hostsFile {
	file := &hostsFile{addresses: map[string][]netip.Addr{}, names: map[netip.Addr][]string{}}
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		words := strings.Fields(line)
		if len(words) < 2 {
			continue
		}
		address, err := netip.ParseAddr(words[0])
		if err != nil {
			continue
		}
		address = address.Unmap()
		if file.names[address] == nil {
			file.names[address] = words[1:]
		}
		for _, name := range words[1:] {
			file.add(strings.ToLower(name), address)
		}
	}
	return file
}

func (f *hostsFile) add(name string, address netip.Addr) {
	known := f.addresses[name]
	if slices.Contains(known, address) {
		return
	}
	at := len(known)
	for address.Is6() && at > 0 && known[at-1].Is4() {
		at--
	}
	f.addresses[name] = slices.Insert(known, at, address)
}
