package secret

import (
	"net/url"
	"strings"
	"unicode"

	"hoist/runner/internal/base/value"
)

// maxAuthority bounds how far a URL's @ is looked for.
const maxAuthority = 2048

// NoteURLs remembers the password of each URL in text. It parses none, because a password that is not escaped makes a URL invalid.
func (s *Set) NoteURLs(text string) {
	before, rest, found := strings.Cut(text, "://")
	if !found || !strings.Contains(rest, "@") {
		return
	}
	ends := " \t\r\n"
	if !strings.ContainsFunc(before, func(r rune) bool { return !unicode.IsLetter(r) && r != '+' }) {
		ends = "\r\n" // the text is one URL, so a space is part of it
	}
	for found {
		var address string
		address, rest, found = strings.Cut(rest, "://")
		address = address[:min(len(address), maxAuthority)]
		if end := strings.IndexAny(address, ends); end >= 0 {
			address = address[:end]
		}
		s.addURLPassword(passwordOf(address))
	}
}

// passwordOf returns the password in what follows a URL's scheme, or "".
func passwordOf(address string) string {
	user, rest, _ := strings.Cut(address, ":")
	at := strings.Index(rest, "@")
	if at < 0 || strings.ContainsAny(user, "/?#[ ,\"'<") || rest[0] == ' ' || strings.HasPrefix(rest[at:], "@sha256:") {
		return ""
	}
	afterPort := strings.TrimLeft(rest, "0123456789")
	if afterPort != rest && strings.ContainsAny(afterPort[:1], "/?#, '\"") {
		return ""
	}
	// The host follows the last @ before the path.
	authority := rest
	if end := strings.IndexAny(rest[at:], "/? ,"); end >= 0 {
		authority = rest[:at+end]
	}
	return rest[:strings.LastIndex(authority, "@")]
}

func isShellVariable(text string) bool {
	return strings.HasPrefix(text, "$") && strings.Trim(text, "${}_ABCDEFGHIJKLMNOPQRSTUVWXYZ") == ""
}

func (s *Set) addURLPassword(password string) {
	if password == "" || value.HasMarkers(password) || isShellVariable(password) {
		return
	}
	if shorter(password, minLength) {
		s.AddPassword(":" + password + "@") // alone, it is too short to be looked for
	}
	s.AddPassword(password)
	if decoded, err := url.PathUnescape(password); err == nil {
		s.AddPassword(decoded)
	}
	// A parser stops here, and quotes what it has read as a bad port.
	if end := strings.IndexAny(password, "/?#"); end >= 0 {
		s.AddPassword(password[:end])
	}
}
