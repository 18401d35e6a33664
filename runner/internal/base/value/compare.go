package value

import (
	"math"
	"math/big"
	"reflect"
	"slices"
)

// Truthy is Python's bool().
func Truthy(v any) bool {
	switch v := v.(type) {
	case nil:
		return false
	case bool:
		return v
	case int:
		return v != 0
	case *big.Int:
		return v.Sign() != 0
	case float64:
		return v != 0
	case string:
		return v != ""
	case Bytes:
		return v != ""
	case *List:
		return len(v.Items) > 0
	case Tuple:
		return len(v) > 0
	case *Map:
		return v.Len() > 0
	case Unsafe:
		return Truthy(v.Value)
	case interface{ Truthy() bool }:
		return v.Truthy()
	}
	return true
}

// Equal is Python's ==.
func Equal(a, b any) bool {
	if x, ok := Text(a); ok {
		y, ok := Text(b)
		return ok && x == y
	}
	switch a := a.(type) {
	case int:
		if b, ok := b.(int); ok {
			return a == b
		}
	case *List:
		b, ok := b.(*List)
		return ok && slices.EqualFunc(a.Items, b.Items, Equal)
	case Tuple:
		b, ok := b.(Tuple)
		return ok && slices.EqualFunc(a, b, Equal)
	case *Map:
		b, ok := b.(*Map)
		return ok && equalMaps(a, b)
	case DateTime:
		b, ok := b.(DateTime)
		return ok && a.Aware == b.Aware && a.Time.Equal(b.Time)
	}
	if x, y := ExactNumber(a), ExactNumber(b); x != nil || y != nil {
		return x != nil && y != nil && x.Cmp(y) == 0
	}
	return (a == nil || reflect.TypeOf(a).Comparable()) && a == b
}

func equalMaps(a, b *Map) bool {
	if a.Len() != b.Len() {
		return false
	}
	for key, x := range a.All() {
		if y, ok := b.GetKey(key); !ok || !Equal(x, y) {
			return false
		}
	}
	return true
}

// ExactNumber returns any number without rounding it, or nil for NaN and for what is no number.
func ExactNumber(v any) *big.Float {
	switch v := v.(type) {
	case bool:
		return ExactNumber(hashable(v))
	case int:
		return new(big.Float).SetInt64(int64(v))
	case *big.Int:
		return new(big.Float).SetInt(v)
	case float64:
		if !math.IsNaN(v) {
			return big.NewFloat(v)
		}
	}
	return nil
}
