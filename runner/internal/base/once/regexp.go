package once

import (
	"regexp"
	"sync"
)

// Regexp compiles a pattern when it is first used, so that a process does not pay at its start for those that it never needs.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
