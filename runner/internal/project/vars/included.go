package vars

import (
	"slices"

	"hoist/runner/internal/base/value"
)

const (
	// copiedUpTo is the size up to which copying a file's variables for each host is cheaper than one more layer.
	copiedUpTo = 32
	// maxIncludedLayers bounds what a lookup goes through.
	maxIncludedLayers = 64
)

// includedVars is what include_vars has set on a host. Large maps are kept as they came, so that all hosts share them.
type includedVars struct {
	// below runs from the lowest precedence up. Neither it nor its maps change: it is replaced.
	below []*value.Map
	// top changes in place.
	top *value.Map
}

func (in *includedVars) has(name string) bool { return in.holder(name) != nil }

// holder returns the layer whose value of a variable counts, or nil.
func (in *includedVars) holder(name string) *value.Map {
	if in.top.Has(name) {
		return in.top
	}
	for _, layer := range slices.Backward(in.below) {
		if layer.Has(name) {
			return layer
		}
	}
	return nil
}

func (in *includedVars) layers() []*value.Map { return append(slices.Clip(in.below), in.top) }

func (in *includedVars) add(vars *value.Map) {
	switch {
	case in.top == nil && len(in.below) > 0 && in.below[len(in.below)-1] == vars:
	case vars.Len() > copiedUpTo && len(in.below) < maxIncludedLayers:
		if in.top != nil {
			in.below = in.layers()
		}
		in.below, in.top = append(slices.Clip(in.below), vars), nil
	case in.top == nil:
		in.top = vars.Clone()
	default:
		in.top.Update(vars)
	}
}

// merge is add under hash_behaviour=merge.
func (in *includedVars) merge(vars *value.Map) {
	combined := value.NewMap()
	for name, v := range vars.Fields() {
		if old := in.holder(name).At(name); asMap(old) != nil {
			combined.Set(name, merged(old, v))
		}
	}
	in.add(vars)
	if combined.Len() > 0 {
		in.add(combined)
	}
}

func (in *includedVars) clone() includedVars {
	if in.top == nil {
		return *in
	}
	return includedVars{below: in.below, top: in.top.Clone()}
}
