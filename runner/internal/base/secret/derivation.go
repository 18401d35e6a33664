package secret

import (
	"slices"
	"strings"
)

// derivation is one operation whose input holds a secret.
type derivation struct {
	*Follower
	kind Kind
	// given holds the inputs whole. secret and public are their parts.
	given    map[string]bool
	secret   []secretPart
	public   []string
	password bool
	// isPublic says of each word of the input whether it may show. It is made on first use.
	isPublic map[string]bool
}

type secretPart struct {
	text     string
	password bool
	// lost is set unless some result has all of the part, in whatever spelling.
	lost bool
}

func (f *Follower) derivationOf(kind Kind, inputs []any) *derivation {
	d := &derivation{Follower: f, kind: kind, given: make(map[string]bool, len(inputs))}
	for _, input := range inputs {
		text, ok := Spelling(input)
		if !ok || d.given[text] {
			continue
		}
		d.given[text] = true
		done := 0
		for _, found := range f.secretsIn(input) {
			d.public = append(d.public, text[done:found.start])
			d.secret = append(d.secret, secretPart{text: found.of(text), password: found.password})
			d.password, done = d.password || found.password, found.end
		}
		d.public = append(d.public, text[done:])
	}
	d.public = slices.DeleteFunc(d.public, func(text string) bool { return strings.TrimSpace(text) == "" })
	return d
}

// explain first finds the input's secrets in the results. Of the rest, what the input's public text does not account for is secret.
func (d *derivation) explain(texts []string) {
	places := d.locate(texts)
	intact := !slices.ContainsFunc(d.secret, func(part secretPart) bool { return part.lost })
	for i, text := range texts {
		for _, place := range places[i] {
			d.addSpelling(place.of(text), place.password)
		}
		switch {
		case d.kind == Rewrites && intact && places[i] != nil:
		case d.kind == Decodes && d.public != nil && d.Set.find(text) != nil:
		case len(texts) == 1 && slices.ContainsFunc(d.public, func(public string) bool { return strings.Contains(public, text) }):
		default:
			d.addUnexplained(text, places[i])
		}
	}
}

// locate returns the places of the input's secrets in each text, and marks those that are lost.
func (d *derivation) locate(texts []string) [][]span {
	var wanted index
	normalForms := make([]string, len(d.secret))
	for i, part := range d.secret {
		if _, isFragment := d.fragments[part.text]; !isFragment {
			normalForms[i] = normalize(part.text).text
			wanted.add(normalForms[i], part.password)
		}
	}
	places, seen := make([][]span, len(texts)), map[string]bool{}
	for i, text := range texts {
		bare := normalize(text)
		for _, found := range wanted.find(bare.text) {
			places[i] = append(places[i], bare.written(found))
		}
		wanted.collect(bare.text, seen)
	}
	for i, bare := range normalForms {
		d.secret[i].lost = len(bare) < minLength || slices.ContainsFunc(piecesOf(bare), func(piece string) bool { return !seen[piece] })
	}
	return places
}

// addSpelling remembers a secret as it was carried over, unless it is only known secrets side by side.
func (d *derivation) addSpelling(text string, password bool) {
	found := d.Set.find(text)
	known, done := true, 0
	for _, part := range found {
		known = known && normalize(text[done:part.start]).text == "" && (len(found) == 1 || !shorter(part.of(text), minConsoleLength))
		done = part.end
	}
	if !known || done < len(text) {
		d.Set.add(text, password)
	}
}

// addUnexplained remembers each run of words that are not public, outside the given places.
func (d *derivation) addUnexplained(text string, places []span) {
	done, allSecret := 0, places == nil
	for _, place := range append(places, span{start: len(text), end: len(text)}) {
		rest := text[done:place.start]
		var run span
		for word, at := range words(rest) {
			switch {
			case d.mayShow(word):
				d.add(run.of(rest))
				run, allSecret = span{}, false
			case run.end == 0:
				run = at
			default:
				run.end = at.end
			}
		}
		d.add(run.of(rest))
		done = place.end
	}
	if allSecret && (d.public == nil || strings.ContainsFunc(text, isWordCharacter)) {
		d.add(text)
	}
}

func (d *derivation) mayShow(word string) bool {
	if d.isPublic == nil {
		d.isPublic = map[string]bool{}
		for _, text := range d.public {
			for word := range words(text) {
				d.isPublic[word] = true
			}
		}
		for _, part := range d.secret {
			for word := range words(part.text) {
				d.isPublic[word] = d.isPublic[word] && !part.lost
			}
		}
	}
	return d.isPublic[word] || isKeyword(word)
}

func (d *derivation) add(text string) { d.remember(text, d.password) }
