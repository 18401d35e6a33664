package packages

import (
	"cmp"
	"strings"
)

// compareDebian orders two versions by the rules of deb-version(7).
func compareDebian(a, b string) int {
	left, right := debianParts(a), debianParts(b)
	return cmp.Or(compareDebianPart(left[0], right[0]), compareDebianPart(left[1], right[1]), compareDebianPart(left[2], right[2]))
}

// debianParts returns the epoch, the upstream version and the revision.
func debianParts(version string) (parts [3]string) {
	if epoch, rest, ok := strings.Cut(version, ":"); ok {
		parts[0], version = epoch, rest
	}
	if dash := strings.LastIndexByte(version, '-'); dash >= 0 {
		version, parts[2] = version[:dash], version[dash+1:]
	}
	parts[1] = version
	return parts
}

func compareDebianPart(a, b string) int {
	for a != "" || b != "" {
		for debianRank(a) != 0 || debianRank(b) != 0 {
			if order := cmp.Compare(debianRank(a), debianRank(b)); order != 0 {
				return order
			}
			a, b = a[1:], b[1:]
		}
		var left, right string
		left, a = cutNumber(a)
		right, b = cutNumber(b)
		if order := cmp.Or(cmp.Compare(len(left), len(right)), strings.Compare(left, right)); order != 0 {
			return order
		}
	}
	return 0
}

// debianRank orders text by its first character: a tilde, then the end or a digit, then letters, then the rest.
func debianRank(text string) int {
	switch {
	case text == "" || text[0] >= '0' && text[0] <= '9':
		return 0
	case text[0] == '~':
		return -1
	case text[0]|0x20 >= 'a' && text[0]|0x20 <= 'z':
		return int(text[0])
	}
	return int(text[0]) + 256
}

// cutNumber splits off the leading digits, less their leading zeros.
func cutNumber(text string) (number, rest string) {
	rest = strings.TrimLeft(text, "0123456789")
	return strings.TrimLeft(text[:len(text)-len(rest)], "0"), rest
}
