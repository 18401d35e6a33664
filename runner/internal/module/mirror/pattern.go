package mirror

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"hoist/runner/internal/base/once"
)

var errPattern = errors.New("only rsync knows what it matches")

// pattern matches paths that are relative to its anchor.
type pattern struct {
	expression *regexp.Regexp
	// A withContent pattern, NAME/***, is shown folders with a final slash.
	foldersOnly, withContent bool
}

func compilePattern(text string) (*pattern, error) {
	p := &pattern{}
	text, p.foldersOnly = strings.CutSuffix(bytewise(text), "/")
	p.withContent = strings.HasSuffix(text, "***")
	start := `(?s)(?:^|/)`
	if rest, anchored := strings.CutPrefix(text, "/"); anchored {
		start, text = `(?s)^`, rest
	} else {
		text = strings.TrimPrefix(text, "**/")
	}
	body := regexp.QuoteMeta(text)
	var err error
	if strings.ContainsAny(text, "*?[") {
		body, err = translateWildcards(text)
	}
	if err == nil {
		p.expression, err = regexp.Compile(start + body + "$")
	}
	return p, err
}

func (p *pattern) matches(name string, isDir bool) bool {
	if p.withContent && isDir {
		name += "/"
	}
	return (isDir || !p.foldersOnly) && p.expression.MatchString(bytewise(name))
}

// bytewise gives each byte a character of its own, since rsync's ? and [...] match one byte.
func bytewise(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return text
	}
	characters := make([]rune, len(text))
	for i := range len(text) {
		characters[i] = rune(text[i])
	}
	return string(characters)
}

func translateWildcards(text string) (string, error) {
	var out strings.Builder
	for text != "" {
		length := 1
		switch {
		case strings.HasPrefix(text, "**"):
			length = len(text) - len(strings.TrimLeft(text, "*"))
			out.WriteString(`.*`)
		case text[0] == '*':
			out.WriteString(`[^/]*`)
		case text[0] == '?':
			out.WriteString(`[^/]`)
		case text[0] == '[':
			written := classSyntax().FindString(text)
			class, err := translateClass(written)
			if err != nil {
				return "", err
			}
			length = len(written)
			out.WriteString(class)
		case text == `\`:
			return "", errPattern
		case text[0] == '\\':
			length = 2
			out.WriteString(regexp.QuoteMeta(text[1:2]))
		default:
			out.WriteString(regexp.QuoteMeta(text[:1]))
		}
		text = text[length:]
	}
	return out.String(), nil
}

var classSyntax = once.Regexp(`^\[(?:[!^]\]?|\]|\[:[a-z]+:\]|[^\]\\])(?:\[:[a-z]+:\]|[^\]\\])*\]`)

// translateClass spells out the members of a [class], which never include the slash.
func translateClass(written string) (string, error) {
	if rest, negated := strings.CutPrefix(written, "[!"); negated {
		written = "[^" + rest
	}
	class, err := regexp.Compile(written)
	if err != nil || written == "" {
		return "", errPattern
	}
	members := `[\x00`
	for member := range rune(256) {
		if member != '/' && class.MatchString(string(member)) {
			members += fmt.Sprintf(`\x%02x`, member)
		}
	}
	return members + "]", nil
}
