package secret

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"hoist/runner/internal/base/once"
	"hoist/runner/internal/base/value"
)

// maxQuoted is the size up to which a secret is likely to be quoted whole.
const maxQuoted = 16 << 10

// spellings lists the ways in which a secret comes back from a module or a host: as it is, quoted, in a URL, in base64, and by lines.
// text is given without the space around it.
func spellings(text, given string) []string {
	forms := []string{text, encode(given)}
	if !utf8.ValidString(text) && len(text) > maxQuoted {
		return forms
	}
	if len(text) <= maxQuoted {
		forms = append(forms, quoted(text)...)
		forms = append(forms, encode(text), encode(text+"\n"))
		forms = append(forms, encodedWithin(text)...)
		forms = append(forms, inDiff(text)...)
	}
	if strings.Contains(text, "\n") {
		for line := range strings.Lines(text) {
			line = strings.TrimSpace(line)
			if !shorter(line, minLength) && !isKeyword(line) && strings.ContainsFunc(line, isWordCharacter) {
				forms = append(forms, line)
			}
		}
	}
	if value.HasMarkers(text) {
		forms = append(forms, literalParts(text)...)
	}
	return forms
}

func isWordCharacter(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func encode(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

var withoutQuotes = strings.NewReplacer("'", "", `"`, "", `\`, "")

// mayBeEscaped tells a text that has more than the letters and digits of ASCII.
func mayBeEscaped(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII || !isWordCharacter(r) })
}

func quoted(text string) []string {
	if !mayBeEscaped(text) {
		return nil
	}
	inner := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	inQuery := url.QueryEscape(text)
	inPath := strings.ReplaceAll(inQuery, "+", "%20")
	return []string{
		inner(value.JSON(text, value.JSONOptions{})),
		inner(value.JSON(text, value.JSONOptions{ASCII: true})),
		inner(value.Repr(text)),
		strings.ReplaceAll(text, "'", `'"'"'`),
		strings.ReplaceAll(text, "'", `'\''`),
		strings.ReplaceAll(text, "'", `\'`), inPuppetQuotes(text), inRubyQuotes(text),
		withoutQuotes.Replace(text), // as a command's arguments have it
		inQuery, inPath, strings.ReplaceAll(inPath, "%2F", "/"),
	}
}

// inPuppetQuotes is text between the double quotes that Puppet gives a value which has a line break.
func inPuppetQuotes(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case strings.ContainsRune(`"$\`, r):
			out.WriteString(`\` + string(r))
		case strings.ContainsRune("\t\n\r", r):
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		case r < ' ':
			fmt.Fprintf(&out, `\u{%X}`, r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

var interpolations = strings.NewReplacer("#{", `\#{`, "#$", `\#$`, "#@", `\#@`)

// inRubyQuotes is text as the errors of Puppet's types and providers quote it.
func inRubyQuotes(text string) string {
	quoted := value.JSON(text, value.JSONOptions{})
	return interpolations.Replace(quoted[1 : len(quoted)-1])
}

// inDiff is a text of several lines as a unified diff has it. Its short lines would not be found alone.
func inDiff(text string) []string {
	if !strings.Contains(text, "\n") {
		return nil
	}
	return []string{strings.ReplaceAll(text, "\n", "\n+"), strings.ReplaceAll(text, "\n", "\n-"), strings.ReplaceAll(text, "\n", "\n ")}
}

// encodedWithin is what text becomes in the base64 of a longer one, such as a file that slurp reads, at each of its three offsets.
func encodedWithin(text string) []string {
	if len(text) < minConsoleLength {
		return nil
	}
	var forms []string
	for skipped := range 3 {
		rest := text[skipped:]
		forms = append(forms, encode(rest[:len(rest)/3*3]))
	}
	return forms
}

var (
	tagSyntax     = once.Regexp(`(?s)\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}`)
	literalSyntax = once.Regexp(`'[^'\n]*'|"[^"\n]*"|\b\d+\b`)
)

// BetweenTags splits a template at its tags.
func BetweenTags(template string) []string { return tagSyntax().Split(template, -1) }

// literalParts lists what a template puts into its result of its own: the text between its tags, and the literals inside them.
func literalParts(template string) []string {
	parts := BetweenTags(template)
	for _, tag := range tagSyntax().FindAllString(template, -1) {
		for _, literal := range literalSyntax().FindAllString(tag, -1) {
			parts = append(parts, strings.Trim(literal, `'"`))
		}
	}
	return distinctiveLines(parts)
}

// distinctiveLines lists the lines of a template's own text that may be secrets by themselves.
func distinctiveLines(parts []string) []string {
	var kept []string
	for _, part := range parts {
		for line := range strings.Lines(part) {
			line = strings.TrimSpace(line)
			// A short one with no digit is a key, a suffix or a filter's option. What is rendered around it is masked as a whole.
			distinctive := !shorter(line, minConsoleLength) || strings.ContainsFunc(line, unicode.IsDigit)
			if distinctive && strings.ContainsFunc(line, isWordCharacter) {
				kept = append(kept, line)
			}
		}
	}
	return kept
}
