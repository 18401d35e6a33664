package filters

import (
	"errors"
	"fmt"
	"slices"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
)

func init() {
	Register("zip", "*lists, strict=False", zip, jinja.Lazy)
	Register("zip_longest", "*lists, fillvalue=None", zipLongest, jinja.Lazy)
	Register("product", "*lists, repeat=1", product, jinja.Lazy)
	Register("permutations", "iterable, r=None", func(c *call) (any, error) { return selections(c, true) }, jinja.Lazy)
	Register("combinations", "iterable, r", func(c *call) (any, error) { return selections(c, false) }, jinja.Lazy)
}

var errTooMany = &jinja.LimitError{Msg: fmt.Sprintf("the result would have more than %d items", jinja.MaxItems)}

func columnsOf(c *call) (columns [][]any, shortest, longest int, err error) {
	shortest = jinja.MaxItems
	for _, list := range c.Rest {
		column, err := jinja.Iterate(list)
		if err != nil {
			return nil, 0, 0, err
		}
		columns, shortest, longest = append(columns, column), min(shortest, len(column)), max(longest, len(column))
	}
	return columns, min(shortest, longest), longest, nil
}

func rowsOf(columns [][]any, count int, fill any) *value.List {
	rows := value.NewList()
	for i := range count {
		row := make(value.Tuple, len(columns))
		for j, column := range columns {
			row[j] = fill
			if i < len(column) {
				row[j] = column[i]
			}
		}
		rows.Items = append(rows.Items, row)
	}
	return rows
}

func zip(c *call) (any, error) {
	columns, shortest, longest, err := columnsOf(c)
	if c.Bool("strict") && shortest != longest {
		return nil, fmt.Errorf("with strict, the lists must be of one length, not %d and %d", shortest, longest)
	}
	return rowsOf(columns, shortest, nil), err
}

func zipLongest(c *call) (any, error) {
	columns, _, longest, err := columnsOf(c)
	return rowsOf(columns, longest, c.Arg("fillvalue")), err
}

func product(c *call) (any, error) {
	columns, _, _, err := columnsOf(c)
	repeat := c.Int("repeat")
	if err != nil {
		return nil, err
	} else if repeat < 0 || repeat > jinja.MaxItems {
		return nil, errors.New("repeat is out of range")
	}
	columns = slices.Repeat(columns, repeat)
	count := 1
	for _, column := range columns {
		count = min(count*len(column), jinja.MaxItems+1)
	}
	if count*len(columns) > jinja.MaxItems {
		return nil, errTooMany
	}
	rows := make([]any, count)
	for i := range rows {
		row, digits := make(value.Tuple, len(columns)), i
		for j, column := range slices.Backward(columns) {
			row[j], digits = column[digits%len(column)], digits/len(column)
		}
		rows[i] = row
	}
	return value.NewList(rows...), nil
}

// selections lists the ways to pick r different elements: in any order, or only in that of the input.
func selections(c *call, anyOrder bool) (any, error) {
	items := c.Items("iterable")
	size := len(items)
	if c.Arg("r") != nil || !anyOrder {
		size = c.Int("r")
	}
	if size < 0 {
		return nil, errors.New("r must be non-negative")
	} else if size > len(items) {
		return value.NewList(), nil
	}
	count := 1.0
	for i := range size {
		count *= float64(len(items) - i)
		if !anyOrder {
			count /= float64(i + 1)
		}
	}
	if count*float64(size) > jinja.MaxItems {
		return nil, errTooMany
	}
	rows, taken := value.NewList(), make([]bool, len(items))
	var extend func(row value.Tuple, from int)
	extend = func(row value.Tuple, from int) {
		if len(row) == size {
			rows.Items = append(rows.Items, slices.Clone(row))
			return
		}
		end := len(items) - (size - len(row) - 1)
		if anyOrder {
			from, end = 0, len(items)
		}
		for i := from; i < end; i++ {
			if !taken[i] {
				taken[i] = true
				extend(append(row, items[i]), i+1)
				taken[i] = false
			}
		}
	}
	extend(make(value.Tuple, 0, size), 0)
	return rows, nil
}
