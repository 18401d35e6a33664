package jinja

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Strftime is C's strftime in the C locale, with glibc's flags and widths, and Python's %f.
// Without aware, %z and %Z are empty, as for a datetime that has no zone.
func Strftime(format string, t time.Time, aware bool) string {
	var out strings.Builder
	for {
		literal, rest, found := strings.Cut(format, "%")
		out.WriteString(literal)
		if !found {
			return out.String()
		}
		afterFlags := strings.TrimLeft(rest, "-_0^#")
		afterWidth := strings.TrimLeft(afterFlags, "0123456789")
		width, _ := strconv.Atoi(afterFlags[:len(afterFlags)-len(afterWidth)])
		code := strings.TrimLeft(afterWidth, "EO:")
		if code == "" {
			return out.String() + "%" + rest
		}
		format = code[1:]
		if text, ok := timeField(code[0], t, aware, rest[:len(rest)-len(afterFlags)], min(width, 1024)); !ok {
			out.WriteString("%" + rest[:len(rest)-len(format)])
		} else if code[0] == 'z' && afterWidth[0] == ':' && aware {
			out.WriteString(t.Format("-07:00"))
		} else {
			out.WriteString(text)
		}
	}
}

func timeField(code byte, t time.Time, aware bool, flags string, width int) (string, bool) {
	text, ok := timeText(code, t, aware)
	fill := " "
	if !ok {
		var n, digits int
		n, digits, ok = timeNumber(code, t)
		if !strings.ContainsRune("ekl", rune(code)) {
			fill = "0"
		}
		text = strconv.Itoa(n)
		if !strings.Contains(flags, "-") {
			width = max(width, digits)
		}
	}
	for _, flag := range flags {
		switch flag {
		case '_', '-':
			fill = " "
		case '0':
			fill = "0"
		default:
			text = strings.ToUpper(text)
		}
	}
	return strings.Repeat(fill, max(0, width-len(text))) + text, ok
}

var timeLayouts = [128]string{
	'a': "Mon", 'A': "Monday", 'b': "Jan", 'h': "Jan", 'B': "January", 'c': "Mon Jan _2 15:04:05 2006",
	'D': "01/02/06", 'x': "01/02/06", 'F': "2006-01-02", 'p': "PM", 'P': "pm", 'r': "03:04:05 PM", 'R': "15:04",
	'T': "15:04:05", 'X': "15:04:05", 'z': "-0700", 'Z': "MST", 'n': "\n", 't': "\t", '%': "%",
}

func timeText(code byte, t time.Time, aware bool) (string, bool) {
	switch {
	case code >= 128:
		return "", false
	case code == 'f':
		return fmt.Sprintf("%06d", t.Nanosecond()/1000), true
	case !aware && (code == 'z' || code == 'Z'):
		return "", true
	}
	return t.Format(timeLayouts[code]), timeLayouts[code] != ""
}

func timeNumber(code byte, t time.Time) (n, digits int, ok bool) {
	isoYear, isoWeek := t.ISOWeek()
	weekday := int(t.Weekday())
	switch code {
	case 'Y':
		return t.Year(), 4, true
	case 'G':
		return isoYear, 4, true
	case 'j':
		return t.YearDay(), 3, true
	case 's':
		return int(t.Unix()), 1, true
	case 'u':
		return (weekday+6)%7 + 1, 1, true
	case 'w':
		return weekday, 1, true
	}
	hour12 := (t.Hour()+11)%12 + 1
	pairs := [...]int{
		t.Year() / 100, t.Year() % 100, isoYear % 100, int(t.Month()), t.Day(), t.Day(), t.Hour(), t.Hour(), hour12, hour12,
		t.Minute(), t.Second(), isoWeek, (t.YearDay() + 6 - weekday) / 7, (t.YearDay() + 6 - (weekday+6)%7) / 7,
	}
	if at := strings.IndexByte("CygmdeHkIlMSVUW", code); at >= 0 {
		return pairs[at], 2, true
	}
	return 0, 0, false
}
