package web

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Cookie is kept as the server wrote it. net/http would drop its quotes, or the whole of one with an odd character.
type Cookie struct {
	Name string
	// Value is nil for a cookie that is only a name.
	Value        *string
	domain, path string
	secure       bool
}

func (c Cookie) String() string {
	if c.Value == nil {
		return c.Name
	}
	return c.Name + "=" + *c.Value
}

// Cookies are grouped by domain and then by path, each in the order of its first arrival.
type Cookies []Cookie

func (jar Cookies) String() string {
	pairs := make([]string, len(jar))
	for i, cookie := range jar {
		pairs[i] = cookie.String()
	}
	return strings.Join(pairs, "; ")
}

// header lists those that go to an address, the longest path first.
func (jar Cookies) header(to Address) string {
	path := cmp.Or(to.Path, "/")
	fitting := slices.DeleteFunc(slices.Clone(jar), func(c Cookie) bool {
		below := path == c.path || strings.HasPrefix(path, strings.TrimSuffix(c.path, "/")+"/")
		return !below || !inDomain(to.hostname(), c.domain) || c.secure && to.Scheme != "https"
	})
	slices.SortStableFunc(fitting, func(a, b Cookie) int { return len(b.path) - len(a.path) })
	return fitting.String()
}

func inDomain(host, domain string) bool {
	return strings.HasSuffix("."+host, "."+strings.TrimPrefix(domain, "."))
}

// take stores, replaces or removes the cookie of one Set-Cookie header.
func (jar *Cookies) take(header string, from Address) {
	pair, rest, _ := strings.Cut(header, ";")
	name, text, hasValue := strings.Cut(pair, "=")
	attributes := parseTerms(rest, ';')
	cookie := Cookie{Name: strings.TrimSpace(name), domain: from.hostname(), path: attributes["path"]}
	if hasValue {
		cookie.Value = new(strings.TrimSpace(text))
	}
	_, cookie.secure = attributes["secure"]
	cookie.path = cmp.Or(cookie.path, from.Path[:max(0, strings.LastIndex(from.Path, "/"))], "/")
	if domain := strings.ToLower(strings.TrimPrefix(attributes["domain"], ".")); domain != "" {
		if !inDomain(cookie.domain, domain) || !strings.Contains(domain, ".") && domain != cookie.domain && domain != "local" {
			return
		}
		cookie.domain = "." + domain
	}
	if cookie.Name != "" {
		jar.put(cookie, hasExpired(attributes))
	}
}

func (jar *Cookies) put(cookie Cookie, expired bool) {
	var afterDomain, afterPath int
	for i, held := range *jar {
		switch {
		case held.domain != cookie.domain:
		case held.path != cookie.path:
			afterDomain = i + 1
		case held.Name != cookie.Name:
			afterPath = i + 1
		case expired:
			*jar = slices.Delete(*jar, i, i+1)
			return
		default:
			(*jar)[i] = cookie
			return
		}
	}
	if !expired {
		*jar = slices.Insert(*jar, cmp.Or(afterPath, afterDomain, len(*jar)), cookie)
	}
}

func hasExpired(attributes map[string]string) bool {
	if seconds, err := strconv.Atoi(attributes["max-age"]); err == nil {
		return seconds <= 0
	}
	date := strings.ReplaceAll(attributes["expires"], "-", " ")
	if _, afterWeekday, found := strings.Cut(date, ","); found {
		date = strings.TrimSpace(afterWeekday)
	}
	for _, layout := range []string{"2 Jan 2006 15:04:05 MST", "2 Jan 06 15:04:05 MST", "2 Jan 2006 15:04:05 -0700", "2 Jan 2006 15:04:05"} {
		if end, err := time.Parse(layout, date); err == nil {
			return end.Before(time.Now())
		}
	}
	return false
}
