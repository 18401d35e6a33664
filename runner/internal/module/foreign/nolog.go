package foreign

import (
	_ "embed"
	"slices"
	"strings"

	"hoist/runner/internal/base/once"
	"hoist/runner/internal/base/value"
)

// NoLogFile is the name of NoLogSource in a Job's Base, from which warm.py and cold.py import it.
const NoLogFile = "hoist_no_log.py"

// NoLogSource writes a module's no_log values to its stderr.
//
//go:embed hoist_no_log.py
var NoLogSource []byte

// A line may lack its end, if the module was killed as it wrote.
var declaration = once.Regexp(`<hoist:no_log>(.*)\n?`)

// cutNoLogValues takes out of stderr what NoLogSource wrote there.
func cutNoLogValues(stderr string) (values []string, rest string) {
	for _, found := range declaration().FindAllStringSubmatch(stderr, -1) {
		declared, _ := value.ParseJSON(found[1])
		values = appendLeaves(values, declared)
	}
	slices.Sort(values)
	return slices.Compact(values), declaration().ReplaceAllString(stderr, "")
}

// appendLeaves appends the texts and numbers in v.
func appendLeaves(leaves []string, v any) []string {
	switch v := v.(type) {
	case nil, bool:
	case *value.List:
		for _, item := range v.Items {
			leaves = appendLeaves(leaves, item)
		}
	case *value.Map:
		for _, item := range v.Fields() {
			leaves = appendLeaves(leaves, item)
		}
	default:
		leaves = append(leaves, value.Str(v))
	}
	return leaves
}

// quotedIn returns the values that a result holds, as they are or as Python prints them.
func quotedIn(result *value.Map, values []string) []string {
	asPart := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	text := asJSON(result)
	return slices.DeleteFunc(values, func(v string) bool {
		return !strings.Contains(text, asPart(asJSON(v))) && !strings.Contains(text, asPart(asJSON(asPart(value.Repr(v)))))
	})
}
