package grouping

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The placeholders for a host's own name and address.
const (
	ownName    = "<host>"
	ownAddress = "<address>"
)

// part is a stretch of a text. One with a placeholder may differ between hosts that share a cause.
type part struct{ text, placeholder string }

// incidental finds, as its pattern's first group, something that says nothing of a cause.
type incidental struct {
	placeholder string
	// A text with none of the hints is spared the pattern, which is slow.
	hints   []string
	pattern *regexp.Regexp
}

// Each pattern needs the words around a number to say what it is. A bare number may be an error code, a port or a version.
var incidentals = sync.OnceValue(func() []incidental {
	clock := []string{":0", ":1", ":2", ":3", ":4", ":5"}
	return []incidental{
		{"<pid>", []string{"]:"}, regexp.MustCompile(`\d\d:\d\d:\d\d \S+ [\w.@-]+\[(\d+)\]:`)},
		{"<time>", clock, regexp.MustCompile(`(?:^|[^\w:.]|\dT)([0-2]\d:[0-5]\d:[0-5]\d(?:[.,]\d+)?)(?:$|[^\w:]|Z|:\s)`)},
		{"<pid>", []string{"pid", "PID", "rocess"}, regexp.MustCompile(`\b(?:pid|PID|[Pp]rocess)[ =:#]{1,3}(\d+)\b`)},
		{"<duration>", []string{"after ", "in ", "took "}, regexp.MustCompile(`\b(?:after|in|took) (\d+\.\d+ ?(?:s|seconds)|\d+ ?(?:ms|milliseconds))\b`)},
		{"<port>", []string{"->"}, regexp.MustCompile(`[\d\]]:(\d{4,5})->[\d\[]`)},
		{"<random>", []string{"hoist-"}, regexp.MustCompile(`[/.]hoist-(?:[a-z]+-)?(\d{5,})\b`)},
		{"<random>", []string{"/.hoist-"}, regexp.MustCompile(`/\.hoist-([0-9a-z]{9,13})\b`)},
		{"<random>", []string{"_payload_"}, regexp.MustCompile(`/ansible_[\w.]+_payload_(\w{8})/`)},
		{"<random>", []string{"ansible-tmp-"}, regexp.MustCompile(`ansible-tmp-(\d[\d.-]+\d)`)},
		{"<random>", []string{"/tmp/tmp"}, regexp.MustCompile(`/tmp/tmp(\.[0-9A-Za-z]{10}|[0-9a-z_]{8})\b`)},
		{"<random>", []string{"object at"}, regexp.MustCompile(`object at (0x[0-9a-f]+)`)},
		// Ruby's temporary files, which Puppet's messages name: the day, the pid and some letters.
		{"<random>", []string{".lock"}, regexp.MustCompile(`20\d{6}-(\d+-[0-9a-z]{1,7})\.lock\b`)},
		{"<random>", []string{"/puppet"}, regexp.MustCompile(`/puppet[a-z-]*20\d{6}-(\d+-[0-9a-z]{1,7})\b`)},
	}
})

// splitIncidentals cuts a text at its times of day, process ids and temporary names.
func splitIncidentals(text string) []part {
	parts := []part{{text: text}}
	if !strings.ContainsAny(text, "0123456789/") {
		return parts
	}
	for _, kind := range incidentals() {
		if slices.ContainsFunc(kind.hints, func(hint string) bool { return strings.Contains(text, hint) }) {
			parts = split(parts, kind.placeholder, kind.find)
		}
	}
	return parts
}

func (i incidental) find(text string) [][]int {
	matches := i.pattern.FindAllStringSubmatchIndex(text, -1)
	for n, match := range matches {
		matches[n] = match[2:4]
	}
	return matches
}

// splitOwn cuts parts further, at the name and the address of the host that said them.
func splitOwn(parts []part, host Host) []part {
	names := []part{{host.Name, ownName}, {host.Address, ownAddress}}
	// One often holds the other, as web1.example.org does web1.
	slices.SortStableFunc(names, func(a, b part) int { return len(b.text) - len(a.text) })
	if _, err := netip.ParseAddr(host.Name); err != nil {
		short, _, _ := strings.Cut(host.Name, ".")
		names = append(names, part{short, ownName})
	}
	for _, name := range names {
		// A name that is a number could be an error code as well.
		if strings.Trim(name.text, "0123456789") != "" {
			parts = split(parts, name.placeholder, func(text string) [][]int { return findWord(text, name.text) })
		}
	}
	return parts
}

// findWord returns the places where word is no piece of a longer word or number.
func findWord(text, word string) (places [][]int) {
	joins := func(at int) bool {
		if at < 0 || at >= len(text) {
			return false
		}
		b := text[at]
		return b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'z'
	}
	for from := 0; ; {
		at := strings.Index(text[from:], word)
		if at < 0 {
			return places
		}
		start := from + at
		from = start + len(word)
		if !joins(start-1) && !joins(from) {
			places = append(places, []int{start, from})
		}
	}
}

// split gives the placeholder to what find returns, in the parts that have none yet.
func split(parts []part, placeholder string, find func(string) [][]int) []part {
	result := make([]part, 0, len(parts))
	for _, whole := range parts {
		if whole.placeholder != "" {
			result = append(result, whole)
			continue
		}
		from := 0
		for _, place := range find(whole.text) {
			result = append(result, part{text: whole.text[from:place[0]]}, part{whole.text[place[0]:place[1]], placeholder})
			from = place[1]
		}
		result = append(result, part{text: whole.text[from:]})
	}
	return result
}
