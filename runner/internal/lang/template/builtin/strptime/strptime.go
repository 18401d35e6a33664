// Package strptime reads dates as Python's datetime.strptime does in the C locale.
package strptime

import (
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode"

	"hoist/runner/internal/base/timezone"
	"hoist/runner/internal/base/value"
)

const (
	months   = "january|february|march|april|may|june|july|august|september|october|november|december"
	weekdays = "monday|tuesday|wednesday|thursday|friday|saturday|sunday"
	twelve   = `1[0-2]|0?[1-9]`
	week     = `5[0-3]|[0-4]?\d`
)

// patterns say what each directive matches. The longer choices come first.
var patterns = map[rune]string{
	'Y': `\d{4}`, 'G': `\d{4}`, 'y': `\d\d`, 'm': twelve, 'd': `3[01]|[12]\d|[0 ]?[1-9]`,
	'H': `2[0-3]|[01 ]?\d`, 'I': twelve + `| [1-9]`, 'M': `[0-5]?\d`, 'S': `6[01]|[0-5]?\d`, 'f': `\d{1,6}`, 'p': "am|pm",
	'j': `36[0-6]|3[0-5]\d|[12]\d\d|0?[1-9]\d|0?0?[1-9]`, 'U': week, 'W': week, 'V': `5[0-3]|0[1-9]|[1-4]?\d`,
	'w': `[0-6]`, 'u': `[1-7]`, 'A': weekdays, 'a': "mon|tue|wed|thu|fri|sat|sun",
	'B': months, 'b': "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec",
	'z': `[+-]\d\d:?[0-5]\d(?::?[0-5]\d)?|(?-i:Z)`, 'Z': "utc|gmt",
}

// shorthands stand for other directives.
var shorthands = map[rune]string{
	'c': "%a %b %d %H:%M:%S %Y", 'x': "%m/%d/%y", 'X': "%H:%M:%S", 'T': "%H:%M:%S", 'R': "%H:%M", 'r': "%I:%M:%S %p",
	'e': "%d", 'h': "%b", 'k': "%H", 'l': "%I", 'P': "%p",
}

// Parse reads all of text.
func Parse(text, format string) (value.DateTime, error) {
	pattern, err := translate(format)
	if err != nil {
		return value.DateTime{}, err
	}
	re, err := regexp.Compile("(?i)^" + pattern)
	if err != nil {
		return value.DateTime{}, fmt.Errorf("the format %s cannot be used: %w", value.Repr(format), err)
	}
	match := re.FindStringSubmatch(text)
	if match == nil {
		return value.DateTime{}, fmt.Errorf("time data %s does not match format %s", value.Repr(text), value.Repr(format))
	} else if len(match[0]) < len(text) {
		return value.DateTime{}, fmt.Errorf("unconverted data remains: %s", text[len(match[0]):])
	}
	found := fields{}
	for i, directive := range re.SubexpNames()[1:] {
		found[directive[0]] = strings.ToLower(strings.TrimSpace(match[i+1]))
	}
	return found.moment()
}

func translate(format string) (string, error) {
	var out strings.Builder
	var inDirective, afterSpace bool
	for _, r := range format {
		switch {
		case inDirective && strings.ContainsRune("-_0^#", r): // padding makes no difference here
			continue
		case inDirective:
			pattern, err := directivePattern(r)
			if err != nil {
				return "", fmt.Errorf("%w in format %s", err, value.Repr(format))
			}
			out.WriteString(pattern)
		case r == '%':
		case !unicode.IsSpace(r):
			out.WriteString(regexp.QuoteMeta(string(r)))
		case !afterSpace:
			out.WriteString(`\s+`)
		}
		inDirective, afterSpace = r == '%' && !inDirective, unicode.IsSpace(r)
	}
	if inDirective {
		return "", fmt.Errorf("stray %% in format %s", value.Repr(format))
	}
	return out.String(), nil
}

func directivePattern(directive rune) (string, error) {
	pattern, known := patterns[directive]
	switch {
	case directive == '%':
		return "%", nil
	case shorthands[directive] != "":
		return translate(shorthands[directive])
	case !known:
		return "", fmt.Errorf("'%c' is a bad directive", directive)
	case directive == 'Z':
		for _, season := range []time.Month{time.January, time.July} {
			local, _ := time.Date(time.Now().Year(), season, 1, 0, 0, 0, 0, timezone.Local()).Zone()
			pattern += "|" + regexp.QuoteMeta(local)
		}
	}
	return fmt.Sprintf("(?P<%c>%s)", directive, pattern), nil
}
