package lint

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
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

// Count returns how many findings have a severity.
func (r *Report) Count(severity Severity) (count int) {
	for _, finding := range r.Findings {
		if finding.Severity == severity {
			count++
		}
	}
	return count
}

type findingKey struct {
	pos     diag.Pos
	message string
}

// findings holds each fault once, however many ways lead to it, with its worst severity.
type findings struct{ byKey map[findingKey]Finding }

func (f *findings) add(severity Severity, err error) { f.put(describe(severity, err)) }

func (f *findings) addDoubted(err error, doubt string) {
	finding := describe(Warning, err)
	finding.Doubt = doubt
	f.put(finding)
}

func describe(severity Severity, err error) Finding {
	message, _, _ := strings.Cut(err.Error(), "\nSearched in:")
	return Finding{Severity: severity, Pos: diag.PosOf(err), Message: strings.TrimSpace(message), Hint: diag.HintOf(err)}
}

func (f *findings) put(finding Finding) {
	if f.byKey == nil {
		f.byKey = map[findingKey]Finding{}
	}
	key := findingKey{diag.Pos{File: finding.Pos.File, Line: finding.Pos.Line}, finding.Message}
	if f.byKey[key].Severity != Error {
		f.byKey[key] = finding
	}
}

func comparePos(a, b diag.Pos) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Col, b.Col))
}

func newReport(found findings, python map[PythonUse]bool) *Report {
	return &Report{
		Findings: slices.SortedFunc(maps.Values(found.byKey), func(a, b Finding) int {
			return cmp.Or(comparePos(a.Pos, b.Pos), cmp.Compare(a.Message, b.Message))
		}),
		Python: slices.SortedFunc(maps.Keys(python), func(a, b PythonUse) int {
			return cmp.Or(comparePos(a.Pos, b.Pos), cmp.Compare(a.Name, b.Name))
		}),
	}
}
