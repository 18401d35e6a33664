package archives

import (
	"fmt"
	"path"
	"slices"
	"strings"

	pyre "hoist/runner/internal/base/py/re"
)

// pattern selects members.
type pattern struct {
	text                string
	wildcards, anchored bool
	// whole is unzip's rule: a folder's name does not select what it holds.
	whole bool
}

func (o *options) pattern(text string, excludes bool) pattern {
	if text == "" || strings.Contains(text, `\`) || strings.Contains(text, "[^") || strings.Contains(text, "[:") {
		o.noteUnknown(fmt.Errorf("hoist does not know the pattern '%s'", text))
	}
	if o.isZip {
		return pattern{text: text, wildcards: true, anchored: true, whole: true}
	}
	p := pattern{text: strings.TrimRight(text, "/"), wildcards: excludes, anchored: !excludes}
	if o.wildcards != nil {
		p.wildcards = *o.wildcards
	}
	if o.anchored != nil {
		p.anchored = *o.anchored
	}
	return p
}

func (p pattern) matches(name string) bool {
	if p.whole {
		return pyre.Fnmatch(p.text, name)
	}
	for name = strings.TrimRight(name, "/"); ; {
		if name == p.text || strings.HasPrefix(name, p.text+"/") || p.wildcards && (pyre.Fnmatch(p.text, name) || pyre.Fnmatch(p.text+"/*", name)) {
			return true
		}
		_, below, deeper := strings.Cut(name, "/")
		if p.anchored || !deeper {
			return false
		}
		name = below
	}
}

// selects reports whether a member is unpacked, and notes in matched the patterns of include that it satisfies.
func (o *options) selects(name string, matched map[string]bool) bool {
	selected := len(o.include) == 0
	for _, p := range o.include {
		if p.matches(name) {
			matched[p.text], selected = true, true
		}
	}
	return selected && !slices.ContainsFunc(o.exclude, func(p pattern) bool { return p.matches(name) })
}

// rename returns where a stored name goes, and whether anything is left of it. scope is one of transform's.
func (o *options) rename(name string, scope byte) (string, bool) {
	if o.junk && scope == scopeMember {
		_, name = path.Split(name)
	}
	slash := ""
	if scope == scopeMember && strings.HasSuffix(name, "/") {
		name, slash = strings.TrimRight(name, "/"), "/"
	}
	for _, t := range o.transforms {
		name = t.apply(name, scope)
	}
	if scope == scopeSymlink {
		return name, true
	}
	name = strings.TrimLeft(name, "/")
	for range o.strip {
		_, name, _ = strings.Cut(name, "/")
		name = strings.TrimLeft(name, "/")
	}
	if top := o.topLevel; top != "" && !strings.HasPrefix(path.Clean(name)+"/", top+"/") {
		name = strings.TrimSuffix(top+"/"+name, "/")
	}
	if name == "" {
		return "", false
	}
	return name + slash, true
}
