package sshconf

import (
	"fmt"
	"slices"
	"strings"

	"hoist/runner/internal/shell"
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

// splitDirective reads "Keyword value" or "Keyword=value".
func splitDirective(line string) (keyword, text string) {
	line = strings.TrimSpace(line)
	end := strings.IndexAny(line+" ", " \t=")
	return strings.ToLower(line[:end]), strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(line[end:]), "="))
}

// flagKeywords gives the keyword for each of ssh's flags that takes a value. -F has none, so it is given one.
var flagKeywords = map[byte]string{
	'B': "bindinterface", 'b': "bindaddress", 'c': "ciphers", 'D': "dynamicforward", 'E': "loglevel", 'e': "escapechar",
	'F': keywordFile, 'I': "pkcs11provider", 'i': "identityfile", 'J': "proxyjump", 'L': "localforward", 'l': "user",
	'm': "macs", 'o': "", 'P': "tag", 'p': "port", 'R': "remoteforward", 'S': "controlpath", 'w': "tunnel",
}

const keywordFile = "-f"

var switches = map[byte]string{
	'4': "addressfamily inet", '6': "addressfamily inet6", 'A': "forwardagent yes", 'a': "forwardagent no",
	'K': "gssapiauthentication yes", 'X': "forwardx11 yes", 'Y': "forwardx11 yes", 'x': "forwardx11 no",
}

// harmlessSwitches change only how the ssh program itself behaves.
const harmlessSwitches = "2CgkMqTtvy"

// parseArgs reads ssh's command line, without its destination.
func parseArgs(args []string) (options, error) {
	o := options{}
	for len(args) > 0 {
		if len(args[0]) < 2 || args[0][0] != '-' {
			return nil, fmt.Errorf("%q in the ssh arguments is not an option", args[0])
		}
		used, err := o.addFlags(args[0][1:], args[1:])
		if err != nil {
			return nil, err
		}
		args = args[1+used:]
	}
	return o, nil
}

// addFlags reads one cluster of flags, and returns how many of the following words it used.
func (o options) addFlags(cluster string, following []string) (used int, err error) {
	for i := range len(cluster) {
		flag := cluster[i]
		keyword, takesValue := flagKeywords[flag]
		if directive, ok := switches[flag]; ok {
			o.add(splitDirective(directive))
		} else if !takesValue && !strings.ContainsRune(harmlessSwitches, rune(flag)) {
			return 0, fmt.Errorf("the ssh option -%c cannot be used to run tasks", flag)
		}
		if !takesValue {
			continue
		}
		text := cluster[i+1:]
		if text == "" && len(following) == 0 {
			return 0, fmt.Errorf("the ssh option -%c needs a value", flag)
		} else if text == "" {
			text, used = following[0], 1
		}
		if flag == 'o' {
			o.add(splitDirective(text))
		} else {
			o.add(keyword, shell.Quote(text))
		}
		break
	}
	return used, nil
}
