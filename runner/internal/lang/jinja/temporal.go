package jinja

import (
	"errors"
	"math"
	"strings"
	"time"

	"hoist/runner/internal/base/value"
)

// temporal is arithmetic on dates, datetimes and their differences.
func temporal(operator string, a, b any) (any, error) {
	x, aIsDelta := a.(TimeDelta)
	y, bIsDelta := b.(TimeDelta)
	switch {
	case aIsDelta && bIsDelta:
		return combineDeltas(operator, x, y)
	case aIsDelta && isNumber(b):
		return scaleDelta(operator, x, b)
	case bIsDelta && isNumber(a) && operator == "*":
		return scaleDelta(operator, y, a)
	case aIsDelta && operator == "+":
		return shift(b, x, 1)
	case bIsDelta && operator == "+":
		return shift(a, y, 1)
	case bIsDelta && operator == "-":
		return shift(a, y, -1)
	}
	later, aAware, aOK := moment(a)
	earlier, bAware, bOK := moment(b)
	if !aOK || !bOK || operator != "-" || value.TypeName(a) != value.TypeName(b) {
		return nil, errOperands
	} else if aAware != bAware {
		return nil, errors.New("can't subtract offset-naive and offset-aware datetimes")
	}
	return TimeDelta{int(later.UnixMicro() - earlier.UnixMicro())}, nil
}

func combineDeltas(operator string, x, y TimeDelta) (any, error) {
	if operator == "*" || operator == "**" {
		return nil, errOperands
	}
	result, err := numeric(operator, x.Microseconds, y.Microseconds)
	if err != nil || operator[0] == '/' {
		return result, err
	}
	return asDelta(result)
}

func scaleDelta(operator string, d TimeDelta, factor any) (any, error) {
	if _, isFloat := factor.(float64); operator != "*" && operator != "/" && (operator != "//" || isFloat) {
		return nil, errOperands
	}
	result, err := numeric(operator, d.Microseconds, factor)
	if err != nil {
		return nil, err
	}
	return asDelta(result)
}

func asDelta(microseconds any) (any, error) {
	if f, ok := microseconds.(float64); ok {
		microseconds, _ = truncate(math.RoundToEven(f))
	}
	if n, ok := microseconds.(int); ok {
		return TimeDelta{n}, nil
	}
	return nil, errors.New("the time difference is out of range")
}

func shift(v any, d TimeDelta, direction int) (any, error) {
	t, aware, ok := moment(v)
	if !ok {
		return nil, errOperands
	}
	days, _, _ := d.parts()
	var result any
	if _, isDate := v.(value.Date); isDate {
		t = t.AddDate(0, 0, direction*days)
		result = value.Date{Time: t}
	} else {
		t = time.UnixMicro(t.UnixMicro() + int64(direction*d.Microseconds)).In(t.Location())
		result = value.DateTime{Time: t, Aware: aware}
	}
	if t.Year() < 1 || t.Year() > 9999 {
		return nil, errors.New("date value out of range")
	}
	return result, nil
}

var deltaMethods, clockMethods = table{}, table{}

func init() {
	deltaMethods.add("total_seconds", "self", fresh, func(c *Call) (any, error) {
		return numeric("/", c.Input().(TimeDelta).Microseconds, microsPerSecond)
	})
	clockMethods.add("isoformat", "self", fresh, func(c *Call) (any, error) { return c.Str("self"), nil })
	clockMethods.add("strftime", "self, format", fresh, func(c *Call) (any, error) {
		return Strftime(c.Text("format"), c.Input().(timeOfDay).moment().Time, false), nil
	})
}

func (d TimeDelta) attribute(name string) (any, bool) {
	days, seconds, micros := d.parts()
	if part, ok := value.NewMap("days", days, "seconds", seconds, "microseconds", micros).Get(name); ok {
		return part, true
	}
	return deltaMethods.bind(d, name)
}

// timeOfDay is Python's datetime.time.
type timeOfDay struct{ sinceMidnight time.Duration }

func (t timeOfDay) moment() value.DateTime {
	return value.DateTime{Time: time.Date(1900, 1, 1, 0, 0, 0, 0, time.UTC).Add(t.sinceMidnight)}
}

func (t timeOfDay) attribute(name string) (any, bool) {
	switch name {
	case "hour", "minute", "second", "microsecond":
		return dateAttribute(t.moment(), name)
	}
	return clockMethods.bind(t, name)
}

func (timeOfDay) TypeName() string { return "time" }
func (t timeOfDay) Str() string    { return strings.TrimPrefix(t.moment().ISO(""), "1900-01-01") }
func (t timeOfDay) Repr() string {
	return strings.Replace(value.Repr(t.moment()), "datetime(1900, 1, 1, ", "time(", 1)
}

// timeZone is a fixed offset in seconds.
type timeZone int

func (z timeZone) location() *time.Location { return time.FixedZone(z.Str(), int(z)) }
func (timeZone) TypeName() string           { return "timezone" }

func (z timeZone) Str() string {
	if z == 0 {
		return "UTC"
	}
	return time.Time{}.In(time.FixedZone("", int(z))).Format("UTC-07:00")
}

func (z timeZone) Repr() string {
	if z == 0 {
		return "datetime.timezone.utc"
	}
	return "datetime.timezone(" + TimeDelta{int(z) * microsPerSecond}.Repr() + ")"
}
