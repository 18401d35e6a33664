package galaxy

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/base/once"
)

var (
	semanticVersion = once.Regexp(`^\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?(\+[0-9A-Za-z.-]+)?$`)
	clauseSyntax    = once.Regexp(`^(==|!=|>=|<=|>|<|=|)\s*(\*|\d[\w.+-]*)$`)
)

func splitVersion(version string) (release, pre string) {
	version, _, _ = strings.Cut(strings.TrimPrefix(version, "v"), "+")
	release, pre, _ = strings.Cut(version, "-")
	return release, pre
}

func isPrerelease(version string) bool {
	_, pre := splitVersion(version)
	return pre != ""
}

// compareVersions orders semantic versions, and as well as it can the looser ones of roles, such as v1.2.
func compareVersions(a, b string) int {
	releaseA, preA := splitVersion(a)
	releaseB, preB := splitVersion(b)
	partsA, partsB := strings.Split(releaseA, "."), strings.Split(releaseB, ".")
	zeros := []string{"0", "0", "0"}
	partsA, partsB = append(partsA, zeros[min(3, len(partsA)):]...), append(partsB, zeros[min(3, len(partsB)):]...)
	if order := slices.CompareFunc(partsA, partsB, compareIdentifiers); order != 0 {
		return order
	}
	if preA == "" || preB == "" {
		// A release comes after its pre-releases.
		return cmp.Compare(preB, preA)
	}
	return slices.CompareFunc(strings.Split(preA, "."), strings.Split(preB, "."), compareIdentifiers)
}

// compareIdentifiers puts numbers before words.
func compareIdentifiers(a, b string) int {
	numberA, errA := strconv.Atoi(a)
	numberB, errB := strconv.Atoi(b)
	switch {
	case errA == nil && errB == nil:
		return cmp.Compare(numberA, numberB)
	case errA == nil:
		return -1
	case errB == nil:
		return 1
	}
	return strings.Compare(a, b)
}

// constraint is a range of versions such as ">=1.2.0,<2.0.0".
type constraint []clause

type clause struct{ operator, version string }

func parseConstraint(text string) (constraint, error) {
	var c constraint
	for part := range strings.SplitSeq(cmp.Or(text, "*"), ",") {
		match := clauseSyntax().FindStringSubmatch(strings.TrimSpace(part))
		if match == nil {
			return nil, fmt.Errorf("'%s' is not a version range such as 1.2.0 or >=1.2.0,<2.0.0", text)
		}
		if match[2] != "*" {
			c = append(c, clause{match[1], match[2]})
		}
	}
	return c, nil
}

// allows admits the unknown version "*" of a collection that was never built.
func (c constraint) allows(version string) bool {
	return version == "*" || !slices.ContainsFunc(c, func(cl clause) bool { return !cl.allows(version) })
}

func (cl clause) allows(version string) bool {
	switch order := compareVersions(version, cl.version); {
	case cl.operator == "!=":
		return order != 0
	case order < 0:
		return strings.HasPrefix(cl.operator, "<")
	case order > 0:
		return strings.HasPrefix(cl.operator, ">")
	}
	return cl.operator != "<" && cl.operator != ">"
}
