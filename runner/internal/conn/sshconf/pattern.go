package sshconf

import "strings"

// Match reports whether text matches one of OpenSSH's patterns, and none that starts with "!".
func Match(patterns []string, text string) bool {
	matched := false
	for _, pattern := range patterns {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if wildcard(pattern, text) {
			if negated {
				return false
			}
			matched = true
		}
	}
	return matched
}

// wildcard knows * and ? alone: brackets are part of a name such as [host]:2222.
func wildcard(pattern, text string) bool {
	star, resume := -1, 0
	p := 0
	for t := 0; t < len(text); {
		switch {
		case p < len(pattern) && pattern[p] == '*':
			p++
			star, resume = p, t
		case p < len(pattern) && (pattern[p] == '?' || pattern[p] == text[t]):
			p, t = p+1, t+1
		case star >= 0:
			resume++
			p, t = star, resume
		default:
			return false
		}
	}
	return strings.Trim(pattern[p:], "*") == ""
}
