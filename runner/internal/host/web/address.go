package web

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/idna"
)

// Address is a URL in parts, each as it was written. net/url would refuse some paths, and spell others anew.
type Address struct {
	Scheme string
	// userinfo ends in its @, query starts with its ?, and fragment with its #.
	userinfo, host, Path, query, fragment string
}

// split takes apart any URL, or a relative reference.
func split(text string) (a Address) {
	if at := strings.LastIndex(text, "#"); at >= 0 {
		text, a.fragment = text[:at], text[at:]
	}
	if at := strings.Index(text, "?"); at >= 0 {
		text, a.query = text[:at], text[at:]
	}
	if scheme, rest, found := strings.Cut(text, ":"); found && isScheme(scheme) {
		a.Scheme, text = strings.ToLower(scheme), rest
	}
	if rest, found := strings.CutPrefix(text, "//"); found {
		authority, _, _ := strings.Cut(rest, "/")
		at := strings.LastIndex(authority, "@") + 1
		a.userinfo, a.host, text = authority[:at], authority[at:], rest[len(authority):]
	}
	a.Path = text
	return a
}

func isScheme(word string) bool {
	return word != "" && unicode.IsLetter(rune(word[0])) && strings.Trim(strings.ToLower(word), "abcdefghijklmnopqrstuvwxyz0123456789+-.") == ""
}

// parseURL's errors quote nothing that may be part of a password.
func parseURL(text string) (Address, error) {
	a := split(strings.TrimSpace(text))
	if !slices.Contains([]string{"http", "https", "ftp", "file"}, a.Scheme) {
		return a, fmt.Errorf("unknown url type: '%s' must start with http://, https://, ftp:// or file://", text[strings.LastIndex(text, "@")+1:])
	}
	err := a.check()
	if err != nil && strings.Contains(a.Path+a.query+a.fragment, "@") && a.checkHost() != nil {
		return a, errors.New("the URL is not valid: characters such as # / and ? in its user or password must be percent-encoded")
	}
	return a, err
}

var errUnsendable = errors.New("URL can't contain control characters, spaces or anything but ASCII: percent-encode them, as the urlencode filter does")

func isUnsendable(r rune) bool { return r <= ' ' || r > '~' }

func (a Address) check() error {
	if a.Scheme == "file" {
		return nil
	}
	if a.Scheme != "ftp" && strings.ContainsFunc(a.target(), isUnsendable) {
		return errUnsendable
	}
	return a.checkHost()
}

func (a Address) checkHost() error {
	name, port := a.hostAndPort()
	if _, err := strconv.ParseUint(cmp.Or(port, "0"), 10, 16); err != nil {
		return errors.New("the URL is not valid: its port is no number from 0 to 65535")
	}
	switch {
	case name == "":
		return errors.New("the URL is not valid: no host given")
	case strings.ContainsFunc(name, isUnsendable):
		return errors.New("the URL is not valid: its host has a character that no name can have")
	}
	return nil
}

// String leaves out the credentials.
func (a Address) String() string {
	if a.host == "" && !strings.HasPrefix(a.Path, "/") || a.Scheme == "" {
		return a.Scheme + ":" + a.Path + a.query + a.fragment
	}
	return a.Scheme + "://" + a.host + a.Path + a.query + a.fragment
}

// target is what a request line asks for.
func (a Address) target() string { return cmp.Or(a.Path, "/") + a.query }

// authority is the host and the port, as a Host header has them.
func (a Address) authority() string {
	host := unquote(a.host)
	if !strings.ContainsFunc(host, func(r rune) bool { return r > unicode.MaxASCII }) {
		return host
	}
	name, _, _ := strings.Cut(host, ":")
	if encoded, err := idna.Lookup.ToASCII(name); err == nil {
		return encoded + host[len(name):]
	}
	return host
}

func (a Address) hostAndPort() (name, port string) {
	name = a.authority()
	if at := strings.LastIndex(name, ":"); at > strings.LastIndex(name, "]") {
		name, port = name[:at], name[at+1:]
	}
	return strings.Trim(name, "[]"), port
}

func (a Address) hostname() string {
	name, _ := a.hostAndPort()
	return strings.ToLower(name)
}

// endpoint is what to dial.
func (a Address) endpoint() string {
	name, port := a.hostAndPort()
	return net.JoinHostPort(name, cmp.Or(port, map[string]string{"http": "80", "https": "443", "ftp": "21", "socks5": "1080", "socks5h": "1080"}[a.Scheme]))
}

func (a Address) credentials() (user, password string) {
	user, password, _ = strings.Cut(strings.TrimSuffix(a.userinfo, "@"), ":")
	return unquote(user), unquote(password)
}

// unquote leaves a % that starts no escape as it is.
func unquote(text string) string {
	pieces := strings.Split(text, "%")
	for i, piece := range pieces[1:] {
		escape := "%" + piece[:min(2, len(piece))]
		decoded, err := url.PathUnescape(escape)
		if err != nil {
			decoded = escape
		}
		pieces[i+1] = decoded + piece[len(escape)-1:]
	}
	return strings.Join(pieces, "")
}

// Resolve returns the URL that a reference means on the page at base.
func Resolve(base, reference string) string {
	if split(reference).host != "" && split(reference).Scheme != "" {
		return reference
	}
	return split(base).join(reference).String()
}

// join follows RFC 3986, but like Python keeps the dots of a whole URL, and drops the empty segments of a relative path.
func (a Address) join(reference string) Address {
	next := split(reference)
	next.Scheme = cmp.Or(next.Scheme, a.Scheme)
	if next.Scheme != a.Scheme || next.host != "" {
		return next
	}
	next.host = a.host
	if next.Path == "" {
		next.Path, next.query = a.Path, cmp.Or(next.query, a.query)
		return next
	}
	relative := !strings.HasPrefix(next.Path, "/")
	if relative {
		next.Path = a.Path[:strings.LastIndex(a.Path, "/")+1] + next.Path
	}
	segments := strings.Split(strings.TrimPrefix(next.Path, "/"), "/")
	var kept []string
	for i, segment := range segments {
		isLast, isDots := i == len(segments)-1, segment == "." || segment == ".."
		if segment == ".." && len(kept) > 0 {
			kept = kept[:len(kept)-1]
		}
		switch {
		case isDots && isLast:
			kept = append(kept, "")
		case !isDots && (segment != "" || isLast || !relative):
			kept = append(kept, segment)
		}
	}
	next.Path = "/" + strings.Join(kept, "/")
	return next
}
