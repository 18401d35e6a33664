package inventory

import (
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"

	"hoist/runner/internal/base/once"
)

// maxExpansion stops a mistyped range before it uses up memory.
const maxExpansion = 1_000_000

const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

var rangeSyntax = once.Regexp(`(?i)\[([0-9a-f]+:[0-9a-f]+|[a-z]:[a-z])(:[0-9]+)?\]`)

// ParseAddress splits name:port or [address]:port. Anything else is returned whole, with port 0.
func ParseAddress(text string) (host string, port int) {
	if host, port, ok := splitAddress(text); ok && !strings.Contains(host, "[") {
		return host, port
	}
	return text, 0
}

// splitAddress reports whether text is a host name or an address, with optional ranges and port.
func splitAddress(text string) (host string, port int, ok bool) {
	if colon := strings.LastIndexByte(text, ':'); colon > 0 && isDigits(text[colon+1:]) {
		port, err := strconv.Atoi(text[colon+1:])
		host = text[:colon]
		if bare := strings.TrimSuffix(host[1:], "]"); err == nil && host[0] == '[' && len(bare) == len(host)-2 && isAddress(bare) {
			return bare, port, true
		}
		if err == nil && !strings.Contains(withoutRanges(host), ":") && isAddress(host) {
			return host, port, true
		}
	}
	return text, 0, isAddress(text)
}

func withoutRanges(text string) string {
	if !strings.Contains(text, "[") {
		return text
	}
	return rangeSyntax().ReplaceAllString(text, "0")
}

func isAddress(text string) bool {
	text = withoutRanges(text)
	if strings.Contains(text, ":") {
		address, err := netip.ParseAddr(text)
		return err == nil && address.Zone() == ""
	}
	for label := range strings.SplitSeq(text, ".") {
		odd := strings.ContainsFunc(label, func(r rune) bool { return r != '-' && !isWordCharacter(r) })
		if label == "" || odd || label[0] == '-' || strings.TrimRight(label, "_-") != label {
			return false
		}
	}
	return true
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// expandHosts turns web[01:03]:2200 into names and a port.
func expandHosts(pattern string) (names []string, port int, err error) {
	rest, port, _ := splitAddress(pattern)
	names = []string{""}
	for {
		head, tail, found := strings.Cut(rest, "[")
		steps := []string{""}
		if found {
			var bounds string
			bounds, rest, found = strings.Cut(tail, "]")
			if !found {
				return nil, 0, fmt.Errorf("the host range in '%s' lacks its ]", pattern)
			}
			steps, err = expandRange(bounds, maxExpansion/len(names))
			if err != nil {
				return nil, 0, fmt.Errorf("the host range in '%s' %w", pattern, err)
			}
		}
		names = product(names, head, steps)
		if !found {
			return names, port, nil
		}
	}
}

func product(prefixes []string, middle string, suffixes []string) []string {
	names := make([]string, 0, len(prefixes)*len(suffixes))
	for _, prefix := range prefixes {
		for _, suffix := range suffixes {
			names = append(names, prefix+middle+suffix)
		}
	}
	return names
}

func expandRange(text string, room int) ([]string, error) {
	bounds := strings.Split(text, ":")
	if len(bounds) == 2 {
		bounds = append(bounds, "1")
	}
	if len(bounds) != 3 || bounds[1] == "" {
		return nil, errors.New("must be begin:end or begin:end:step")
	}
	step, err := strconv.ParseInt(bounds[2], 10, 32)
	if err != nil || step < 1 {
		return nil, errors.New("must have a positive step")
	}
	first, last, spell, err := rangeBounds(bounds[0], bounds[1])
	switch {
	case err != nil:
		return nil, err
	case first > last:
		return nil, errors.New("must have begin <= end")
	case (last-first)/int(step) >= room:
		return nil, fmt.Errorf("gives more than %d hosts", maxExpansion)
	}
	var items []string
	for i := first; i <= last; i += int(step) {
		items = append(items, spell(i))
	}
	return items, nil
}

// rangeBounds returns the ends as numbers, and how to write each number between them.
func rangeBounds(begin, end string) (first, last int, spell func(int) string, err error) {
	first, last = strings.Index(letters, begin), strings.Index(letters, end)
	if len(begin) == 1 && len(end) == 1 && first >= 0 && last >= 0 {
		return first, last, func(i int) string { return letters[i : i+1] }, nil
	}
	width := 0
	if len(begin) > 1 && begin[0] == '0' {
		width = len(begin)
		if len(end) != width {
			return 0, 0, nil, errors.New("must specify equal-length begin and end formats")
		}
	}
	from, fromErr := strconv.ParseUint("0"+begin, 10, 60)
	to, toErr := strconv.ParseUint(end, 10, 60)
	if fromErr != nil || toErr != nil {
		return 0, 0, nil, errors.New("must run between two numbers or two letters")
	}
	return int(from), int(to), func(i int) string { return fmt.Sprintf("%0*d", width, i) }, nil
}
