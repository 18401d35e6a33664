package web

import "strings"

// netrcWords reads a netrc file. Double quotes hold spaces, and a backslash takes the next character as it is.
type netrcWords struct{ rest string }

func (w *netrcWords) next() string {
	const spaces = " \t\r\n"
	text, quoted := strings.CutPrefix(strings.TrimLeft(w.rest, spaces), `"`)
	ends := spaces
	if quoted {
		ends = `"`
	}
	var word []byte
	for ; text != "" && !strings.Contains(ends, text[:1]); text = text[1:] {
		if text[0] == '\\' && len(text) > 1 {
			text = text[1:]
		}
		word = append(word, text[0])
	}
	w.rest = strings.TrimPrefix(text, `"`)
	return string(word)
}

func (w *netrcWords) skipPast(mark string) { _, w.rest, _ = strings.Cut(w.rest, mark) }

// netrcLogin returns the last entry for a host, or else the default one.
func netrcLogin(netrc, host string) (user, password string) {
	type login struct{ user, password string }
	logins, entry := map[string]*login{}, &login{}
	words := netrcWords{strings.ReplaceAll(strings.TrimPrefix(netrc, "\uFEFF"), "\r\n", "\n")}
	for words.rest != "" {
		switch word := words.next(); {
		case strings.HasPrefix(word, "#"):
			words.skipPast("\n")
		case word == "macdef":
			words.skipPast("\n\n")
		case word == "machine":
			entry = &login{}
			logins[words.next()] = entry
		case word == "default":
			entry = &login{}
			logins[word] = entry
		case word == "login" || word == "user":
			entry.user = words.next()
		case word == "password":
			entry.password = words.next()
		case word == "account":
			words.next()
		}
	}
	for _, name := range []string{host, "default"} {
		if found := logins[name]; found != nil {
			return found.user, found.password
		}
	}
	return "", ""
}
