package lint

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/lang/template"
)

// Severity says whether a finding fails the check.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Finding is one fault.
type Finding struct {
	Severity Severity
	Pos      diag.Pos
	Message  string
	Hint     string
	// Doubt says why a fault is only a warning.
	Doubt string
}

// PythonUse is one use of something that is not native.
type PythonUse struct {
	Pos diag.Pos
	// Kind is module, filter, test or lookup. Task is set for a module.
	Kind, Name, Task string
}

// Report is what a check found, in the order of files and lines.
type Report struct {
	Findings []Finding
	Python   []PythonUse
}

type findingKey struct {
	pos     diag.Pos
	message string
}

// findings holds each fault once, however many ways lead to it, with its worst severity.
type findings map[findingKey]Finding

func (f findings) add(severity Severity, err error, doubt string) {
	message := template.WithoutSearchedPaths(err.Error())
	finding := Finding{Severity: severity, Pos: diag.PosOf(err), Message: strings.TrimSpace(message), Hint: diag.HintOf(err), Doubt: doubt}
	key := findingKey{diag.Pos{File: finding.Pos.File, Line: finding.Pos.Line}, finding.Message}
	if f[key].Severity != Error {
		f[key] = finding
	}
}

func comparePos(a, b diag.Pos) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Col, b.Col))
}

// Report ends the check.
func (c *Checker) Report() *Report {
	for _, judge := range c.later {
		judge()
	}
	return &Report{
		Findings: slices.SortedFunc(maps.Values(c.findings), func(a, b Finding) int {
			return cmp.Or(comparePos(a.Pos, b.Pos), cmp.Compare(a.Message, b.Message))
		}),
		Python: slices.SortedFunc(maps.Keys(c.python), func(a, b PythonUse) int {
			return cmp.Or(comparePos(a.Pos, b.Pos), cmp.Compare(a.Name, b.Name))
		}),
	}
}
