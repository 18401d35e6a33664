package grouping

// Index makes a value for each key, and keeps them in the order in which they were first asked for. The zero value is ready.
type Index[K comparable, V any] struct {
	All   []*V
	byKey map[K]*V
}

// At returns the key's value, which starts as V's zero.
func (x *Index[K, V]) At(key K) *V {
	if found := x.byKey[key]; found != nil {
		return found
	}
	if x.byKey == nil {
		x.byKey = map[K]*V{}
	}
	made := new(V)
	x.byKey[key] = made
	x.All = append(x.All, made)
	return made
}
