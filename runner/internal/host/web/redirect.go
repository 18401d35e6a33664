package web

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// Follow says which redirects are followed, in the words of follow_redirects. The zero value follows all.
type Follow string

// FollowNone makes the first answer the last.
const FollowNone Follow = "none"

func (f Follow) allows(method string, status int) bool {
	safe := method == http.MethodGet || method == http.MethodHead
	switch f {
	case FollowNone, "no":
		return false
	case "safe":
		return safe
	case "urllib2":
		return safe || method == http.MethodPost && status < http.StatusTemporaryRedirect
	}
	return true
}

// A URL may come up again, as when a server sets a cookie and sends the client back.
const maxPlaces, maxVisits = 10, 4

// redirect reshapes the request for the place that the answer points to, or reports that the answer is the last.
func (k *client) redirect() bool {
	status := k.answer.StatusCode
	location := cmp.Or(k.answer.Header.Get("Location"), k.answer.Header.Get("Uri"))
	if location == "" || !slices.Contains([]int{301, 302, 303, 307, 308}, status) || !k.Follow.allows(k.Method, status) {
		return false
	}
	next := k.answer.URL.join(quoteUnsendable(location))
	next.Path = cmp.Or(next.Path, "/")
	switch {
	case !slices.Contains([]string{"http", "https", "ftp"}, next.Scheme) || next.check() != nil:
		k.answer.Status += fmt.Sprintf(" - Redirection to url '%s' is not allowed", next)
		return false
	case len(k.visits) >= maxPlaces || k.visits[next] >= maxVisits:
		k.answer.Status += " - the redirects would lead to an infinite loop"
		return false
	}
	k.visits[next]++
	k.answer.URL = next
	for _, name := range k.Unredirected {
		k.Header.Del(name)
	}
	if status < http.StatusTemporaryRedirect {
		k.dropBody(status)
	}
	return true
}

func (k *client) dropBody(status int) {
	k.Body = nil
	for _, name := range []string{"Content-Type", "Content-Length", "Transfer-Encoding"} {
		k.Header.Del(name)
	}
	if k.Method != http.MethodHead && (status != http.StatusMovedPermanently || k.Method == http.MethodPost) {
		k.Method = http.MethodGet
	}
}

// quoteUnsendable escapes the bytes of a header that a request line cannot carry, and no others.
func quoteUnsendable(header string) string {
	var out strings.Builder
	for _, r := range header {
		if isUnsendable(r) {
			fmt.Fprintf(&out, "%%%02X", r) // a header is read as Latin-1, so this is its byte
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
