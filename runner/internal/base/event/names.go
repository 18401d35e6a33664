package event

import (
	"fmt"
	"strings"
)

func (s Status) String() string {
	return [...]string{OK: "ok", Failed: "failed", Skipped: "skipped", Unreachable: "unreachable"}[s]
}

// SomeOf names the first few hosts, and counts the rest.
func SomeOf(hosts []string) string {
	const few = 10
	if len(hosts) <= few {
		return strings.Join(hosts, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(hosts[:few], ", "), len(hosts)-few)
}
