// Package secret remembers the secrets of a run and what is made of them, and masks them in text.
// docs/secrets.md gives the rules.
package secret

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"
)

// Masked stands in for a secret.
const Masked = "********"

// Shorter text is too likely to occur by chance: a vault also holds ports, user names and "yes".
const (
	minLength        = 4
	minConsoleLength = 8
)

// Level says how much is masked.
type Level int

const (
	// Strict hides every secret. It is for whatever is kept or passed on.
	Strict Level = iota
	// Console leaves what is shorter than 8 characters and no password, so that a person can read the rest.
	Console
)

// Set is the secrets known so far. It is safe for concurrent use; the zero value is empty, and so is nil.
type Set struct {
	// IsHost and IsGroup tell the names in the inventory. They may be nil, and are set before a run starts.
	IsHost, IsGroup func(name string) bool

	// below is nil but in a scratch set.
	below *Set

	used atomic.Bool
	mu   sync.RWMutex
	// added holds each secret as it was given, and whether it is a password. index holds their spellings.
	added map[string]bool
	index index
	// bare holds the bare forms of those that a program may quote or escape.
	bare index

	sealed sealed

	// passwordSources holds the templates and vault strings that are the values of password variables.
	passwordSources sync.Map
	// unresolved holds the names of those variables, under mu.
	unresolved    []string
	hasUnresolved atomic.Bool

	// jobArguments holds, by id, the arguments of the background jobs that have yet to tell which are hidden.
	jobArguments sync.Map
}

// Scratch returns a set that knows all that s does, now and later, and keeps to itself what it is told.
func (s *Set) Scratch() *Set { return &Set{below: s} }

// Add remembers a value that came out of a vault.
func (s *Set) Add(text string) {
	if s.add(text, false) {
		s.addMadeUpWords(text)
	}
}

// AddRendered remembers what a secret template gave, but not its words: the template's own are known, and the others are public.
func (s *Set) AddRendered(leaves []any) {
	for _, leaf := range leaves {
		if text, ok := Spelling(leaf); ok {
			s.add(text, false)
		}
	}
}

// AddPassword remembers a password.
func (s *Set) AddPassword(text string) { s.add(text, true) }

// add reports whether the secret is new.
func (s *Set) add(given string, password bool) bool {
	text := strings.TrimSpace(given)
	if s == nil || shorter(text, minLength) || !password && isKeyword(text) || s.knows(text, password) {
		return false
	}
	forms, bare := spellings(text, given), bareForms(text)
	s.mu.Lock()
	if s.added == nil {
		s.added = map[string]bool{}
	}
	for _, form := range forms {
		s.index.add(form, password)
	}
	for _, form := range bare {
		s.bare.add(form, password)
	}
	s.added[text] = password || s.added[text]
	s.used.Store(true)
	s.mu.Unlock()
	s.NoteURLs(text)
	return true
}

func (s *Set) knows(text string, asPassword bool) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	password, known := s.added[text]
	return known && (password || !asPassword) || s.below != nil && s.below.knows(text, asPassword)
}

func shorter(text string, characters int) bool {
	return len(text) < characters*utf8.UTFMax && utf8.RuneCountInString(text) < characters
}

// isKeyword tells a boolean or a null that is written as text.
func isKeyword(text string) bool {
	return slices.ContainsFunc([]string{"true", "false", "null", "none"}, func(word string) bool { return strings.EqualFold(text, word) })
}

// Empty reports whether Mask would change no text.
func (s *Set) Empty() bool { return s == nil || !s.used.Load() && s.below.Empty() }

// Has reports whether all of text is one secret.
func (s *Set) Has(text string) bool {
	return !s.Empty() && s.knows(strings.TrimSpace(text), false)
}

// Mask is MaskAt the strict level.
func (s *Set) Mask(text string) string { return s.MaskAt(Strict, text) }

// MaskAt returns text with each secret replaced. Secrets that overlap or touch become one mask, so that no part of either shows.
func (s *Set) MaskAt(level Level, text string) string { return mask(level, text, s.find(text)) }

func mask(level Level, text string, secrets []span) string {
	var out strings.Builder
	done := 0
	for _, found := range secrets {
		if level == Console && !found.password && shorter(found.of(text), minConsoleLength) {
			continue
		}
		out.WriteString(text[done:found.start])
		out.WriteString(Masked)
		done = found.end
	}
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
}

func (s *Set) find(text string) []span {
	if len(text) < minLength || s.Empty() {
		return nil
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	found := joined(s.index.find(text), s.bare.findEscaped(text))
	if s.below == nil {
		return found
	}
	return joined(found, s.below.find(text))
}
