package web

import (
	"fmt"
	"net/netip"
	"strings"
)

// proxy returns nil for a direct connection. It reads the task's environment, and proxies loopback too.
func (k *client) proxy(address Address) (*Address, error) {
	setting := func(name string) string {
		if text, set := k.call.LookupEnv(name); set {
			return text
		}
		return k.call.Getenv(strings.ToUpper(name))
	}
	name := address.Scheme + "_proxy"
	text := strings.TrimSpace(setting(name))
	if !k.UseProxy || k.UnixSocket != "" || text == "" || exempt(address, setting("no_proxy")) {
		return nil, nil //nolint:nilnil // there is no proxy
	}
	scheme, rest, found := strings.Cut(text, "://")
	if !found {
		scheme, rest = "http", text
	}
	// A password here may hold any character.
	at := strings.LastIndex(rest, "@") + 1
	proxy := split(scheme + "://" + rest[at:])
	proxy.userinfo = rest[:at]
	usable := proxy.Scheme == "http" || proxy.Scheme == "https" || isSOCKS(proxy) && address.Scheme != "ftp"
	if !usable || proxy.checkHost() != nil {
		return nil, fmt.Errorf("%s is not the URL of an HTTP proxy, or for http and https of a SOCKS 5 proxy", name)
	}
	return &proxy, nil
}

func isSOCKS(proxy Address) bool { return proxy.Scheme == "socks5" || proxy.Scheme == "socks5h" }

// relays reports whether a proxy reads the request itself, where others pass a connection on.
func relays(proxy *Address, to Address) bool {
	return proxy != nil && !isSOCKS(*proxy) && to.Scheme != "https"
}

func exempt(address Address, list string) bool {
	ip, _ := netip.ParseAddr(address.hostname())
	host := strings.ToLower(address.authority())
	_, port := address.hostAndPort()
	for entry := range strings.SplitSeq(strings.ToLower(list), ",") {
		entry = strings.TrimLeft(strings.TrimSpace(entry), ".")
		if block, err := netip.ParsePrefix(entry); entry == "*" || err == nil && block.Contains(ip) {
			return true
		}
		for _, name := range []string{address.hostname(), host, strings.TrimSuffix(host, ":"+port)} {
			if entry != "" && inDomain(name, entry) {
				return true
			}
		}
	}
	return false
}
