package reviewed

import (
	"maps"
	"slices"
	"strings"
)

// comparison is that of a saved preview with a fresh one.
type comparison struct {
	savedOnce, freshOnce     onceItems
	savedThings, freshThings things
	differences              map[string][]difference
	// startsAsReviewed remembers the answer for each fresh thing that several hosts change.
	startsAsReviewed map[*thing]bool
	// drifted holds the requests that found another state on a delegate or the controller.
	drifted map[sameRequest]difference
}

// sameRequest is equal for the items of several hosts that do the same on one machine.
type sameRequest struct{ machine, arguments digest }

// compare returns the differences of each host of the fresh preview. The saved one must have them all.
func compare(saved, fresh *Preview) map[string][]difference {
	c := &comparison{
		savedOnce: onceItemsOf(saved), freshOnce: onceItemsOf(fresh), savedThings: thingsOf(saved), freshThings: thingsOf(fresh),
		differences: map[string][]difference{}, startsAsReviewed: map[*thing]bool{}, drifted: map[sameRequest]difference{},
	}
	for _, name := range slices.Sorted(maps.Keys(fresh.Hosts)) {
		if h := fresh.Hosts[name]; !h.lost {
			c.compareHost(name, newPool(saved.Hosts[name]), h.Items)
		}
	}
	// Only the first host to make such a request sees the drift, and the next would in its place.
	for name, h := range fresh.Hosts {
		for _, it := range h.Items {
			if found, ok := c.drifted[sameRequest{it.Machine, it.Parts[argumentsPart]}]; ok {
				c.add(found, name)
			}
		}
	}
	return c.differences
}

func (c *comparison) add(d difference, hosts ...string) {
	for _, name := range hosts {
		// No message names more than the first few, so a later repeat only counts twice.
		known := c.differences[name]
		if !slices.Contains(known[:min(len(known), mostNamed)], d) {
			c.differences[name] = append(known, d)
		}
	}
}

func (c *comparison) compareHost(name string, saved *pool, fresh []*item) {
	// All that are the same are paired first, so that an edited item is not taken for another.
	pairs := map[*item]*item{}
	for _, it := range fresh {
		if was := saved.take(it); was != nil {
			pairs[it] = was
		}
	}
	for _, it := range fresh {
		switch was := pairs[it]; {
		case was != nil:
			c.compareStates(name, was, it)
		case !c.takesOver(name, saved, it):
			c.addUnreviewed(saved, it)
		}
	}
	for _, was := range saved.Items {
		takenOver := was.Once && len(c.freshOnce[was.Source]) > 0 && !slices.ContainsFunc(fresh, func(it *item) bool { return it.Source == was.Source })
		if was.Acts && !saved.used[was] && !takenOver {
			c.add(was.differs(naming("it was reviewed, and is not to be run any more", was.Changes)), name)
		}
	}
	c.compareOrder(name, saved.Items, fresh, pairs)
}

// take returns the saved item that a fresh one is, or nil.
func (p *pool) take(it *item) *item {
	var again *item
	for _, was := range p.candidates(it.Kind, it.described) {
		if !p.isFree(was) || len(differingParts(was, was.Parts, it)) > 0 {
			continue
		}
		if !p.used[was] {
			p.used[was] = true
			return was
		}
		again = was
	}
	return again
}

// differingParts is parts.differing between two previews, where it also counts that a file or a variable has come or gone.
func differingParts(was *item, wanted parts, it *item) []string {
	d := it.described
	keys := wanted.differing(d)
	var either []string
	if wanted[sourcePart] == d.source {
		either = append(either, definitionPart, lookupPart)
	}
	if len(wanted.pick(contentPart)) == 0 && wanted[folderPart] == "" {
		either = append(either, filePart)
	}
	for key := range d.parts.pick(either...) {
		if wanted[key] == "" {
			keys = append(keys, key)
		}
	}
	for key := range wanted {
		vanished := strings.HasPrefix(key, definitionPart) && slices.Contains(either, definitionPart) || key == filePart
		if d.parts[key] == "" && (vanished || isContent(key) && it.Guessed && !was.Guessed) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// takesOver reports whether an item is one that runs once, and was reviewed for another host.
func (c *comparison) takesOver(name string, saved *pool, it *item) bool {
	if saved.has(it.Kind, it.Source) {
		return false
	}
	asWritten := false
	for _, was := range c.savedOnce[it.Source] {
		rendered, written := was.forAnother()
		switch {
		case was.Kind != it.Kind:
		case len(differingParts(was, rendered, it)) == 0:
			if was.Machine == it.Machine {
				c.compareStates(name, was, it)
			}
			return true
		case len(differingParts(was, written, it)) == 0:
			asWritten = true
		}
	}
	return asWritten
}

func (c *comparison) addUnreviewed(saved *pool, it *item) {
	d := it.described
	what, changes := notReviewed, it.Changes
	was := saved.nearest(it.Kind, d)
	if was == nil && !saved.has(it.Kind, it.Source) && len(c.savedOnce[it.Source]) > 0 {
		was = c.savedOnce[it.Source][0]
	}
	if was != nil {
		saved.used[was] = true
		changes = slices.Concat(changes, was.Changes)
		if keys := differingParts(was, was.Parts, it); len(keys) > 0 {
			what = d.explain(keys)
		}
	}
	c.add(it.differs(naming(what, changes)), d.sharers(batchHosts)...)
}

// compareOrder names the first item that acts, and has moved before another. The pre-phase may move those that run once.
func (c *comparison) compareOrder(name string, saved, fresh []*item, pairs map[*item]*item) {
	places := make(map[*item]int, len(saved))
	for place, was := range saved {
		places[was] = place
	}
	last := -1
	for _, it := range fresh {
		was := pairs[it]
		if was == nil || !it.Acts || it.Once || was.Once || it.Repeats || was.Repeats {
			continue
		}
		if places[was] < last {
			c.add(it.differs("the order differs: it was reviewed before '"+saved[last].Task+"'"), name)
			return
		}
		last = places[was]
	}
}
