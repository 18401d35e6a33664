package filters

import (
	"hash/maphash"
	"math"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
	"hoist/runner/internal/lang/template/builtin/pyset"
)

func init() {
	setFilter("union", (*pyset.Set).Union, func(inA, inB bool) bool { return true })
	setFilter("intersect", (*pyset.Set).Intersection, func(inA, inB bool) bool { return inA && inB })
	setFilter("difference", (*pyset.Set).Difference, func(inA, inB bool) bool { return !inB })
	setFilter("symmetric_difference", (*pyset.Set).SymmetricDifference, func(inA, inB bool) bool { return inA != inB })
}

// setFilter registers a set operation. Numbers come in the order of Python's sets, which is the same on every run.
// For text that order is random, so anything else keeps the order of the input, as all did in 2.14.
func setFilter(name string, onNumbers func(a, b *pyset.Set) *pyset.Set, keep func(inA, inB bool) bool) {
	Register(name, "a, b", func(c *call) (any, error) {
		a, b := c.Items("a"), c.Items("b")
		if x, y := pyset.Of(a), pyset.Of(b); x != nil && y != nil && !classic(c) {
			return value.NewList(onNumbers(x, y).Items()...), nil
		}
		all, result := newValueSet(len(a)+len(b)), value.NewList()
		for _, item := range a {
			all.add(item).inA = true
		}
		for _, item := range b {
			all.add(item).inB = true
		}
		for _, m := range all.members {
			if keep(m.inA, m.inB) {
				result.Items = append(result.Items, m.value)
			}
		}
		return result, nil
	})
}

// A valueSet finds plain values of any type by equality, in constant time. It keeps them in order.
type valueSet struct {
	members []setMember
	// latest holds the last member with each fingerprint, counted from 1.
	latest map[uint64]int
}

type setMember struct {
	value    any
	inA, inB bool
	// earlier is the member before it with the same fingerprint, counted from 1.
	earlier int
}

func newValueSet(room int) *valueSet {
	return &valueSet{members: make([]setMember, 0, room), latest: make(map[uint64]int, room)}
}

// add returns the member that equals v, until the next call.
func (s *valueSet) add(v any) *setMember {
	key := fingerprint(v)
	latest := s.latest[key]
	for at := latest; at > 0; at = s.members[at-1].earlier {
		if value.Equal(v, s.members[at-1].value) {
			return &s.members[at-1]
		}
	}
	s.members = append(s.members, setMember{value: v, earlier: latest})
	s.latest[key] = len(s.members)
	return &s.members[len(s.members)-1]
}

var fingerprintSeed = maphash.MakeSeed()

// fingerprint is the same for equal values, and seldom for others.
func fingerprint(v any) (sum uint64) {
	if number, ok := jinja.Float(v); ok {
		return math.Float64bits(number + 0) // -0 + 0 is 0
	}
	switch v := v.(type) {
	case string:
		return maphash.String(fingerprintSeed, v)
	case *value.Map:
		for i := range v.Len() { // a sum does not depend on the order
			key, item := v.Entry(i)
			sum += maphash.Comparable(fingerprintSeed, [2]uint64{fingerprint(key), fingerprint(item)})
		}
	default:
		items, _ := value.Items(v)
		for _, item := range items {
			sum = maphash.Comparable(fingerprintSeed, [2]uint64{sum, fingerprint(item)})
		}
	}
	return sum
}
