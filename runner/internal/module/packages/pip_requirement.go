package packages

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/base/once"
)

// requirement is a package's name and the clauses on its version. A path or URL has no name.
type requirement struct {
	name    string
	clauses []string
}

var (
	requirementPattern   = once.Regexp(`^\s*([\w.-]+)\s*(?:\[[^]]*\])?\s*\(?([<>=!~][^;)]*)?\)?\s*(?:;.*)?$`)
	pythonVersionPattern = once.Regexp(`^v?(?:(\d+)!)?(\d+(?:\.\d+)*)(?:[-_.]?(a|b|c|rc|pre)[a-z]*[-_.]?(\d*))?([-_.]?(?:post|rev|r)[-_.]?(\d*)|-(\d+))?([-_.]?dev[-_.]?(\d*))?`)
)

func startsClause(text string) bool { return strings.IndexAny(strings.TrimSpace(text), "<>=!~") == 0 }

func isVersionControl(text string) bool {
	return slices.ContainsFunc([]string{"git+", "hg+", "svn+", "bzr+"}, func(scheme string) bool { return strings.Contains(text, scheme) })
}

// joinRequirements undoes the cut at each comma, where the comma was within `a>1,<2` or `a[x,y]`.
func joinRequirements(names []string) (joined []string) {
	for part := range strings.SplitSeq(strings.Join(names, ","), ",") {
		part = strings.TrimSpace(part)
		if last := len(joined) - 1; last >= 0 && (startsClause(part) || strings.Count(joined[last], "[") > strings.Count(joined[last], "]")) {
			joined[last] += "," + part
		} else if part != "" {
			joined = append(joined, part)
		}
	}
	return joined
}

func canonicalName(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune("-_.", r) }), "-")
}

func parseRequirement(text string) requirement {
	match := requirementPattern().FindStringSubmatch(text)
	if match == nil {
		return requirement{}
	}
	return requirement{canonicalName(match[1]), strings.FieldsFunc(strings.ReplaceAll(match[2], " ", ""), func(r rune) bool { return r == ',' })}
}

// isMet looks in lines of the form NAME==VERSION.
func (r requirement) isMet(installed []string) bool {
	return slices.ContainsFunc(installed, func(line string) bool {
		name, version, _ := strings.Cut(line, "==")
		return r.name != "" && canonicalName(name) == r.name &&
			!slices.ContainsFunc(r.clauses, func(clause string) bool { return !meetsClause(version, clause) })
	})
}

// meetsClause follows PEP 440.
func meetsClause(version, clause string) bool {
	bound := strings.TrimLeft(clause, "<>=!~")
	operator := clause[:len(clause)-len(bound)]
	have, want := parsePythonVersion(version), parsePythonVersion(bound)
	order := have.compare(want)
	_, haveLocal, _ := strings.Cut(version, "+")
	if _, local, hasLocal := strings.Cut(bound, "+"); hasLocal && order == 0 {
		order = strings.Compare(canonicalName(haveLocal), canonicalName(local))
	}
	if strings.HasSuffix(bound, ".*") {
		order = slices.Compare(have.prefix(len(want.release)), want.release)
	}
	if operator == "~=" && len(want.release) > 0 {
		return order >= 0 && slices.Equal(have.prefix(len(want.release)-1), want.release[:len(want.release)-1])
	}
	return map[string]bool{
		"==": order == 0, "===": version == bound, "!=": order != 0, "<": order < 0, "<=": order <= 0, ">": order > 0, ">=": order >= 0,
	}[operator]
}

type pythonVersion struct {
	// release starts with the epoch. suffix ranks the kind and number of a pre-release, then the post and dev numbers.
	release []int
	suffix  [4]int
}

func parsePythonVersion(text string) (v pythonVersion) {
	match := pythonVersionPattern().FindStringSubmatch(strings.ToLower(text))
	if match == nil {
		return v
	}
	number := func(digits string) int {
		n, _ := strconv.Atoi(digits)
		return n
	}
	for digits := range strings.SplitSeq(match[1]+"."+match[2], ".") {
		v.release = append(v.release, number(digits))
	}
	isPost, isDev := match[5] != "", match[8] != ""
	v.suffix = [4]int{map[string]int{"a": -3, "b": -2, "c": -1, "rc": -1, "pre": -1}[match[3]], number(match[4]), -1, math.MaxInt}
	if isPost {
		v.suffix[2] = number(match[6] + match[7])
	}
	if isDev {
		v.suffix[3] = number(match[9])
	}
	if isDev && !isPost && match[3] == "" {
		v.suffix[0] = -4
	}
	return v
}

// prefix returns the first n numbers of the release, padded with zeros.
func (v pythonVersion) prefix(n int) []int {
	padded := make([]int, n)
	copy(padded, v.release)
	return padded
}

func (v pythonVersion) compare(other pythonVersion) int {
	n := max(len(v.release), len(other.release))
	return cmp.Or(slices.Compare(v.prefix(n), other.prefix(n)), slices.Compare(v.suffix[:], other.suffix[:]))
}
