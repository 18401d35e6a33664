package strptime

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"hoist/runner/internal/base/value"
)

// fields holds the text that each directive matched, in lower case.
type fields map[byte]string

func (f fields) has(directive byte) bool { return f[directive] != "" }

func (f fields) number(directive byte, otherwise int) int {
	if n, err := strconv.Atoi(f[directive]); err == nil {
		return n
	}
	return otherwise
}

// named returns the place among names of the one that a directive matched in full or cut short, or -1.
func (f fields) named(names string, full, short byte) int {
	text := max(f[full], f[short])
	return slices.IndexFunc(strings.Split(names, "|"), func(name string) bool { return text != "" && strings.HasPrefix(name, text) })
}

func (f fields) moment() (value.DateTime, error) {
	day, err := f.day()
	if err != nil {
		return value.DateTime{}, err
	}
	hour, second := f.number('H', f.number('I', 0)%12), f.number('S', 0)
	if f.has('I') && !f.has('H') && f['p'] == "pm" {
		hour += 12
	}
	if second > 59 || day.Year() < 1 {
		return value.DateTime{}, errors.New("the second or the year is out of range")
	}
	nanoseconds, _ := strconv.Atoi((f['f'] + "000000000")[:9])
	zone, err := f.zone()
	moment := time.Date(day.Year(), day.Month(), day.Day(), hour, f.number('M', 0), second, nanoseconds, zone)
	return value.DateTime{Time: moment, Aware: f.has('z')}, err
}

func (f fields) zone() (*time.Location, error) {
	if len(f['z']) <= len("z") {
		return time.UTC, nil
	}
	digits, _ := strconv.Atoi((strings.ReplaceAll(f['z'], ":", "") + "00")[:len("+hhmmss")])
	seconds := digits/10000*3600 + digits/100%100*60 + digits%100
	if max(seconds, -seconds) >= 24*3600 {
		return time.UTC, errors.New("a zone's offset must be less than 24 hours")
	}
	return time.FixedZone(strings.ToUpper(f['Z']), seconds), nil
}

func (f fields) year() int {
	const pivot = 69
	if short := f.number('y', pivot); short < pivot {
		return 2000 + short
	}
	return f.number('Y', 1900+f.number('y', 0))
}

// weekday counts from Monday, and is -1 if none was given.
func (f fields) weekday() int {
	if f.has('w') {
		return (f.number('w', 0) + 6) % 7
	}
	return f.number('u', f.named(weekdays, 'A', 'a')+1) - 1
}

func (f fields) day() (time.Time, error) {
	january := func(year, day int) time.Time { return time.Date(year, time.January, day, 0, 0, 0, 0, time.UTC) }
	sinceMonday := func(t time.Time) int { return (int(t.Weekday()) + 6) % 7 }
	year, weekday := f.year(), f.weekday()
	switch {
	case f.has('G') || f.has('V'):
		year = f.number('G', 0)
		day := january(year, 4-sinceMonday(january(year, 4))+7*(f.number('V', 0)-1)+weekday)
		if isoYear, _ := day.ISOWeek(); isoYear != year || weekday < 0 || !f.has('G') || !f.has('V') {
			return day, errors.New("an ISO date needs %G, %V and a weekday, and a week that the year has")
		}
		return day, nil
	case f.has('j'):
		return january(year, f.number('j', 0)), nil
	case weekday >= 0 && (f.has('U') || f.has('W')):
		first := sinceMonday(january(year, 1))
		if f.has('U') { // its weeks start on Sunday
			first, weekday = (first+1)%7, (weekday+1)%7
		}
		if number := f.number('U', f.number('W', 0)); number > 0 {
			return january(year, 1+(7-first)%7+7*(number-1)+weekday), nil
		}
		return january(year, 1+weekday-first), nil
	}
	month := time.Month(f.number('m', max(f.named(months, 'B', 'b'), 0)+1))
	day := time.Date(year, month, f.number('d', 1), 0, 0, 0, 0, time.UTC)
	if day.Month() != month {
		return day, errors.New("day is out of range for month")
	}
	return day, nil
}
