package control

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/protocol/modspec"
)

// checkOptions lists what is wrong with args. owner is the option that holds them, and path leads to it.
func checkOptions(spec, owner, args *value.Map, path []string) []string {
	where := ""
	if path != nil {
		where = " found in " + strings.Join(path, " -> ")
	}
	var faults, missing, known []string
	given := value.NewMap()
	for name, v := range spec.Fields() {
		option, _ := v.(*value.Map)
		names := append([]string{name}, value.Strs(option.At("aliases"))...)
		known = append(known, names...)
		for _, alias := range names {
			if v, ok := args.Get(alias); ok {
				given.Set(name, v)
			}
		}
		if !given.Has(name) && option.At("default") != nil {
			given.Set(name, option.At("default"))
		}
		required, _ := value.ParseBool(option.At("required"))
		if v, ok := given.Get(name); !ok && required {
			missing = append(missing, name)
		} else if v != nil || ok && (required || option.At("default") != nil) {
			faults = append(faults, checkValue(name, option, v, path, where)...)
		} else if choices := option.At("choices"); ok && choices != nil && !isChoice(nil, choices) {
			faults = append(faults, notAChoice(name, choices, nil, where))
		}
	}
	if missing != nil {
		slices.Sort(missing)
		faults = append([]string{"missing required arguments: " + strings.Join(missing, ", ") + where}, faults...)
	}
	if err := modspec.CheckRules(rulesOf(owner), given); err != nil {
		faults = append(faults, err.Error()+where)
	}
	if unknown := slices.DeleteFunc(args.Keys(), func(name string) bool { return slices.Contains(known, name) }); len(unknown) > 0 {
		slices.Sort(known)
		for i, name := range unknown {
			unknown[i] = strings.Join(append(slices.Clone(path), name), ".")
		}
		faults = append(faults, fmt.Sprintf("%s. Supported parameters include: %s.", strings.Join(unknown, ", "), strings.Join(known, ", ")))
	}
	return faults
}

func checkValue(name string, option *value.Map, v any, path []string, where string) []string {
	wanted := "str"
	if option.Has("type") {
		wanted = value.Str(option.At("type"))
	}
	converted, ok := convert(wanted, v)
	if !ok {
		return []string{fmt.Sprintf("argument '%s' is of type %s%s and we were unable to convert to %s: %s",
			name, value.TypeName(v), where, wanted, value.Repr(v))}
	}
	items := []any{converted}
	if wanted == "list" {
		items = value.Listify(converted)
	}
	var faults []string
	for _, item := range items {
		if elements := option.At("elements"); elements != nil && wanted == "list" {
			original := item
			item, ok = convert(value.Str(elements), item)
			if !ok {
				faults = append(faults, fmt.Sprintf("Elements value for option '%s'%s is of type %s and we were unable to convert to %s: %s",
					name, where, value.TypeName(original), value.Str(elements), value.Repr(original)))
				continue
			}
		}
		if choices := option.At("choices"); choices != nil && !isChoice(item, choices) {
			faults = append(faults, notAChoice(name, choices, item, where))
		}
		inner, isMap := item.(*value.Map)
		if options, ok := option.At("options").(*value.Map); ok && isMap {
			faults = append(faults, checkOptions(options, option, inner, append(slices.Clone(path), name))...)
		}
	}
	return faults
}

func notAChoice(name string, choices, v any, where string) string {
	return fmt.Sprintf("value of %s must be one of: %s, got: %s%s", name, strings.Join(value.Strs(choices), ", "), value.Str(v), where)
}

func isChoice(v, choices any) bool {
	return slices.ContainsFunc(value.Listify(choices), func(choice any) bool {
		flag, isFlag := value.ParseBool(choice)
		return value.Equal(choice, v) || isFlag && v == value.Str(flag)
	})
}

func convert(wanted string, v any) (any, bool) {
	switch wanted {
	case "str", "path":
		if v == nil {
			return "", true
		}
		return value.Str(v), true
	case "int":
		return modspec.ToInt(v)
	case "float":
		return modspec.ToFloat(v)
	case "bool":
		return value.ParseBool(v)
	case "dict":
		return modspec.ToMap(v)
	case "list":
		items, ok := modspec.ToList(v)
		return value.NewList(items...), ok
	case "json", "jsonarg":
		return v, slices.Contains([]string{"str", "list", "dict"}, value.TypeName(v))
	case "bytes", "bits":
		ok, _ := regexp.MatchString(`^\d*\.?\d+\s*[A-Za-z]*$`, value.Str(v))
		return v, ok
	}
	return v, wanted == "raw"
}

// rulesOf reads the ties between an option's sub-options.
func rulesOf(option *value.Map) modspec.Rules {
	groups := func(key string) [][]string {
		var all [][]string
		for _, group := range value.Listify(option.At(key)) {
			all = append(all, value.Strs(group))
		}
		return all
	}
	rules := modspec.Rules{Exclusive: groups("mutually_exclusive"), Together: groups("required_together"), OneOf: groups("required_one_of")}
	for _, rule := range value.Listify(option.At("required_if")) {
		if parts := value.Listify(rule); len(parts) >= 3 {
			rules.If = append(rules.If, modspec.RequiredIf{
				Param: value.Str(parts[0]), Value: parts[1], Needs: value.Strs(parts[2]), Any: len(parts) > 3 && value.Truthy(parts[3]),
			})
		}
	}
	by, _ := option.At("required_by").(*value.Map)
	for name, needs := range by.Fields() {
		rules.If = append(rules.If, modspec.RequiredIf{Param: name, Needs: value.Strs(needs)})
	}
	return rules
}
