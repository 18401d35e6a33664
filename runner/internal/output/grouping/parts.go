package grouping

import (
	"net/netip"
	"slices"
	"strings"
)

// The placeholders for a host's own name and address.
const (
	ownName    = "<host>"
	ownAddress = "<address>"
)

// part is a stretch of a text. One with a placeholder may differ between hosts that share a cause.
type part struct{ text, placeholder string }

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
