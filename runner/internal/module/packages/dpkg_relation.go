package packages

import (
	"slices"
	"strings"
)

// debRelation is one item of a field such as Depends or Replaces. Its name has no architecture.
type debRelation struct{ name, operator, version string }

// parseDebRelations lists a field's items, alternatives included.
func parseDebRelations(field string) (relations []debRelation) {
	for _, item := range strings.FieldsFunc(field, func(r rune) bool { return r == ',' || r == '|' }) {
		name, bound, _ := strings.Cut(strings.Join(strings.Fields(item), ""), "(")
		bound = strings.TrimSuffix(bound, ")")
		version := strings.TrimLeft(bound, "<=>")
		if name != "" {
			relations = append(relations, debRelation{withoutArch(name), strings.TrimSuffix(bound, version), version})
		}
	}
	return relations
}

func withoutArch(name string) string {
	bare, _, _ := strings.Cut(name, ":")
	return bare
}

func (r debRelation) allows(version string) bool {
	order := compareDebian(version, r.version)
	switch r.operator {
	case "<<":
		return order < 0
	case "<=", "<":
		return order <= 0
	case "=":
		return order == 0
	case ">=", ">":
		return order >= 0
	case ">>":
		return order > 0
	}
	return true
}

// namesPackage reports whether a field has the package by its own name, at its version.
func namesPackage(field string, e *dpkgEntry) bool {
	return slices.ContainsFunc(parseDebRelations(field), func(r debRelation) bool { return r.name == e.Name && r.allows(e.Version) })
}

func (e *dpkgEntry) isProviderOf(name string) bool {
	return slices.ContainsFunc(parseDebRelations(e.Provides), func(r debRelation) bool { return r.name == withoutArch(name) })
}
