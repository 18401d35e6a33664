package secret

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
)

// Kind says what an operation may do with a secret.
type Kind int

const (
	// Rewrites either carries a secret over, perhaps quoted, or makes something else of it, but does not do both in one text.
	Rewrites Kind = iota
	// Foreign may do anything.
	Foreign
	// Scrambles spreads its input over all of its result, as a hash does.
	Scrambles
	// Decodes turns the base64 of a secret back into it.
	Decodes
)

// Follower adds to a Set what operations make of its secrets. It belongs to one goroutine.
type Follower struct {
	Set *Set
	// fragments are results that are too short to be known by their spelling, but may be put together again.
	// Each says whether it is of a password.
	fragments map[string]bool
}

// HasFragments reports whether a secret has been taken apart into short pieces.
func (f *Follower) HasFragments() bool { return len(f.fragments) > 0 }

// Follow is told the texts and numbers that went into one operation, and those that came out.
// It never runs the operation again, and its cost is linear in their size.
func (f *Follower) Follow(kind Kind, inputs, results []any) {
	if !slices.ContainsFunc(inputs, func(v any) bool { return f.secretsIn(v) != nil }) {
		return
	}
	d := f.derivationOf(kind, inputs)
	var texts []string
	for _, result := range results {
		text, ok := Spelling(result)
		if isNumber(result) && f.Set.find(text) != nil {
			f.Set.add(text, d.password)
		} else if ok && !d.given[text] {
			texts = append(texts, text)
		}
	}
	if kind == Scrambles {
		for _, text := range texts {
			d.add(text)
		}
	} else if len(texts) > 0 {
		d.explain(texts)
	}
}

// Join is told texts that were put side by side. Fragments with nothing but punctuation between them make a secret again.
func (f *Follower) Join(pieces []string) {
	start, end, password := -1, -1, false
	finish := func() {
		if start >= 0 {
			f.remember(strings.Join(pieces[start:end], ""), password)
		}
		start, password = -1, false
	}
	for i, piece := range pieces {
		ofPassword, isFragment := f.fragments[piece]
		switch {
		case isFragment && start < 0:
			start, end, password = i, i+1, ofPassword
		case isFragment:
			end, password = i+1, password || ofPassword
		case strings.ContainsFunc(piece, isWordCharacter):
			finish()
		}
	}
	if start >= 0 && !strings.ContainsFunc(strings.Join(pieces[:start], ""), isWordCharacter) {
		f.addFragment(strings.Join(pieces, ""), password) // the next join may add to it
	}
	finish()
}

// NoteList is told a template's result. If that is a list of fragments, they make a secret in this order too.
func (f *Follower) NoteList(items []any) {
	password := false
	text, ok := reassembled(items, 0, func(piece string) bool {
		ofPassword, isFragment := f.fragments[piece]
		password = password || ofPassword
		return isFragment || !strings.ContainsFunc(piece, isWordCharacter)
	})
	if ok && strings.ContainsFunc(text, isWordCharacter) {
		f.Set.add(text, password)
	}
}

// Reassembled joins a list of texts, or of lists of them, if each is too short to be a secret.
func Reassembled(items []any) (string, bool) {
	return reassembled(items, 0, func(string) bool { return true })
}

func reassembled(items []any, depth int, accept func(piece string) bool) (string, bool) {
	var whole strings.Builder
	for _, item := range items {
		piece, ok := value.Text(item)
		ok = ok && shorter(piece, minLength) && accept(piece)
		if inner, isList := value.Items(item); isList && depth == 0 {
			piece, ok = reassembled(inner, depth+1, accept)
		}
		if !ok {
			return "", false
		}
		whole.WriteString(piece)
	}
	return whole.String(), true
}

func (f *Follower) remember(text string, password bool) {
	f.Set.add(text, password)
	if shorter(text, minConsoleLength) && strings.ContainsFunc(text, isWordCharacter) && !isKeyword(text) {
		f.addFragment(text, password)
	}
}

func (f *Follower) addFragment(text string, password bool) {
	if f.fragments == nil {
		f.fragments = map[string]bool{}
	}
	f.fragments[text] = password || f.fragments[text]
}

func isNumber(v any) bool {
	name := value.TypeName(v)
	return name == "int" || name == "float"
}

func (f *Follower) secretsIn(v any) []span {
	text, _ := Spelling(v)
	if password, ok := f.fragments[text]; ok && !isNumber(v) {
		return []span{{0, len(text), password}}
	}
	found := f.Set.find(text)
	if found != nil && isNumber(v) && !f.Set.Has(text) {
		return nil
	}
	return found
}
