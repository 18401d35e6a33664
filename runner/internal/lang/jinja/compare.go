package jinja

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
)

// Equal is Python's == for any values of a template.
func Equal(a, b any) (bool, error) {
	if x, ok := a.(string); ok {
		if y, ok := b.(string); ok {
			return x == y, nil
		}
	}
	a, b = force(a), force(b)
	for _, v := range [...]any{a, b} {
		if u, ok := v.(*Undefined); ok && !u.blank {
			return false, u
		}
	}
	if IsMissing(a) || IsMissing(b) {
		return IsMissing(a) && IsMissing(b), nil
	}
	_, aRange := a.(Range)
	_, bRange := b.(Range)
	aSize, aSized := lengthOf(peek(a))
	bSize, bSized := lengthOf(peek(b))
	if aSized != bSized || aSize != bSize || aRange != bRange {
		return false, nil
	}
	a, b, err := plainPair(a, b)
	return err == nil && value.Equal(a, b), err
}

func plainPair(a, b any) (x, y any, err error) {
	x, err = Plain(a)
	if err == nil {
		y, err = Plain(b)
	}
	return x, y, err
}

// errUnordered is the outcome of comparing with NaN, for which every comparison is false.
var errUnordered = errors.New("not a number")

// Compare orders two values as Python's < does, and fails for types that have no order between them.
func Compare(a, b any) (int, error) {
	order, err := compare("<", a, b)
	if errors.Is(err, errUnordered) {
		return 0, nil
	}
	return order, err
}

func compare(operator string, a, b any) (int, error) {
	a, b = Open(a), Open(b)
	switch x := a.(type) {
	case int:
		if y, ok := b.(int); ok {
			return cmp.Compare(x, y), nil
		}
	case string:
		if y, ok := b.(string); ok {
			return strings.Compare(x, y), nil
		}
	case value.Bytes:
		if y, ok := b.(value.Bytes); ok {
			return cmp.Compare(x, y), nil
		}
	case *value.List:
		if y, ok := b.(*value.List); ok {
			return compareSequences(operator, x.Items, y.Items)
		}
	case value.Tuple:
		if y, ok := b.(value.Tuple); ok {
			return compareSequences(operator, x, y)
		}
	case value.Date:
		if y, ok := b.(value.Date); ok {
			return x.Time.Compare(y.Time), nil
		}
	case value.DateTime:
		if y, ok := b.(value.DateTime); ok && x.Aware == y.Aware {
			return x.Time.Compare(y.Time), nil
		} else if ok {
			return 0, errors.New("can't compare offset-naive and offset-aware datetimes")
		}
	case TimeDelta:
		if y, ok := b.(TimeDelta); ok {
			return cmp.Compare(x.Microseconds, y.Microseconds), nil
		}
	}
	if isNumber(a) && isNumber(b) {
		return compareNumbers(a, b)
	}
	if err := firstUndefined(a, b); err != nil {
		return 0, err
	}
	return 0, fmt.Errorf("'%s' not supported between instances of '%s' and '%s'", operator, value.TypeName(a), value.TypeName(b))
}

func firstUndefined(values ...any) error {
	for _, v := range values {
		if u, ok := v.(*Undefined); ok {
			return u
		}
	}
	return nil
}

func isNumber(v any) bool {
	switch v.(type) {
	case int, float64, bool, *big.Int:
		return true
	}
	return false
}

func compareNumbers(a, b any) (int, error) {
	x, y := value.ExactNumber(a), value.ExactNumber(b)
	if x == nil || y == nil {
		return 0, errUnordered
	}
	return x.Cmp(y), nil
}

func compareSequences(operator string, a, b []any) (int, error) {
	for i := range min(len(a), len(b)) {
		if same, err := Equal(a[i], b[i]); err != nil {
			return 0, err
		} else if !same {
			return compare(operator, a[i], b[i])
		}
	}
	return cmp.Compare(len(a), len(b)), nil
}

// Sort returns the items in Python's stable order. The function, if any, gives each item's key.
func Sort(items []any, key func(any) any, reverse bool) ([]any, error) {
	type keyed struct{ key, item any }
	pairs := make([]keyed, len(items))
	for i, element := range items {
		pairs[i] = (keyed{element, element})
		if key != nil {
			pairs[i].key = key(element)
		}
	}
	var failure error
	slices.SortStableFunc(pairs, func(a, b keyed) int {
		if failure != nil {
			return 0
		} else if reverse {
			a, b = b, a
		}
		var order int
		order, failure = Compare(a.key, b.key)
		return order
	})
	sorted := make([]any, len(items))
	for i, pair := range pairs {
		sorted[i] = pair.item
	}
	return sorted, failure
}

// Contains is Python's `needle in container`.
func Contains(container, needle any) (bool, error) {
	container, err := need(force(container))
	if err != nil {
		return false, err
	}
	needle, err = Plain(needle)
	if err != nil {
		return false, err
	}
	text, isText := needle.(string)
	switch content := peek(container).(type) {
	case string:
		if !isText {
			return false, fmt.Errorf("'in <string>' requires string as left operand, not %s", value.TypeName(needle))
		}
		return strings.Contains(content, text), nil
	case value.Bytes:
		if part, ok := needle.(value.Bytes); ok {
			return strings.Contains(string(content), string(part)), nil
		}
	case *value.Map:
		_, found := content.GetKey(needle)
		return found, CheckHashable(needle)
	case value.View:
		_, found := content.Lookup(text)
		return found && isText, CheckHashable(needle)
	case Range:
		if n, ok := smallInt(needle); ok {
			return content.has(n), nil
		}
	case *value.List, value.Tuple:
	default:
		return false, fmt.Errorf("argument of type '%s' is not a container or iterable", value.TypeName(container))
	}
	items, err := Iterate(container)
	if err != nil {
		return false, err
	}
	at, err := indexOf(items, needle)
	return at >= 0, err
}

func indexOf(items []any, needle any) (int, error) {
	text, seeksText := needle.(string)
	for i, element := range items {
		if other, isText := element.(string); isText && seeksText && other != text {
			continue
		}
		if same, err := Equal(element, needle); same || err != nil {
			return i, err
		}
	}
	return -1, nil
}

// CheckHashable refuses plain data that Python does not accept as a key.
func CheckHashable(key any) error {
	switch key := key.(type) {
	case *value.List, *value.Map:
		return fmt.Errorf("unhashable type: '%s'", value.TypeName(key))
	case value.Tuple:
		for _, part := range key {
			if err := CheckHashable(part); err != nil {
				return err
			}
		}
	}
	return nil
}
