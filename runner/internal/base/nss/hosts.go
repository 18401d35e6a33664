package nss

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
)

// LookupHost returns a host's addresses, in the order to try them. The error is a *net.DNSError.
func LookupHost(ctx context.Context, name string) ([]netip.Addr, error) {
	return system.lookupHost(ctx, name)
}

func (s *service) lookupHost(ctx context.Context, name string) ([]netip.Addr, error) {
	if address, err := netip.ParseAddr(name); err == nil {
		return []netip.Addr{address.Unmap()}, nil
	}
	sources := s.sources("hosts")
	if filesDecide(sources) {
		if found := s.hostsFile().addresses[strings.ToLower(name)]; found != nil {
			return slices.Clone(found), nil
		}
	}
	if s.suitsGo(sources) {
		found, err := s.askGo(ctx, name)
		// The C library knows more spellings, such as 127.1.
		if failure, _ := errors.AsType[*net.DNSError](err); failure == nil || !failure.IsNotFound {
			return found, err
		}
	}
	lines, err := s.getent(ctx, "ahosts", name)
	if errors.Is(err, errNoGetent) {
		return s.askGo(ctx, name)
	} else if err != nil {
		return nil, interrupted(name, err)
	}
	found := firstWords(lines)
	if found == nil {
		return nil, &net.DNSError{Name: name, Err: notKnown, IsNotFound: true}
	}
	return found, nil
}

// suitsGo reports whether Go's resolver would ask the same servers as the C library, and saves a process.
func (s *service) suitsGo(sources []string) bool {
	plain := sources == nil || slices.Equal(sources, []string{"files", "dns"})
	return plain && s.goDNS.isCurrent(s.stamps())
}

func (s *service) askGo(ctx context.Context, name string) ([]netip.Addr, error) {
	if err := s.goDNS.catchUp(ctx, s.stamps()); err != nil {
		return nil, interrupted(name, err)
	}
	found, err := net.DefaultResolver.LookupNetIP(ctx, "ip", name)
	for i, address := range found {
		found[i] = address.Unmap()
	}
	return found, err
}

func firstWords(lines []string) (found []netip.Addr) {
	for _, line := range lines {
		word, _, _ := strings.Cut(line, " ")
		address, err := netip.ParseAddr(word)
		if err == nil && !slices.Contains(found, address.Unmap()) {
			found = append(found, address.Unmap())
		}
	}
	return found
}

// notKnown is how the C library says it, which playbooks match on.
const notKnown = "Name or service not known"

func interrupted(name string, cause error) error {
	return &net.DNSError{Name: name, Err: cause.Error(), UnwrapErr: cause, IsTimeout: errors.Is(cause, context.DeadlineExceeded)}
}

// Reason says why a name did not resolve, in the words of the C library.
func Reason(failure *net.DNSError) string {
	if failure.IsNotFound {
		return notKnown
	}
	return "Temporary failure in name resolution (" + failure.Err + ")"
}

// LookupAddr returns an address's names, the official one first, or nil.
func LookupAddr(ctx context.Context, address netip.Addr) []string {
	return system.lookupAddr(ctx, address)
}

func (s *service) lookupAddr(ctx context.Context, address netip.Addr) []string {
	sources := s.sources("hosts")
	if names := s.hostsFile().names[address]; names != nil && filesDecide(sources) {
		return slices.Clone(names)
	}
	if !s.suitsGo(sources) {
		lines, err := s.getent(ctx, "hosts", address.String())
		if len(lines) > 0 {
			_, names, _ := strings.Cut(lines[0], " ")
			return strings.Fields(names)
		}
		if !errors.Is(err, errNoGetent) {
			return nil
		}
	}
	if s.goDNS.catchUp(ctx, s.stamps()) != nil {
		return nil
	}
	names, _ := net.DefaultResolver.LookupAddr(ctx, address.String())
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, ".")
	}
	return names
}
