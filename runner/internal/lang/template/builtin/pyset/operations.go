package pyset

func (s *Set) absorb(other *Set) *Set {
	if other.size > 0 && s.crowded(other.size) {
		s.resize((s.size + other.size) * 2)
	}
	if s.touched == 0 && len(s.slots) == len(other.slots) {
		copy(s.slots, other.slots)
		s.size, s.touched = other.size, other.touched
		return s
	}
	for _, entry := range other.entries() {
		s.add(entry)
	}
	return s
}

func (s *Set) where(keep func(slot) bool) *Set {
	result := newSet()
	for _, entry := range s.entries() {
		if keep(entry) {
			result.add(entry)
		}
	}
	return result
}

// Union is s | other.
func (s *Set) Union(other *Set) *Set { return newSet().absorb(s).absorb(other) }

// Intersection is s & other.
func (s *Set) Intersection(other *Set) *Set {
	if other.size > s.size {
		return s.where(other.has)
	}
	return other.where(s.has)
}

// Difference is s - other.
func (s *Set) Difference(other *Set) *Set {
	if s.size/4 <= other.size {
		return s.where(func(entry slot) bool { return !other.has(entry) })
	}
	result := newSet().absorb(s)
	for _, entry := range other.entries() {
		result.remove(entry)
	}
	if result.touched-result.size > (len(result.slots)-1)/4 {
		result.regrow()
	}
	return result
}

// SymmetricDifference is s ^ other.
func (s *Set) SymmetricDifference(other *Set) *Set {
	result := newSet().absorb(other)
	for _, entry := range s.entries() {
		if !result.remove(entry) {
			result.add(entry)
		}
	}
	return result
}
