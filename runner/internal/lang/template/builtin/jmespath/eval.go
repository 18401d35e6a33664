package jmespath

import (
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
)

func identity(current any) (any, error) { return current, nil }

func constant(v any) expr { return func(any) (any, error) { return v, nil } }

func pipe(steps ...expr) expr {
	return func(current any) (_ any, err error) {
		for _, step := range steps {
			current, err = step(current)
			if err != nil {
				return nil, err
			}
		}
		return current, nil
	}
}

func field(name string) expr {
	return func(current any) (any, error) {
		m, _ := current.(*value.Map)
		return m.At(name), nil
	}
}

func index(i int) expr {
	return func(current any) (any, error) {
		items, _ := value.Items(current)
		if i >= len(items) || i < -len(items) {
			return nil, nil
		}
		return items[(i+len(items))%len(items)], nil
	}
}

// eachItem makes a list of what each element of a list gives. Anything but a list gives null.
func eachItem(give func(item any) ([]any, error)) expr {
	return func(current any) (any, error) {
		items, ok := value.Items(current)
		if !ok {
			return nil, nil
		}
		result := value.NewList()
		for _, item := range items {
			given, err := give(item)
			if err != nil {
				return nil, err
			}
			result.Items = append(result.Items, given...)
		}
		return result, nil
	}
}

func project(step expr) expr {
	return eachItem(func(item any) ([]any, error) {
		v, err := step(item)
		if v == nil {
			return nil, err
		}
		return []any{v}, err
	})
}

func keepIf(condition expr) expr {
	return eachItem(func(item any) ([]any, error) {
		if v, err := condition(item); !truthy(v) {
			return nil, err
		}
		return []any{item}, nil
	})
}

func flatten(current any) (any, error) {
	return eachItem(func(item any) ([]any, error) { return value.Listify(item), nil })(current)
}

func mapValues(current any) (any, error) {
	m, ok := current.(*value.Map)
	if !ok {
		return nil, nil
	}
	return value.NewList(m.Values()...), nil
}

func slice(bounds value.Tuple) expr {
	return func(current any) (any, error) {
		items, ok := value.Items(current)
		if !ok {
			return nil, nil
		}
		return jinja.Slice(value.NewList(items...), bounds)
	}
}

func evalAll(exprs []expr, current any) (results []any, err error) {
	results = make([]any, len(exprs))
	for i, e := range exprs {
		results[i], err = e(current)
		if err != nil {
			return nil, err
		}
	}
	return results, nil
}

func selectAll(exprs []expr, build func([]any) any) expr {
	return func(current any) (any, error) {
		if current == nil {
			return nil, nil
		}
		results, err := evalAll(exprs, current)
		return build(results), err
	}
}

// truthy differs from Python in that zero is true.
func truthy(v any) bool { return typeOf(v) == "number" || value.Truthy(v) }

func shortCircuit(left, right expr, stopAt bool) expr {
	return func(current any) (any, error) {
		if v, err := left(current); err != nil || truthy(v) == stopAt {
			return v, err
		}
		return right(current)
	}
}

func comparison(operator string, left, right expr) expr {
	return func(current any) (any, error) {
		pair, err := evalAll([]expr{left, right}, current)
		if err != nil {
			return nil, err
		}
		a, b := pair[0], pair[1]
		if operator == "==" || operator == "!=" {
			return (typeOf(a) == typeOf(b) && value.Equal(a, b)) == (operator == "=="), nil
		}
		if !fits(a, "number|string") || !fits(b, "number|string") {
			return nil, nil
		}
		order, err := jinja.Compare(a, b)
		return order < 0 && operator[0] == '<' || order > 0 && operator[0] == '>' || order == 0 && len(operator) == 2, err
	}
}
