package reviewed

import "slices"

// thing is what all the hosts of a preview do to one file, package or the like.
type thing struct {
	// firstHost is one of those that change it, and several says that there are more.
	firstHost       string
	several         bool
	befores, afters []digest
}

// things has each thing under all the spellings of its digest.
type things map[string]*thing

func thingsOf(preview *Preview) things {
	all := things{}
	for name, h := range preview.Hosts {
		for _, it := range h.Items {
			for _, c := range it.Changes {
				all.add(name, c)
			}
		}
	}
	return all
}

func (all things) add(name string, c change) {
	t := all.find(c)
	if t == nil {
		t = &thing{firstHost: name}
	}
	t.several = t.several || t.firstHost != name
	t.befores, t.afters = append(t.befores, c.Before), append(t.afters, c.After)
	for _, spelling := range c.Thing.spellings() {
		all[spelling] = t
	}
}

func (all things) find(c change) *thing {
	for _, spelling := range c.Thing.spellings() {
		if t := all[spelling]; t != nil {
			return t
		}
	}
	return nil
}

func (t *thing) changedBesides(name string) bool {
	return t != nil && (t.several || t.firstHost != name)
}

// startsWithin reports whether the state that the changes start from is one that the reviewed changes pass through.
func (t *thing) startsWithin(reviewed *thing) bool {
	wasReviewed := func(state digest) bool {
		return slices.ContainsFunc(reviewed.befores, state.same) || slices.ContainsFunc(reviewed.afters, state.same)
	}
	first := slices.IndexFunc(t.befores, func(state digest) bool { return !slices.Contains(t.afters, state) })
	if first < 0 { // the changes lead back to where they began
		return slices.ContainsFunc(t.befores, wasReviewed)
	}
	return wasReviewed(t.befores[first])
}

// sharedAsReviewed reports whether a change differs only because several hosts change its thing, in any order or not all of them.
func (c *comparison) sharedAsReviewed(name string, changed change) bool {
	saved, fresh := c.savedThings.find(changed), c.freshThings.find(changed)
	if saved == nil || fresh == nil || !saved.changedBesides(name) && !fresh.changedBesides(name) {
		return false
	}
	if _, judged := c.startsAsReviewed[fresh]; !judged {
		c.startsAsReviewed[fresh] = fresh.startsWithin(saved)
	}
	return c.startsAsReviewed[fresh]
}

// compareStates compares the changes of two items that make the same request.
func (c *comparison) compareStates(name string, was, it *item) {
	// What is guessed may name other things each time.
	guessed := was.Guessed || it.Guessed
	differing := unmatched(it.Changes, was.Changes, guessed)
	if !guessed {
		differing = append(differing, unmatched(was.Changes, it.Changes, false)...)
	}
	differing = slices.DeleteFunc(differing, func(changed change) bool { return c.sharedAsReviewed(name, changed) })
	what := "the host's state differs"
	switch {
	case len(differing) > 0 && !it.Acts:
		what += ", so that the reviewed change has gone"
	case len(differing) > 0:
	case len(was.Changes)+len(it.Changes) > 0 || was.Acts == it.Acts || guessed:
		return
	case was.Acts:
		what += ", so that it has nothing to do"
	default:
		what += ", so that it has something to do"
	}
	found := it.differs(naming(what, differing))
	c.add(found, name)
	if !it.Delegated {
		return
	}
	c.add(found, it.described.sharers(batchHosts)...)
	if arguments := it.Parts[argumentsPart]; arguments != "" {
		c.drifted[sameRequest{it.Machine, arguments}] = found
	}
}

// unmatched returns the changes that the others lack. If they are guessed, it is those that start from another state.
func unmatched(changes, others []change, guessed bool) []change {
	byThing := map[string][]change{}
	for _, other := range others {
		for _, spelling := range other.Thing.spellings() {
			byThing[spelling] = append(byThing[spelling], other)
		}
	}
	var lacking []change
	for _, c := range changes {
		var same []change
		for _, spelling := range c.Thing.spellings() {
			same = append(same, byThing[spelling]...)
		}
		matches := func(other change) bool {
			return other.Before.same(c.Before) && (guessed || other.Action == c.Action && other.After.same(c.After))
		}
		if !slices.ContainsFunc(same, matches) && (!guessed || len(same) > 0) {
			lacking = append(lacking, c)
		}
	}
	return lacking
}
