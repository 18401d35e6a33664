// Package urlparts takes a URL apart as Python's urlsplit does: leniently, and with nothing decoded.
package urlparts

import (
	"errors"
	"strings"
)

// URL holds the five parts of any URL.
type URL struct{ Scheme, Netloc, Path, Query, Fragment string }

const letters = "abcdefghijklmnopqrstuvwxyz"

// Split fails only for unbalanced brackets around the host.
func Split(text string) (URL, error) {
	var u URL
	text = strings.TrimLeftFunc(text, func(r rune) bool { return r <= ' ' })
	text = strings.NewReplacer("\t", "", "\r", "", "\n", "").Replace(text)
	if scheme, rest, ok := strings.Cut(text, ":"); ok && isScheme(strings.ToLower(scheme)) {
		u.Scheme, text = strings.ToLower(scheme), rest
	}
	text, u.Fragment, _ = strings.Cut(text, "#")
	u.Path, u.Query, _ = strings.Cut(text, "?")
	if rest, ok := strings.CutPrefix(u.Path, "//"); ok {
		u.Netloc, _, _ = strings.Cut(rest, "/")
		u.Path = rest[len(u.Netloc):]
	}
	if strings.Contains(u.Netloc, "[") != strings.Contains(u.Netloc, "]") {
		return u, errors.New("invalid IPv6 URL")
	}
	return u, nil
}

func isScheme(name string) bool {
	return name != "" && strings.Contains(letters, name[:1]) && strings.Trim(name, letters+"0123456789+-.") == ""
}

// Credentials returns the user's name and password, each a string or nil.
func (u URL) Credentials() (name, password any) {
	at := strings.LastIndexByte(u.Netloc, '@')
	if at < 0 {
		return nil, nil
	}
	if name, password, ok := strings.Cut(u.Netloc[:at], ":"); ok {
		return name, password
	}
	return u.Netloc[:at], nil
}

// Address returns the host, in lower case and without brackets, and the port's text.
func (u URL) Address() (host, port string) {
	address := u.Netloc[strings.LastIndexByte(u.Netloc, '@')+1:]
	if _, inner, bracketed := strings.Cut(address, "["); bracketed {
		host, address, _ = strings.Cut(inner, "]")
		_, port, _ = strings.Cut(address, ":")
	} else {
		host, port, _ = strings.Cut(address, ":")
	}
	name, _, _ := strings.Cut(host, "%") // a zone keeps its case
	return strings.ToLower(name) + host[len(name):], port
}
