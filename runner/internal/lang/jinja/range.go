package jinja

import (
	"fmt"

	"hoist/runner/internal/base/value"
)

// Range is Python's range. It becomes a list when it is opened, unless it is absurdly long.
type Range struct{ Start, Stop, Step int }

// Len counts the numbers.
func (r Range) Len() int {
	switch {
	case r.Step > 0 && r.Start < r.Stop:
		return int(min(uint(r.Stop-r.Start-1)/uint(r.Step), 1<<62)) + 1
	case r.Step < 0 && r.Start > r.Stop:
		return int(min(uint(r.Start-r.Stop-1)/uint(-r.Step), 1<<62)) + 1
	}
	return 0
}

func (r Range) at(i int) int { return r.Start + i*r.Step }

func (r Range) has(n int) bool {
	if r.Step > 0 {
		return r.Start <= n && n < r.Stop && (n-r.Start)%r.Step == 0
	}
	return r.Stop < n && n <= r.Start && (n-r.Start)%r.Step == 0
}

func (r Range) data() any {
	if r.Len() > MaxItems {
		return Postpone(limitf("%s is too long: the limit is %d items", r.Repr(), MaxItems))
	}
	items := make([]any, r.Len())
	for i := range items {
		items[i] = r.at(i)
	}
	return value.NewList(items...)
}

// Truthy reports whether the range has any number.
func (r Range) Truthy() bool { return r.Len() > 0 }

// TypeName is the name of the Python type.
func (Range) TypeName() string { return "range" }

// Str is the same as Repr.
func (r Range) Str() string { return r.Repr() }

// Repr prints the range as Python does.
func (r Range) Repr() string {
	if r.Step == 1 {
		return fmt.Sprintf("range(%d, %d)", r.Start, r.Stop)
	}
	return fmt.Sprintf("range(%d, %d, %d)", r.Start, r.Stop, r.Step)
}
