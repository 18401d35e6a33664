package value

// Doubt marks a value that a preview is not sure of. It travels in an Unsafe, or on a key of a Map.
type Doubt struct {
	Level DoubtLevel
	// Step numbers the step that is to blame. With 0 that is the task which reads the value, and Reason completes "This task ...".
	Step   int
	Reason string
}

// DoubtLevel is how much is wrong with a value. A greater one is worse.
type DoubtLevel int

const (
	// Known is the level of a value that has no doubt.
	Known DoubtLevel = iota
	// Assumed values are right unless a step that the preview could not follow alters them.
	Assumed
	// Varying values are good for the present, and will be others in the real run: the time is one.
	Varying
	// Missing values are placeholders.
	Missing
)

// AtLeast reports whether the doubt, which may be nil, is as bad as the level.
func (d *Doubt) AtLeast(level DoubtLevel) bool { return d != nil && d.Level >= level }

// At returns a doubt with the same cause, at another level.
func (d *Doubt) At(level DoubtLevel) *Doubt {
	return &Doubt{Level: level, Step: d.Step, Reason: d.Reason}
}

// Worse returns the worse of two doubts, or the first of equals. Either may be nil.
func Worse(first, second *Doubt) *Doubt {
	if second == nil || first.AtLeast(second.Level) {
		return first
	}
	return second
}

// Doubted returns v with a doubt, unless that is nil.
func Doubted(v any, doubt *Doubt) any {
	if doubt == nil {
		return v
	}
	return Unsafe{Value: v, Doubt: doubt}
}

// DoubtKey puts a doubt on reading one key. It stays with the map through loops and set_fact, where the map as a whole is not in doubt.
func (m *Map) DoubtKey(key string, doubt *Doubt) {
	m.doubts = &keyDoubt{key: key, doubt: doubt, next: m.doubts}
}

// DoubtOf returns what DoubtKey has put on a key, or nil.
func (m *Map) DoubtOf(key string) *Doubt {
	if m == nil {
		return nil
	}
	for marked := m.doubts; marked != nil; marked = marked.next {
		if marked.key == key {
			return marked.doubt
		}
	}
	return nil
}

// WorstDoubt returns the worst that DoubtKey has put on any key that the map has, or nil.
func (m *Map) WorstDoubt() (worst *Doubt) {
	if m == nil {
		return nil
	}
	for marked := m.doubts; marked != nil; marked = marked.next {
		if m.Has(marked.key) {
			worst = Worse(worst, marked.doubt)
		}
	}
	return worst
}

// DoubtWithin is the worst of WorstDoubt for all the maps in plain data.
func DoubtWithin(v any) (worst *Doubt) {
	switch v := v.(type) {
	case *List:
		for _, item := range v.Items {
			worst = Worse(worst, DoubtWithin(item))
		}
	case *Map:
		worst = v.WorstDoubt()
		for _, item := range v.All() {
			worst = Worse(worst, DoubtWithin(item))
		}
	}
	return worst
}

// keyDoubt is a list that is never changed, so that clones share it.
type keyDoubt struct {
	key   string
	doubt *Doubt
	next  *keyDoubt
}
