package network

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// drained reports whether the port has no active connections, by the kernel's tables.
func (w *watch) drained() (bool, error) {
	own, err := w.addressesOf(w.Host)
	if err != nil {
		return false, err
	}
	excluded, err := w.addressesOf(w.ExcludeHosts...)
	if err != nil {
		return false, err
	}
	anywhere := slices.ContainsFunc(own, netip.Addr.IsUnspecified)
	states := map[string]string{"01": "ESTABLISHED", "02": "SYN_SENT", "03": "SYN_RECV", "04": "FIN_WAIT1", "05": "FIN_WAIT2", "06": "TIME_WAIT"}
	for _, path := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		table, err := w.call.FS.ReadFile(path)
		// The second table is absent where IPv6 is off.
		if err != nil && (!errors.Is(err, fs.ErrNotExist) || !strings.HasSuffix(path, "6")) {
			return false, fmt.Errorf("state=drained needs Linux's table of connections: %w", err)
		}
		for line := range strings.Lines(string(table)) {
			words := strings.Fields(line)
			if len(words) < 4 || !slices.Contains(w.ActiveStates, states[words[3]]) {
				continue
			}
			local, remote := kernelAddress(words[1]), kernelAddress(words[2])
			if int(local.Port()) == *w.Port && (anywhere || slices.Contains(own, local.Addr())) && !slices.Contains(excluded, remote.Addr()) {
				return false, nil
			}
		}
	}
	return true, nil
}

func (w *watch) addressesOf(names ...string) ([]netip.Addr, error) {
	var all []netip.Addr
	for _, name := range names {
		found, err := w.call.Network.LookupHost(w.call.Ctx, name)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// kernelAddress reads ADDRESS:PORT in hexadecimal, where the address is printed as native words of 32 bits.
func kernelAddress(text string) netip.AddrPort {
	addressText, portText, _ := strings.Cut(text, ":")
	raw, _ := hex.DecodeString(addressText)
	for i := 0; i+4 <= len(raw); i += 4 {
		binary.NativeEndian.PutUint32(raw[i:], binary.BigEndian.Uint32(raw[i:]))
	}
	address, _ := netip.AddrFromSlice(raw)
	port, _ := strconv.ParseUint(portText, 16, 16)
	return netip.AddrPortFrom(address.Unmap(), uint16(port))
}
