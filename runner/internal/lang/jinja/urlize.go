package jinja

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"sync"
)

type linkPatterns struct{ word, parts, web, email *regexp.Regexp }

var links = sync.OnceValue(func() linkPatterns {
	const label = `[\pL\pN_%-]`
	hosts := []string{
		`(https?://|www\.)(` + label + `+\.)*([a-z]{2,63}|xn--[\w%]{2,59})`,
		`(` + label + `{2,63}\.)+(com|edu|gov|info|int|mil|net|org)`,
		`https?://(\d{1,3}(\.\d{1,3}){3}|\[([\da-f]{0,4}:){2}([\da-f]{0,4}:?){1,6}\])`,
	}
	return linkPatterns{
		word:  regexp.MustCompile(`\S+`),
		parts: regexp.MustCompile(`^((?:\(|&lt;)*)(.*?)((?:[).,]|&gt;)*)$`),
		web:   regexp.MustCompile(`(?i)^(` + strings.Join(hosts, "|") + `)(:\d{1,5})?([/?#].*)?$`),
		email: regexp.MustCompile(`^\S+@\w[\w.-]*\.\w+$`),
	}
})

// linker turns addresses into links.
type linker struct {
	attributes string
	limit      int
	schemes    []any
}

func urlizeFilter(c *Call) (any, error) {
	rel := []string{"noopener"}
	if c.Bool("rel") {
		rel = append(rel, strings.Fields(c.Str("rel"))...)
	}
	if c.Bool("nofollow") {
		rel = append(rel, "nofollow")
	}
	slices.Sort(rel)
	l := linker{attributes: ` rel="` + html.EscapeString(strings.Join(slices.Compact(rel), " ")) + `"`, limit: must(sliceBound(c.Arg("trim_url_limit"), MaxText))}
	if c.Bool("target") {
		l.attributes += ` target="` + html.EscapeString(c.Str("target")) + `"`
	}
	if c.Bool("extra_schemes") {
		l.schemes = c.Items("extra_schemes")
	}
	return c.markedSafe(links().word.ReplaceAllStringFunc(string(must(escape(c.Input()))), l.word)), nil
}

// word links a word without the punctuation around it, but with the brackets that it opened.
func (l linker) word(word string) string {
	parts := links().parts.FindStringSubmatch(word)
	head, address, tail := parts[1], parts[2], parts[3]
	for _, pair := range [...][2]string{{"(", ")"}, {"&lt;", "&gt;"}} {
		for strings.Count(address, pair[0]) > strings.Count(address, pair[1]) && strings.Contains(tail, pair[1]) {
			end := strings.Index(tail, pair[1]) + len(pair[1])
			address, tail = address+tail[:end], tail[end:]
		}
	}
	return head + l.link(address) + tail
}

func (l linker) link(address string) string {
	mailbox, explicit := strings.CutPrefix(address, "mailto:")
	switch {
	case links().web.MatchString(address):
		label := address
		if end := byteOffset(address, l.limit); end < len(address) {
			label = address[:end] + "..."
		}
		if !strings.HasPrefix(address, "https://") && !strings.HasPrefix(address, "http://") {
			address = "https://" + address
		}
		return `<a href="` + address + `"` + l.attributes + ">" + label + "</a>"
	case links().email.MatchString(mailbox) && (explicit || !strings.Contains(address, ":") && !strings.HasPrefix(address, "www.") && address[0] != '@'):
		return `<a href="mailto:` + mailbox + `">` + mailbox + "</a>"
	}
	for _, element := range l.schemes {
		if scheme := must(Str(element)); address != scheme && strings.HasPrefix(address, scheme) {
			return `<a href="` + address + `"` + l.attributes + ">" + address + "</a>"
		}
	}
	return address
}
