package grouping

import (
	"cmp"
	"slices"
	"strings"
)

// What is here only decides which lines an excerpt prefers. It never decides which hosts share a cause.

var alarmingWords = []string{"error", "fail", "fatal", "denied", "cannot", "could not", "unable", "refused", "no space", "no such", "not found"}

// mildLabels start lines that are no error, whatever their words.
var mildLabels = []string{"warning", "[warning]", "w: ", "info: ", "debug: "}

func isMild(line string) bool {
	line = strings.ToLower(line)
	return slices.ContainsFunc(mildLabels, func(label string) bool { return strings.HasPrefix(line, label) })
}

func isAlarming(line string) bool {
	line = strings.ToLower(line)
	return strings.HasPrefix(line, "e: ") || slices.ContainsFunc(alarmingWords, func(word string) bool { return strings.Contains(line, word) })
}

func (l Line) isPrinted() bool { return l.Label == Stderr || l.Label == Stdout }

// isModulesError tells an error in the message, where a module has put what matters of its command's output.
func (l Line) isModulesError() bool { return l.Label == "" && (l.alarms || l.quotes) }

// byInterest takes the gravest lines and the most particular in turn. Either kind alone could crowd out the cause:
// a log may be full of harmless errors, or of progress that is different on each host.
func byInterest(lines []Line) []Line {
	gravest := slices.SortedFunc(slices.Values(lines), func(a, b Line) int {
		return cmp.Or(trueFirst(a.Label != Details, b.Label != Details), trueFirst(a.alarms, b.alarms), trueFirst(!a.mild, !b.mild),
			trueFirst(a.alarms && a.tells, b.alarms && b.tells), trueFirst(a.isModulesError(), b.isModulesError()), byPlace(a, b))
	})
	rarest := slices.SortedFunc(slices.Values(lines), func(a, b Line) int {
		return cmp.Or(trueFirst(a.tells, b.tells), trueFirst(a.alarms, b.alarms), a.shared-b.shared,
			trueFirst(a.isModulesError(), b.isModulesError()), byPlace(a, b))
	})
	var order []Line
	taken := map[int]bool{}
	for i := range lines {
		for _, line := range []Line{gravest[i], rarest[i]} {
			if !taken[line.place] {
				taken[line.place] = true
				order = append(order, line)
			}
		}
	}
	return order
}

// byPlace puts first the end of stderr, then the end of stdout, then the start of anything else.
func byPlace(a, b Line) int {
	order := a.place - b.place
	if a.isPrinted() {
		order = -order
	}
	return cmp.Or(trueFirst(a.Label == Stderr, b.Label == Stderr), trueFirst(a.isPrinted(), b.isPrinted()), order)
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
