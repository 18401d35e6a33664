package jmespath

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
)

// A function's parameters are types joined by '|', with "numbers" and "strings" for lists of those.
// A final "..." repeats the one before.
type function struct {
	parameters string
	run        func(args []any) (any, error)
}

var functions = map[string]function{
	"abs":         {"number", absolute},
	"avg":         {"numbers", average},
	"ceil":        {"number", rounding(math.Ceil)},
	"contains":    {"array|string any", func(a []any) (any, error) { return jinja.Contains(a[0], a[1]) }},
	"ends_with":   {"string string", func(a []any) (any, error) { return strings.HasSuffix(a[0].(string), a[1].(string)), nil }},
	"floor":       {"number", rounding(math.Floor)},
	"join":        {"string strings", join},
	"keys":        {"object", func(a []any) (any, error) { return value.NewList(a[0].(*value.Map).RawKeys()...), nil }},
	"length":      {"string|array|object", func(a []any) (any, error) { return jinja.Len(a[0]) }},
	"map":         {"expref array", mapEach},
	"max":         {"numbers|strings", extreme(true)},
	"max_by":      {"array expref", extreme(true)},
	"merge":       {"object ...", merge},
	"min":         {"numbers|strings", extreme(false)},
	"min_by":      {"array expref", extreme(false)},
	"not_null":    {"any ...", notNull},
	"reverse":     {"array|string", reverse},
	"sort":        {"numbers|strings", sortList},
	"sort_by":     {"array expref", sortList},
	"starts_with": {"string string", func(a []any) (any, error) { return strings.HasPrefix(a[0].(string), a[1].(string)), nil }},
	"sum":         {"numbers", sum},
	"to_array":    {"any", toArray},
	"to_number":   {"any", toNumber},
	"to_string":   {"any", toString},
	"type":        {"any", func(a []any) (any, error) { return typeOf(a[0]), nil }},
	"values":      {"object", func(a []any) (any, error) { return mapValues(a[0]) }},
}

func typeOf(v any) string {
	switch v.(type) {
	case nil:
		return "null"
	case bool:
		return "boolean"
	case int, float64, *big.Int:
		return "number"
	case string:
		return "string"
	case *value.List, value.Tuple:
		return "array"
	case *value.Map:
		return "object"
	case expr:
		return "expref"
	}
	return value.TypeName(v)
}

func fits(v any, types string) bool {
	return slices.ContainsFunc(strings.Split(types, "|"), func(name string) bool {
		if element, isList := strings.CutSuffix(name, "s"); isList {
			items, ok := value.Items(v)
			return ok && !slices.ContainsFunc(items, func(item any) bool { return typeOf(item) != element })
		}
		return name == "any" || name == typeOf(v)
	})
}

func call(name string, arguments []expr) expr {
	f, known := functions[name]
	fixed, repeats := strings.CutSuffix(f.parameters, "...")
	types := strings.Fields(fixed)
	return func(current any) (any, error) {
		if !known {
			return nil, diag.Errorf(diag.Pos{}, "unknown function: %s()", name).WithHint(diag.Suggest(name, slices.Collect(maps.Keys(functions))))
		}
		if len(arguments) < len(types) || len(arguments) > len(types) && !repeats {
			return nil, fmt.Errorf("%s() takes %d arguments, not %d", name, len(types), len(arguments))
		}
		args, err := evalAll(arguments, current)
		if err != nil {
			return nil, err
		}
		for i, arg := range args {
			if wanted := types[min(i, len(types)-1)]; !fits(arg, wanted) {
				return nil, fmt.Errorf("argument %d of %s() must be %s, not %s", i+1, name, strings.ReplaceAll(wanted, "|", " or "), typeOf(arg))
			}
		}
		return f.run(args)
	}
}

func absolute(args []any) (any, error) {
	if f, ok := args[0].(float64); ok {
		return math.Abs(f), nil
	}
	n, _ := jinja.BigInt(args[0])
	return value.Integer(new(big.Int).Abs(n)), nil
}

func rounding(round func(float64) float64) func([]any) (any, error) {
	return func(args []any) (any, error) {
		if f, ok := args[0].(float64); ok {
			return jinja.ToInt(round(f), 10)
		}
		return args[0], nil
	}
}

func sum(args []any) (any, error) {
	total, exact := new(big.Rat), true
	for _, item := range value.Listify(args[0]) {
		term := new(big.Rat)
		if f, ok := item.(float64); ok {
			term.SetFloat64(f)
			exact = false
		} else if n, ok := jinja.BigInt(item); ok {
			term.SetInt(n)
		}
		total.Add(total, term)
	}
	if exact {
		return value.Integer(total.Num()), nil
	}
	f, _ := total.Float64()
	return f, nil
}

func average(args []any) (any, error) {
	count := len(value.Listify(args[0]))
	if count == 0 {
		return nil, nil
	}
	total, err := sum(args)
	f, _ := jinja.Float(total)
	return f / float64(count), err
}

func join(args []any) (any, error) {
	return strings.Join(value.Strs(args[1]), args[0].(string)), nil
}

func mapEach(args []any) (any, error) {
	return eachItem(func(item any) ([]any, error) { return evalAll([]expr{args[0].(expr)}, item) })(args[1])
}

// sorted orders the first argument, by the second if there is one.
func sorted(args []any, descending bool) ([]any, error) {
	if len(args) == 1 {
		return jinja.Sort(value.Listify(args[0]), nil, descending)
	}
	var failure error
	items, err := jinja.Sort(value.Listify(args[0]), func(item any) any {
		key, err := args[1].(expr)(item)
		if err == nil && !fits(key, "number|string") {
			err = fmt.Errorf("a key to sort by must be a number or a string, not %s", typeOf(key))
		}
		failure = cmp.Or(failure, err)
		return key
	}, descending)
	if failure != nil {
		return nil, failure
	}
	return items, err
}

func sortList(args []any) (any, error) {
	items, err := sorted(args, false)
	return value.NewList(items...), err
}

func extreme(greatest bool) func([]any) (any, error) {
	return func(args []any) (any, error) {
		items, err := sorted(args, greatest)
		if len(items) == 0 {
			return nil, err
		}
		return items[0], err
	}
}

func merge(args []any) (any, error) {
	merged := value.NewMap()
	for _, arg := range args {
		merged.Update(arg.(*value.Map))
	}
	return merged, nil
}

func notNull(args []any) (any, error) {
	return args[max(0, slices.IndexFunc(args, func(arg any) bool { return arg != nil }))], nil
}

func reverse(args []any) (any, error) {
	if text, ok := args[0].(string); ok {
		runes := []rune(text)
		slices.Reverse(runes)
		return string(runes), nil
	}
	items := slices.Clone(value.Listify(args[0]))
	slices.Reverse(items)
	return value.NewList(items...), nil
}

func toArray(args []any) (any, error) {
	if typeOf(args[0]) == "array" {
		return args[0], nil
	}
	return value.NewList(args[0]), nil
}

func toNumber(args []any) (any, error) {
	switch typeOf(args[0]) {
	case "number":
		return args[0], nil
	case "string":
		if n, err := jinja.ToInt(args[0], 10); err == nil {
			return n, nil
		}
		if f, err := jinja.ToFloat(args[0]); err == nil {
			return f, nil
		}
	}
	return nil, nil
}

func toString(args []any) (any, error) {
	if text, ok := args[0].(string); ok {
		return text, nil
	}
	return value.JSON(args[0], value.JSONOptions{ASCII: true, ItemSep: ",", KeySep: ":"}), nil
}
