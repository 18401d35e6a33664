// Package pyre runs regular expressions written for Python's re module.
//
// Offsets are in bytes. A byte that is not UTF-8 counts as one character, and is never changed.
// Matching returns an error only if it backtracks for too long.
package pyre

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dlclark/regexp2/v2"
)

// Flags have the values of Python's.
type Flags int

// The flags, as in re.IGNORECASE and so on.
const (
	IgnoreCase Flags = 2
	Multiline  Flags = 8
	DotAll     Flags = 16
	Verbose    Flags = 64
	ASCII      Flags = 256
)

// If returns the flags if on is set, and none otherwise.
func (f Flags) If(on bool) Flags {
	if on {
		return f
	}
	return 0
}

const (
	matchTimeout = 10 * time.Second
	maxBacktrack = 64 << 20
	maxCached    = 4096
)

// Regexp is a compiled pattern. It is safe for concurrent use.
type Regexp struct {
	pattern string
	groups  int
	names   map[string]int
	// advancing finds only matches that end after the point where the search starts.
	anywhere, atStart, whole, advancing program
}

type program func() (*regexp2.Regexp, error)

type cacheKey struct {
	pattern string
	flags   Flags
}

var (
	cache     sync.Map // cacheKey -> *Regexp
	cacheSize atomic.Int32
)

// Compile is re.compile. Results are cached.
func Compile(pattern string, flags Flags) (*Regexp, error) {
	key := cacheKey{pattern, flags}
	if re, ok := cache.Load(key); ok {
		return re.(*Regexp), nil
	}
	re, err := compile(pattern, flags)
	if err != nil {
		return nil, fmt.Errorf("invalid regular expression '%s': %w", pattern, err)
	}
	if cacheSize.Add(1) > maxCached {
		cache.Clear()
		cacheSize.Store(0)
	}
	cache.Store(key, re)
	return re, nil
}

func compile(pattern string, flags Flags) (*Regexp, error) {
	t, expr, err := translate(pattern, flags)
	if err != nil {
		return nil, err
	}
	re := &Regexp{
		pattern: pattern, groups: t.groups, names: t.names,
		anywhere:  lazyProgram(expr),
		atStart:   lazyProgram(`\A(?:` + expr + `)`),
		whole:     lazyProgram(`\A(?:` + expr + `)\z`),
		advancing: lazyProgram(`(?:` + expr + `)(?!\G)`),
	}
	_, err = re.anywhere()
	return re, err
}

func lazyProgram(expr string) program {
	return sync.OnceValues(func() (*regexp2.Regexp, error) {
		compiled, err := regexp2.Compile(expr, regexp2.OptionMaxBacktrackingStackSize(maxBacktrack))
		if err == nil {
			compiled.MatchTimeout = matchTimeout
		}
		return compiled, err
	})
}

// String returns the pattern.
func (re *Regexp) String() string { return re.pattern }

// Groups returns the number of capturing groups.
func (re *Regexp) Groups() int { return re.groups }

// GroupNames lists the named groups, in the pattern's order.
func (re *Regexp) GroupNames() []string {
	return slices.SortedFunc(maps.Keys(re.names), func(a, b string) int { return re.names[a] - re.names[b] })
}

// GroupIndex returns the number of a named group.
func (re *Regexp) GroupIndex(name string) (int, bool) {
	index, ok := re.names[name]
	return index, ok
}

// Search returns the first match in text, or nil.
func (re *Regexp) Search(text string) (*Match, error) {
	return re.find(re.anywhere, newSubject(text), 0)
}

// Match returns the match at the start of text, or nil.
func (re *Regexp) Match(text string) (*Match, error) { return re.find(re.atStart, newSubject(text), 0) }

// FullMatch returns the match of all of text, or nil.
func (re *Regexp) FullMatch(text string) (*Match, error) {
	return re.find(re.whole, newSubject(text), 0)
}

// FindAll is Python's finditer: all matches that do not overlap.
func (re *Regexp) FindAll(text string) ([]*Match, error) { return re.findAll(text, 0) }

func (re *Regexp) findAll(text string, limit int) ([]*Match, error) {
	var matches []*Match
	subject, next, from := newSubject(text), re.anywhere, 0
	for limit == 0 || len(matches) < limit {
		m, err := re.find(next, subject, from)
		if m == nil {
			return matches, err
		}
		matches = append(matches, m)
		next, from = re.anywhere, m.spans[0].end
		if m.spans[0].start == from {
			next = re.advancing
		}
	}
	return matches, nil
}

func (re *Regexp) find(p program, s *subject, from int) (*Match, error) {
	compiled, err := p()
	if err != nil {
		return nil, err
	}
	var m *Match
	err = compiled.FindRunesMatches(s.runes, from, func(view regexp2.MatchView) bool {
		m = &Match{re: re, subject: s, spans: make([]span, re.groups+1)}
		for i := range m.spans {
			start, length, ok := view.GroupRange(i)
			m.spans[i] = span{start, start + length, ok}
		}
		return false
	})
	// The library's own message quotes the text, which may be secret.
	if errors.Is(err, regexp2.ErrMatchTimeout) || errors.Is(err, regexp2.ErrBacktrackingStackLimit) {
		return nil, fmt.Errorf("the regular expression '%s' backtracks too much on this text", re.pattern)
	}
	return m, err
}
