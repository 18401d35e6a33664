package sshconf

import (
	"cmp"
	"slices"
	"strings"

	"hoist/runner/internal/base/shell"
)

// options holds each keyword's values in the order that they were met, as they were written.
// The first is the one that counts, except for the keywords that add up.
type options map[string][]string

func (o options) add(keyword, text string) {
	// Whichever kind of proxy comes first rules the other out.
	if (keyword == "proxyjump" || keyword == "proxycommand") && len(o["proxyjump"])+len(o["proxycommand"]) > 0 {
		return
	}
	o[keyword] = append(o[keyword], text)
}

func (o options) set(keyword, text string) { o[keyword] = []string{text} }

func (o options) line(keyword string) string {
	if values := o[keyword]; len(values) > 0 {
		return values[0]
	}
	return ""
}

func (o options) words(keyword string) []string { return splitWords(o.line(keyword)) }

func (o options) word(keyword string) string {
	if words := o.words(keyword); len(words) > 0 {
		return words[0]
	}
	return ""
}

// all returns the words of a keyword that adds up.
func (o options) all(keyword string) (words []string) {
	for _, text := range o[keyword] {
		words = append(words, splitWords(text)...)
	}
	return words
}

// on reports whether a keyword has any value but one that means "off".
func (o options) on(keyword string, fallback bool) bool {
	if word := o.word(keyword); word != "" {
		return !isOff(word)
	}
	return fallback
}

// named reports whether a keyword that takes a command or a name has one. "false" is a command.
func (o options) named(keyword string) bool {
	return o.line(keyword) != "" && !strings.EqualFold(o.word(keyword), "none")
}

func (o options) hostName(host string) string {
	return strings.ToLower(strings.NewReplacer("%h", host, "%%", "%").Replace(cmp.Or(o.word("hostname"), host)))
}

func isOff(word string) bool {
	return slices.Contains([]string{"no", "false", "off", "none"}, strings.ToLower(word))
}

func splitWords(text string) []string {
	words, _ := shell.Split(text) // an open quote gives no words, which OpenSSH is asked about
	if comment := slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(word, "#") }); comment >= 0 {
		return words[:comment]
	}
	return words
}
