// Package linediff makes unified diffs by Ratcliff and Obershelp's method: keep the longest common run
// of lines, and do the same on each side of it.
//
// A shortest diff would often pick other hunks than Ansible shows for the same two files.
package linediff

import (
	"fmt"
	"strconv"
)

// Line is a line of a diff: its sign is ' ', '-' or '+', or '@' for a hunk's heading, whose Text is whole.
type Line struct {
	Sign byte
	Text string
}

// Unified returns the hunks that turn before into after, with context lines around each change.
func Unified(before, after []string, context int) []Line {
	m := newMatcher(before, after)
	var script []Line
	m.edit(&script, region{0, len(before), 0, len(after)})

	var hunks []Line
	var passed counts
	done := 0
	for _, span := range spans(script, max(context, 0)) {
		skipped, body := count(script[done:span[0]]), script[span[0]:span[1]]
		size := count(body)
		passed = counts{passed.before + skipped.before, passed.after + skipped.after}
		heading := fmt.Sprintf("@@ -%s +%s @@\n", lineRange(passed.before, size.before), lineRange(passed.after, size.after))
		hunks = append(append(hunks, Line{'@', heading}), body...)
		done = span[0]
	}
	return hunks
}

// spans returns the stretches of script that are within context of a change.
func spans(script []Line, context int) [][2]int {
	var found [][2]int
	for i, line := range script {
		if line.Sign == ' ' {
			continue
		}
		start, end := max(0, i-context), min(len(script), i+context+1)
		if last := len(found) - 1; last >= 0 && start <= found[last][1] {
			found[last][1] = end
		} else {
			found = append(found, [2]int{start, end})
		}
	}
	return found
}

type counts struct{ before, after int }

func count(script []Line) (c counts) {
	for _, line := range script {
		if line.Sign != '+' {
			c.before++
		}
		if line.Sign != '-' {
			c.after++
		}
	}
	return c
}

func lineRange(passed, size int) string {
	if size == 1 {
		return strconv.Itoa(passed + 1)
	}
	return fmt.Sprintf("%d,%d", passed+min(size, 1), size)
}

// region is before[top:bottom] against after[left:right].
type region struct{ top, bottom, left, right int }

type matcher struct {
	before, after []string
	// places lists where each line is in after. In a long text, the commonest lines cannot begin a match.
	places map[string][]int
}

func newMatcher(before, after []string) *matcher {
	const longText = 200
	places := map[string][]int{}
	for j, line := range after {
		places[line] = append(places[line], j)
	}
	for line, at := range places {
		if len(after) >= longText && len(at) > len(after)/100+1 {
			delete(places, line)
		}
	}
	return &matcher{before, after, places}
}

func (m *matcher) edit(script *[]Line, r region) {
	add := func(sign byte, lines []string) {
		for _, line := range lines {
			*script = append(*script, Line{sign, line})
		}
	}
	run := m.longestRun(r)
	if run.top == run.bottom {
		add('-', m.before[r.top:r.bottom])
		add('+', m.after[r.left:r.right])
		return
	}
	m.edit(script, region{r.top, run.top, r.left, run.left})
	add(' ', m.before[run.top:run.bottom])
	m.edit(script, region{run.bottom, r.bottom, run.right, r.right})
}

// longestRun returns the first of the longest runs that both sides of r share.
func (m *matcher) longestRun(r region) region {
	best := region{r.top, r.top, r.left, r.left}
	previous, current := map[int]int{}, map[int]int{} // the length of the run that ends at each line of after
	for i := r.top; i < r.bottom; i++ {
		for _, j := range m.places[m.before[i]] {
			if j < r.left || j >= r.right {
				continue
			}
			length := previous[j-1] + 1
			current[j] = length
			if length > best.bottom-best.top {
				best = region{i + 1 - length, i + 1, j + 1 - length, j + 1}
			}
		}
		previous, current = current, previous
		clear(current)
	}
	for best.top > r.top && best.left > r.left && m.before[best.top-1] == m.after[best.left-1] {
		best.top, best.left = best.top-1, best.left-1
	}
	for best.bottom < r.bottom && best.right < r.right && m.before[best.bottom] == m.after[best.right] {
		best.bottom, best.right = best.bottom+1, best.right+1
	}
	return best
}
