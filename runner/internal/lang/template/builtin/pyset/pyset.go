// Package pyset lists sets of numbers in the order that CPython does, because that order reaches rendered files.
package pyset

import (
	"math"
	"math/big"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
)

// Hash is Python's hash of a finite number, of None, or of a tuple of those. Other hashes change from run to run.
func Hash(v any) (hash uint64, stable bool) {
	const prime = 1<<61 - 1
	if n, isInt := v.(int); isInt && n >= 0 {
		return uint64(n) % prime, true
	}
	exact := new(big.Rat)
	switch v := v.(type) {
	case nil:
		return 0xfca86420, true
	case value.Tuple:
		return tupleHash(v)
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return 0, false
		}
		exact.SetFloat64(v)
	default:
		n, ok := jinja.BigInt(v)
		if !ok {
			return 0, false
		}
		exact.SetInt(n)
	}
	modulus := big.NewInt(prime)
	size := new(big.Int).ModInverse(exact.Denom(), modulus)
	size.Mod(size.Mul(size, new(big.Int).Abs(exact.Num())), modulus)
	signed := size.Int64() * int64(exact.Sign())
	if signed == -1 { // which stands for an error in C
		signed = -2
	}
	return uint64(signed), true
}

// tupleHash is a variant of xxHash.
func tupleHash(items value.Tuple) (uint64, bool) {
	const prime1, prime2, prime5 = 11400714785074694791, 14029467366897019727, 2870177450012600261
	sum := uint64(prime5)
	for _, item := range items {
		hash, stable := Hash(item)
		if !stable {
			return 0, false
		}
		sum += hash * prime2
		sum = (sum<<31 | sum>>33) * prime1
	}
	return sum + (uint64(len(items)) ^ prime5 ^ 3527539), true
}

type state byte

const (
	empty state = iota
	full
	vacated
)

type slot struct {
	state state
	hash  uint64
	item  any
}

// Set is an open-addressed table that probes and grows as Python's does.
type Set struct {
	slots []slot
	// touched counts the slots that are full or vacated.
	size, touched int
}

const smallestTable, linearProbes = 8, 9

func newSet() *Set { return &Set{slots: make([]slot, smallestTable)} }

// Of returns the set of some plain values, or nil if one of them has no stable hash.
func Of(items []any) *Set {
	s := newSet()
	for _, item := range items {
		hash, stable := Hash(item)
		if !stable {
			return nil
		}
		s.add(slot{full, hash, item})
	}
	return s
}

// find returns the slot that holds an entry's item, or else the one that would take it.
func (s *Set) find(entry slot) *slot {
	var reusable *slot
	mask := uint64(len(s.slots) - 1)
	for at, perturb := entry.hash&mask, entry.hash; ; at = (at*5 + 1 + perturb) & mask {
		last := at
		if at+linearProbes <= mask {
			last += linearProbes
		}
		for i := at; i <= last; i++ {
			switch here := &s.slots[i]; {
			case here.state == vacated:
				reusable = here
			case here.state == empty && reusable != nil:
				return reusable
			case here.state == empty, here.hash == entry.hash && value.Equal(here.item, entry.item):
				return here
			}
		}
		perturb >>= 5
	}
}

func (s *Set) has(entry slot) bool { return s.find(entry).state == full }

func (s *Set) add(entry slot) {
	place := s.find(entry)
	before := place.state
	if before == full {
		return
	}
	*place = entry
	s.size++
	if before == empty {
		s.touched++
		if s.crowded(0) {
			s.regrow()
		}
	}
}

func (s *Set) remove(entry slot) bool {
	place := s.find(entry)
	if place.state != full {
		return false
	}
	*place = slot{state: vacated}
	s.size--
	return true
}

func (s *Set) crowded(more int) bool { return (s.touched+more)*5 >= (len(s.slots)-1)*3 }

func (s *Set) regrow() {
	if s.size > 50_000 {
		s.resize(s.size * 2)
	} else {
		s.resize(s.size * 4)
	}
}

func (s *Set) resize(above int) {
	entries, count := s.slots, smallestTable
	for count <= above {
		count *= 2
	}
	s.slots, s.touched = make([]slot, count), s.size
	for _, entry := range entries {
		if entry.state == full {
			*s.find(entry) = entry
		}
	}
}

func (s *Set) entries() []slot {
	entries := make([]slot, 0, s.size)
	for _, entry := range s.slots {
		if entry.state == full {
			entries = append(entries, entry)
		}
	}
	return entries
}

// Items lists the set.
func (s *Set) Items() []any {
	items := make([]any, 0, s.size)
	for _, entry := range s.slots {
		if entry.state == full {
			items = append(items, entry.item)
		}
	}
	return items
}
