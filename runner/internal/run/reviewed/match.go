package reviewed

import (
	"maps"
	"slices"
	"strings"
)

func isContent(key string) bool { return strings.HasPrefix(key, contentPart) }

// differing lists, sorted, the keys under which a request has another digest. One that it lacks cannot be told, and does not count.
func (p parts) differing(d *description) []string {
	if _, wanted := p[folderPart]; wanted && d.Rendered != nil {
		d.readInputFolder()
	}
	var keys []string
	for key, wanted := range p {
		found, has := d.parts[key]
		if has && !found.same(wanted) || !has && key == argumentsPart {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// pool finds, among one host's items, those that a request may be.
type pool struct {
	*host
	byArguments map[string][]*item
	bySource    map[digest][]*item
	used        map[*item]bool
}

func newPool(h *host) *pool {
	p := &pool{host: h, byArguments: map[string][]*item{}, bySource: map[digest][]*item{}, used: map[*item]bool{}}
	for _, it := range h.Items {
		p.bySource[it.Source] = append(p.bySource[it.Source], it)
		for _, spelling := range it.Parts[argumentsPart].spellings() {
			p.byArguments[spelling] = append(p.byArguments[spelling], it)
		}
	}
	return p
}

// candidates lists the items of a kind that have the request's arguments, or else none and its source. Its own task's come first.
func (p *pool) candidates(k kind, d *description) []*item {
	var own, others []*item
	for _, spelling := range d.parts[argumentsPart].spellings() {
		for _, it := range p.byArguments[spelling] {
			if it.Source == d.source {
				own = append(own, it)
			} else {
				others = append(others, it)
			}
		}
	}
	// A loop's items all have arguments, or none has, so the first spares a look at each.
	if sameSource := p.bySource[d.source]; len(own) == 0 || len(sameSource) > 0 && sameSource[0].Parts[argumentsPart] == "" {
		for _, it := range sameSource {
			if it.Parts[argumentsPart] == "" {
				own = append(own, it)
			}
		}
	}
	return slices.DeleteFunc(append(own, others...), func(it *item) bool { return it.Kind != k })
}

func (p *pool) isFree(it *item) bool { return it.Repeats || !p.used[it] }

// has reports whether the host was foreseen to do anything of a kind for a task.
func (p *pool) has(k kind, source digest) bool {
	return slices.ContainsFunc(p.bySource[source], func(it *item) bool { return it.Kind == k })
}

// nearest returns the free item that a request was most likely meant to be, or nil.
func (p *pool) nearest(k kind, d *description) *item {
	title, place := d.Task.Title(), d.place()
	alike := []func(*item) bool{
		func(it *item) bool {
			return it.Source == d.source && it.Parts[argumentsPart].same(d.parts[argumentsPart])
		},
		func(it *item) bool { return it.Source == d.source },
		func(it *item) bool { return it.Task == title && it.Place == place },
		func(it *item) bool { return it.Task == title },
	}
	for _, isAlike := range alike {
		for _, it := range p.Items {
			if it.Kind == k && !p.used[it] && isAlike(it) {
				return it
			}
		}
	}
	return nil
}

// onceItems holds the items of every host's tasks that run once, by their source.
type onceItems map[digest][]*item

func onceItemsOf(preview *Preview) onceItems {
	found := onceItems{}
	for _, name := range slices.Sorted(maps.Keys(preview.Hosts)) {
		for _, it := range preview.Hosts[name].Items {
			if it.Once {
				found[it.Source] = append(found[it.Source], it)
			}
		}
	}
	return found
}

// forAnother returns the two sets of parts by which another host's request may be this item: as it was rendered, or as it is written.
// Only a delegate's address and user are the same for all hosts.
func (it *item) forAnother() (rendered, written parts) {
	rendered, written = maps.Clone(it.Parts), maps.Clone(it.ForOthers)
	target := it.Parts.pick(addressPart, userPart)
	switch {
	case written == nil:
		written = rendered
	case it.Delegated:
		maps.Copy(written, target)
	default:
		maps.DeleteFunc(rendered, func(key string, _ digest) bool { return target[key] != "" })
	}
	return rendered, written
}
