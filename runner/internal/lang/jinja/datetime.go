package jinja

import (
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/timezone"
	"hoist/runner/internal/base/value"
)

// moment reads a date or a datetime.
func moment(v any) (t time.Time, aware, ok bool) {
	switch v := v.(type) {
	case value.Date:
		return v.Time, false, true
	case value.DateTime:
		return v.Time, v.Aware, true
	}
	return time.Time{}, false, false
}

// Naive returns t's clock reading as a datetime with no zone.
func Naive(t time.Time) value.DateTime {
	return value.DateTime{Time: relocate(t, time.UTC).Truncate(time.Microsecond)}
}

// relocate keeps the clock reading, and changes the zone.
func relocate(t time.Time, zone *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), zone)
}

// instant places a datetime in time: one with no zone is local.
func instant(d value.DateTime) time.Time {
	if d.Aware {
		return d.Time
	}
	return relocate(d.Time, timezone.Local())
}

var dateFields = []string{"year", "month", "day", "hour", "minute", "second", "microsecond"}

func fieldsOf(t time.Time) []int {
	return []int{t.Year(), int(t.Month()), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond() / 1000}
}

func dateAttribute(v any, name string) (any, bool) {
	t, aware, _ := moment(v)
	_, hasTime := v.(value.DateTime)
	if at := slices.Index(dateFields, name); at >= 0 && (hasTime || at < 3) {
		return fieldsOf(t)[at], true
	}
	switch _, offset := t.Zone(); {
	case hasTime && name == "tzinfo" && aware:
		return timeZone(offset), true
	case hasTime && name == "tzinfo":
		return nil, true
	case hasTime && dateTimeMethods[name] != nil:
		return dateTimeMethods.bind(v, name)
	}
	return dateMethods.bind(v, name)
}

func dateMethod(names, parameters string, run func(c *Call, t time.Time) any) {
	dateMethods.add(names, "self, "+parameters, fresh, func(c *Call) (any, error) {
		t, _, _ := moment(c.Input())
		return run(c, t), nil
	})
}

func dateTimeMethod(names, parameters string, run func(c *Call, d value.DateTime) any) {
	dateTimeMethods.add(names, "self, "+parameters, fresh, func(c *Call) (any, error) { return run(c, c.Input().(value.DateTime)), nil })
}

func init() {
	weekday := func(t time.Time) int { return (int(t.Weekday()) + 6) % 7 }
	dateMethod("weekday", "", func(_ *Call, t time.Time) any { return weekday(t) })
	dateMethod("isoweekday", "", func(_ *Call, t time.Time) any { return weekday(t) + 1 })
	dateMethod("isoformat", "", func(_ *Call, t time.Time) any { return t.Format(time.DateOnly) })
	dateMethod("ctime", "", func(_ *Call, t time.Time) any { return t.Format(time.ANSIC) })
	dateMethod("toordinal", "", func(_ *Call, t time.Time) any {
		days, _ := floorDivide(int(relocate(t, time.UTC).Unix()), 86400)
		return days + 719163
	})
	dateMethod("isocalendar", "", func(_ *Call, t time.Time) any {
		year, week := t.ISOWeek()
		return &record{[]string{"year", "week", "weekday"}, value.Tuple{year, week, weekday(t) + 1}}
	})
	dateMethod("timetuple", "", func(_ *Call, t time.Time) any {
		return &record{
			strings.Fields("tm_year tm_mon tm_mday tm_hour tm_min tm_sec tm_wday tm_yday tm_isdst"),
			value.Tuple{t.Year(), int(t.Month()), t.Day(), t.Hour(), t.Minute(), t.Second(), weekday(t), t.YearDay(), -1},
		}
	})
	dateMethod("strftime", "format", func(c *Call, t time.Time) any {
		d, _ := c.Input().(value.DateTime)
		if d.Aware {
			_, offset := t.Zone()
			t = t.In(timeZone(offset).location())
		} else {
			t = relocate(t, timezone.Local())
		}
		return Strftime(c.Text("format"), t, d.Aware)
	})
	dateMethod("replace", "year=None, month=None, day=None", func(c *Call, t time.Time) any {
		return value.Date{Time: must(replaceFields(c, t, 3))}
	})
	addDateTimeMethods()
	addDateTimeConstructors()
}

