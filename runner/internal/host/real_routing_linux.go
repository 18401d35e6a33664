package host

import (
	"encoding/binary"
	"net/netip"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

func (realKernel) Routing() (Routing, error) {
	addresses, err := readAddresses()
	if err != nil {
		return Routing{}, err
	}
	// The default route is the one that these public addresses would take, as in Ansible.
	return Routing{
		Addresses: addresses, Local: localPrefixes(),
		Default4: routeTo(netip.MustParseAddr("8.8.8.8")), Default6: routeTo(netip.MustParseAddr("2404:6800:400a:800::1012")),
	}, nil
}

// netlinkReply is one netlink message: a fixed header, and attributes by their numbers.
type netlinkReply struct {
	header     []byte
	attributes map[uint16][]byte
}

func (r netlinkReply) address(attribute uint16) netip.Addr {
	address, _ := netip.AddrFromSlice(r.attributes[attribute])
	return address
}

// askNetlink sends one request and hands each reply to each.
func askNetlink(kind, flags uint16, body []byte, each func(netlinkReply)) error {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC, unix.NETLINK_ROUTE)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(fd) }()
	// With this the kernel filters a dump by table, so that a router's million routes are not read.
	_ = unix.SetsockoptInt(fd, unix.SOL_NETLINK, unix.NETLINK_GET_STRICT_CHK, 1)
	head := unix.NlMsghdr{Len: uint32(unix.SizeofNlMsghdr + len(body)), Type: kind, Flags: unix.NLM_F_REQUEST | flags, Seq: 1}
	request, _ := binary.Append(nil, binary.NativeEndian, head)
	if err := unix.Sendto(fd, append(request, body...), 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK}); err != nil {
		return err
	}
	buffer := make([]byte, 32<<10)
	for {
		n, err := unix.Read(fd, buffer)
		if err != nil {
			return err
		}
		if done, err := deliverNetlink(buffer[:n], each); done || err != nil {
			return err
		}
	}
}

func deliverNetlink(packet []byte, each func(netlinkReply)) (done bool, err error) {
	messages, err := syscall.ParseNetlinkMessage(packet)
	for _, m := range messages {
		switch m.Header.Type {
		case unix.NLMSG_DONE:
			return true, nil
		case unix.NLMSG_ERROR:
			return true, syscall.Errno(-int32(binary.NativeEndian.Uint32(m.Data)))
		}
		attributes, err := syscall.ParseNetlinkRouteAttr(&m)
		if err != nil {
			return true, err
		}
		r := netlinkReply{header: m.Data, attributes: map[uint16][]byte{}}
		for _, a := range attributes {
			r.attributes[a.Attr.Type] = a.Value
		}
		each(r)
		done = m.Header.Flags&unix.NLM_F_MULTI == 0
	}
	return done, err
}

func readAddresses() (all []Address, err error) {
	err = askNetlink(unix.RTM_GETADDR, unix.NLM_F_DUMP, make([]byte, unix.SizeofIfAddrmsg), func(r netlinkReply) {
		var header unix.IfAddrmsg
		_, _ = binary.Decode(r.header, binary.NativeEndian, &header)
		// On a point-to-point link IFA_ADDRESS is the peer's.
		own, bits := r.address(unix.IFA_ADDRESS), int(header.Prefixlen)
		if local := r.address(unix.IFA_LOCAL); local.IsValid() && local != own {
			own = local
			if own.Is4() {
				bits = own.BitLen()
			}
		}
		if own.IsValid() {
			all = append(all, Address{
				Prefix: netip.PrefixFrom(own, bits), Device: int(header.Index), Label: unix.ByteSliceToString(r.attributes[unix.IFA_LABEL]),
				Broadcast: r.address(unix.IFA_BROADCAST), Scope: scopeName(header.Scope),
			})
		}
	})
	return all, err
}

func scopeName(scope uint8) string {
	names := map[uint8]string{unix.RT_SCOPE_UNIVERSE: "global", unix.RT_SCOPE_SITE: "site", unix.RT_SCOPE_LINK: "link", unix.RT_SCOPE_HOST: "host"}
	if name, ok := names[scope]; ok {
		return name
	}
	return strconv.Itoa(int(scope))
}

func routeTo(destination netip.Addr) (found Route) {
	header := unix.RtMsg{Family: unix.AF_INET6, Dst_len: uint8(destination.BitLen())}
	if destination.Is4() {
		header.Family = unix.AF_INET
	}
	body, _ := binary.Append(nil, binary.NativeEndian, header)
	body, _ = binary.Append(body, binary.NativeEndian, unix.RtAttr{Len: uint16(unix.SizeofRtAttr + destination.BitLen()/8), Type: unix.RTA_DST})
	// An error means that there is no such route.
	_ = askNetlink(unix.RTM_GETROUTE, 0, append(body, destination.AsSlice()...), func(r netlinkReply) {
		if index := r.attributes[unix.RTA_OIF]; len(index) == 4 {
			found = Route{Device: int(binary.NativeEndian.Uint32(index)), Source: r.address(unix.RTA_PREFSRC), Gateway: r.address(unix.RTA_GATEWAY)}
		}
	})
	return found
}

func localPrefixes() (all []netip.Prefix) {
	for _, family := range []uint8{unix.AF_INET, unix.AF_INET6} {
		body, _ := binary.Append(nil, binary.NativeEndian, unix.RtMsg{Family: family, Table: unix.RT_TABLE_LOCAL})
		// An error means that the family is turned off.
		_ = askNetlink(unix.RTM_GETROUTE, unix.NLM_F_DUMP, body, func(r netlinkReply) {
			var header unix.RtMsg
			_, _ = binary.Decode(r.header, binary.NativeEndian, &header)
			prefix := netip.PrefixFrom(r.address(unix.RTA_DST), int(header.Dst_len))
			if header.Table == unix.RT_TABLE_LOCAL && header.Type == unix.RTN_LOCAL && prefix.IsValid() && !slices.Contains(all, prefix) {
				all = append(all, prefix)
			}
		})
	}
	return all
}
