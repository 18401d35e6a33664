package jinja

import (
	"errors"
	"fmt"
	"math/big"
	"strings"

	"hoist/runner/internal/base/value"
)

// Slice is Python's v[start:stop:step].
func Slice(v any, bounds value.Tuple) (any, error) {
	if u, ok := v.(*Undefined); ok {
		return absent(u, nil), nil
	}
	content := peek(v)
	size, sized := lengthOf(content)
	if !sized || IsMapping(v) {
		return nil, fmt.Errorf("'%s' object cannot be sliced", value.TypeName(v))
	}
	picked, err := sliceIndexes(size, bounds)
	if err != nil {
		return nil, err
	}
	switch content := content.(type) {
	case string:
		if picked.Step == 1 {
			return content[byteOffset(content, picked.Start):byteOffset(content, max(picked.Start, picked.Stop))], nil
		}
		return strings.Join(pick(strings.Split(content, ""), picked), ""), nil
	case value.Bytes:
		return value.Bytes(pick([]byte(content), picked)), nil
	case value.Tuple:
		return value.Tuple(pick(content, picked)), nil
	case Range:
		return Range{content.at(picked.Start), content.at(picked.Stop), content.Step * picked.Step}, nil
	}
	items := pick(content.(*value.List).Items, picked)
	if s, ok := v.(*shared); ok {
		for i, raw := range items {
			items[i] = s.element(picked.at(i), raw)
		}
	}
	return value.NewList(items...), nil
}

func pick[T any](items []T, indexes Range) []T {
	picked := make([]T, indexes.Len())
	for i := range picked {
		picked[i] = items[indexes.at(i)]
	}
	return picked
}

// sliceIndexes returns the indexes that a slice takes from a sequence of the given size.
func sliceIndexes(size int, bounds value.Tuple) (Range, error) {
	step, err := sliceBound(bounds[2], 1)
	if err != nil {
		return Range{}, err
	} else if step == 0 {
		return Range{}, errors.New("slice step cannot be zero")
	}
	low, high := 0, size
	ends := [2]int{low, high}
	if step < 0 {
		low, high = -1, size-1
		ends = [2]int{high, low}
	}
	for i := range ends {
		if bounds[i] == nil {
			continue
		}
		n, err := sliceBound(bounds[i], 0)
		if err != nil {
			return Range{}, err
		} else if n < 0 {
			n += size
		}
		ends[i] = min(max(n, low), high)
	}
	return Range{ends[0], ends[1], step}, nil
}

func sliceBound(v any, otherwise int) (int, error) {
	if n, ok := smallInt(v); ok {
		return n, nil
	}
	switch v := v.(type) {
	case nil:
		return otherwise, nil
	case *big.Int:
		return v.Sign() << 62, nil
	case *Undefined:
		return 0, v
	}
	return 0, errors.New("slice indices must be integers or None")
}