func addDateTimeMethods() {
	dateTimeMethod("date", "", func(_ *Call, d value.DateTime) any {
		return value.Date{Time: relocate(d.Time, time.UTC).Truncate(24 * time.Hour)}
	})
	dateTimeMethod("time", "", func(_ *Call, d value.DateTime) any {
		return timeOfDay{Naive(d.Time).Time.Sub(Naive(d.Time).Time.Truncate(24 * time.Hour))}
	})
	dateTimeMethod("timestamp", "", func(_ *Call, d value.DateTime) any { return float64(instant(d).UnixMicro()) / microsPerSecond })
	dateTimeMethod("isoformat", "sep='T', timespec='auto'", isoFormat)
	dateTimeMethod("dst", "", func(*Call, value.DateTime) any { return nil })
	dateTimeMethod("utcoffset tzname", "", func(c *Call, d value.DateTime) any {
		if _, offset := d.Time.Zone(); d.Aware && c.function.Name == "tzname" {
			return timeZone(offset).Str()
		} else if d.Aware {
			return TimeDelta{offset * microsPerSecond}
		}
		return nil
	})
	dateTimeMethod("astimezone", "tz=None", func(c *Call, d value.DateTime) any {
		return value.DateTime{Time: instant(d).In(zoneArgument(c, "tz")), Aware: true}
	})
	dateTimeMethod("replace", strings.Join(dateFields, "=None, ")+"=None, tzinfo=True", func(c *Call, d value.DateTime) any {
		d.Time = must(replaceFields(c, d.Time, len(dateFields)))
		switch c.Arg("tzinfo") {
		case true:
			return d
		case nil:
			return Naive(d.Time)
		}
		return value.DateTime{Time: relocate(d.Time, zoneArgument(c, "tzinfo")), Aware: true}
	})
}

// now asks the host, if that has a clock of its own.
func now(c *Call) time.Time {
	if clock, ok := c.Host.(interface{ Now(diag.Pos) time.Time }); ok {
		return clock.Now(c.Pos())
	}
	return timezone.Now()
}

// addDateTimeConstructors adds the class methods, which templates reach through now().
func addDateTimeConstructors() {
	dateTimeMethod("now today", "", func(c *Call, _ value.DateTime) any { return Naive(now(c)) })
	dateTimeMethod("utcnow", "", func(c *Call, _ value.DateTime) any { return Naive(now(c).UTC()) })
	dateTimeMethod("fromtimestamp utcfromtimestamp", "timestamp, tz=None", func(c *Call, _ value.DateTime) any {
		t := time.UnixMicro(int64(math.RoundToEven(c.Float("timestamp") * microsPerSecond)))
		if c.Arg("tz") != nil {
			return value.DateTime{Time: t.In(zoneArgument(c, "tz")), Aware: true}
		} else if c.function.Name == "utcfromtimestamp" {
			return Naive(t.UTC())
		}
		return Naive(t.In(timezone.Local()))
	})
	dateTimeMethod("fromisoformat", "text", func(c *Call, _ value.DateTime) any {
		text := strings.Replace(c.Text("text"), " ", "T", 1)
		for _, layout := range []string{"2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly, "20060102T150405", "20060102"} {
			for _, zone := range []string{"", "Z07:00", "Z0700"} {
				if t, err := time.Parse(layout+zone, text); err == nil {
					return value.DateTime{Time: t.Truncate(time.Microsecond), Aware: zone != ""}
				}
			}
		}
		return Postpone(errors.New("invalid isoformat string: " + value.Repr(c.Arg("text"))))
	})
}

func zoneArgument(c *Call, name string) *time.Location {
	if c.Arg(name) == nil {
		return timezone.Local()
	}
	zone, ok := c.Arg(name).(timeZone)
	c.expect(ok, name, "a time zone")
	return zone.location()
}

func replaceFields(c *Call, t time.Time, count int) (time.Time, error) {
	f := fieldsOf(t)
	for i, name := range dateFields[:count] {
		if c.Arg(name) != nil {
			f[i] = c.Int(name)
		}
	}
	t = time.Date(f[0], time.Month(f[1]), f[2], f[3], f[4], f[5], f[6]*1000, t.Location())
	if !slices.Equal(f, fieldsOf(t)) || f[0] < 1 || f[0] > 9999 {
		return t, errors.New("a field of the date is out of range")
	}
	return t, nil
}

func isoFormat(c *Call, d value.DateTime) any {
	if c.Text("timespec") == "auto" {
		return d.ISO(c.Text("sep"))
	}
	layout, ok := map[string]string{
		"hours": "15", "minutes": "15:04", "seconds": "15:04:05", "milliseconds": "15:04:05.000", "microseconds": "15:04:05.000000",
	}[c.Text("timespec")]
	c.expect(ok, "timespec", "a unit such as 'seconds'")
	if d.Aware {
		layout += "-07:00"
	}
	return d.Time.Format(time.DateOnly) + c.Text("sep") + d.Time.Format(layout)
}
