package pyre

import "slices"

// Fnmatch is Python's fnmatch.fnmatchcase: '*' and '?' also match '/' and a leading dot, and nothing escapes.
func Fnmatch(pattern, name string) bool {
	glob, text := decode(pattern), decode(name)
	g, t := 0, 0
	afterStar, retry := -1, 0
	for t < len(text) {
		if g < len(glob) && glob[g] == '*' {
			g++
			afterStar, retry = g, t
		} else if size, ok := matchOne(glob[g:], text[t]); ok {
			g, t = g+size, t+1
		} else if afterStar >= 0 {
			retry++
			g, t = afterStar, retry
		} else {
			return false
		}
	}
	return !slices.ContainsFunc(glob[g:], func(r rune) bool { return r != '*' })
}

// matchOne tries the first element of glob on a character, and returns the element's length.
func matchOne(glob []rune, r rune) (size int, ok bool) {
	if len(glob) == 0 {
		return 0, false
	}
	if glob[0] == '[' && len(glob) > 2 {
		start, negated := 1, glob[1] == '!'
		if negated {
			start++
		}
		// The first member may itself be a closing bracket.
		if length := slices.Index(glob[start+1:], ']') + 1; length > 0 {
			return start + length + 1, inSet(glob[start:start+length], r) != negated
		}
	}
	return 1, glob[0] == '?' || glob[0] == r
}

func inSet(set []rune, r rune) bool {
	for i := 0; i < len(set); i++ {
		low, high := set[i], set[i]
		if i+2 < len(set) && set[i+1] == '-' {
			high = set[i+2]
			i += 2
		}
		if low <= r && r <= high {
			return true
		}
	}
	return false
}
