// Package secret remembers the passwords and vault strings of a run, and masks them in text.
package secret

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"hoist/runner/internal/value"
)

// Masked stands in for a secret.
const Masked = "********"

// Shorter text is too likely to occur by chance: a vault also holds ports, user names and "yes".
const (
	minLength         = 8
	minPasswordLength = 4
)

// Set is the secrets known so far. It is safe for concurrent use; the zero value is empty, and so is nil.
type Set struct {
	mu sync.RWMutex
	// byPrefix finds the candidates at a place in a text with one look-up, however many secrets there are.
	byPrefix map[string][]string
	starts   [256]bool
}

// Add remembers text as a secret, if it has 8 characters or more.
func (s *Set) Add(text string) { s.add(text, minLength) }

// AddPassword is Add for text that is known to be a password, which is masked from 4 characters.
func (s *Set) AddPassword(text string) { s.add(text, minPasswordLength) }

func (s *Set) add(text string, shortest int) {
	text = strings.TrimSpace(text)
	if s == nil || utf8.RuneCountInString(text) < shortest {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byPrefix == nil {
		s.byPrefix = map[string][]string{}
	}
	if slices.Contains(s.byPrefix[text[:minPasswordLength]], text) {
		return
	}
	for _, form := range spellings(text) {
		prefix := form[:minPasswordLength]
		if !slices.Contains(s.byPrefix[prefix], form) {
			s.byPrefix[prefix] = append(s.byPrefix[prefix], form)
			s.starts[form[0]] = true
		}
	}
}

// spellings lists the ways in which text turns up in results: as it is, quoted, in a URL, in base64, and split into lines.
func spellings(text string) []string {
	unquoted := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	forms := []string{
		text,
		unquoted(value.JSON(text, value.JSONOptions{})),
		unquoted(value.JSON(text, value.JSONOptions{ASCII: true})),
		unquoted(value.Repr(text)),
		strings.ReplaceAll(text, "'", `'"'"'`),
		strings.ReplaceAll(text, "'", `'\''`),
		url.QueryEscape(text),
		strings.ReplaceAll(url.QueryEscape(text), "+", "%20"),
		strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(text)),
		base64.StdEncoding.EncodeToString([]byte(text)),
		base64.StdEncoding.EncodeToString([]byte(text + "\n")),
	}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); utf8.RuneCountInString(line) >= minLength {
			forms = append(forms, line)
		}
	}
	return forms
}

// Empty reports whether Mask would change no text.
func (s *Set) Empty() bool {
	if s == nil {
		return true
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	return len(s.byPrefix) == 0
}

// Mask returns text with each secret replaced. Secrets that overlap become one mask, so that no part of either shows.
func (s *Set) Mask(text string) string {
	if s == nil {
		return text
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	var out strings.Builder
	done := 0 // text before this is written or masked
	for i := 0; i+minPasswordLength <= len(text); i++ {
		if !s.starts[text[i]] {
			continue
		}
		length := s.longestAt(text[i:])
		if length == 0 {
			continue
		}
		if i >= done {
			out.WriteString(text[done:i])
			out.WriteString(Masked)
		}
		done = max(done, i+length)
	}
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
}

func (s *Set) longestAt(text string) int {
	length := 0
	for _, candidate := range s.byPrefix[text[:minPasswordLength]] {
		if len(candidate) > length && strings.HasPrefix(text, candidate) {
			length = len(candidate)
		}
	}
	return length
}
