package jinja

import (
	"fmt"
	"strings"
)

const (
	microsPerSecond = 1_000_000
	microsPerDay    = 86400 * microsPerSecond
)

// TimeDelta is Python's timedelta: the difference of two dates.
type TimeDelta struct{ Microseconds int }

// parts normalises as Python does: only the days may be negative.
func (d TimeDelta) parts() (days, seconds, micros int) {
	days, rest := floorDivide(d.Microseconds, microsPerDay)
	return days, rest / microsPerSecond, rest % microsPerSecond
}

func floorDivide(a, b int) (quotient, remainder int) {
	quotient, remainder = a/b, a%b
	if remainder != 0 && (remainder < 0) != (b < 0) {
		return quotient - 1, remainder + b
	}
	return quotient, remainder
}

// Truthy reports whether any time passed.
func (d TimeDelta) Truthy() bool { return d.Microseconds != 0 }

// TypeName is the name of the Python type.
func (TimeDelta) TypeName() string { return "timedelta" }

// Str prints as "2 days, 6:00:00".
func (d TimeDelta) Str() string {
	days, seconds, micros := d.parts()
	text := fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	if micros != 0 {
		text += fmt.Sprintf(".%06d", micros)
	}
	switch days {
	case 0:
		return text
	case 1, -1:
		return fmt.Sprintf("%d day, %s", days, text)
	}
	return fmt.Sprintf("%d days, %s", days, text)
}

// Repr prints as Python's constructor call.
func (d TimeDelta) Repr() string {
	days, seconds, micros := d.parts()
	var fields []string
	for i, n := range [...]int{days, seconds, micros} {
		if n != 0 {
			fields = append(fields, fmt.Sprintf("%s=%d", [...]string{"days", "seconds", "microseconds"}[i], n))
		}
	}
	if fields == nil {
		return "datetime.timedelta(0)"
	}
	return "datetime.timedelta(" + strings.Join(fields, ", ") + ")"
}
