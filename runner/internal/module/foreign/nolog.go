package foreign

import (
	_ "embed"
	"regexp"

	"hoist/runner/internal/value"
)

// NoLogFile is the name of NoLogSource in a Job's Base, from which warm.py and cold.py import it.
const NoLogFile = "hoist_no_log.py"

// NoLogSource hides the no_log values of a module that ends without a result.
//
//go:embed hoist_no_log.py
var NoLogSource []byte

var declaration = regexp.MustCompile(`<hoist:invocation>(.*)\n`)

// cutInvocation takes out of stderr what NoLogSource wrote there: the arguments, as a result would have shown them.
func cutInvocation(stderr string) (invocation *value.Map, rest string) {
	// A module may make several AnsibleModules, and the last is the one that it works with.
	for _, found := range declaration.FindAllStringSubmatch(stderr, -1) {
		parsed, _ := value.ParseJSON(found[1])
		invocation, _ = parsed.(*value.Map)
	}
	return invocation, declaration.ReplaceAllString(stderr, "")
}
