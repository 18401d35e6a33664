package files

import (
	"fmt"
	"strings"
	"time"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
)

// wantedTimes are the times that a file is to have. A zero time is left as it is.
type wantedTimes struct {
	accessed, modified time.Time
	// now says that both are the present, which needs only the right to write where other times need ownership.
	now bool
}

func (p *fileParams) parseTimes(c *host.Call) (times wantedTimes, err error) {
	now := time.Now()
	parse := func(text, format string) (time.Time, error) {
		switch {
		case text == "now" || text == "" && p.State == "touch":
			return now, nil
		case text == "preserve" || text == "":
			return time.Time{}, nil
		}
		moment, err := strptime(text, format, c.Zone())
		if err != nil {
			err = fmt.Errorf("error while obtaining timestamp for time %s using format %s: %w", text, format, err)
		}
		return moment, err
	}
	times.modified, err = parse(p.ModTime, p.ModTimeFormat)
	if err != nil {
		return times, err
	}
	times.accessed, err = parse(p.AccessTime, p.AccessFormat)
	times.now = times.accessed.Equal(now) && times.modified.Equal(now)
	return times, err
}

func (w wantedTimes) apply(c *host.Call, path string, changes *fsutil.Changes) error {
	if w.accessed.IsZero() && w.modified.IsZero() {
		return nil
	}
	info, err := c.FS.Stat(path)
	if fsutil.Missing(err) {
		return nil // a dangling link
	} else if err != nil {
		return err
	}
	differs := func(name string, old, wanted time.Time) bool {
		if wanted.IsZero() || wanted.Equal(old) {
			return false
		}
		changes.Add(name, seconds(old), seconds(wanted))
		c.Varies("diff.before."+name, "diff.after."+name)
		return true
	}
	accessed, _ := host.TimesOf(info)
	if a, m := differs("atime", accessed, w.accessed), differs("mtime", info.ModTime(), w.modified); !a && !m || c.Check {
		return nil
	}
	if w.now {
		err = c.FS.SetTimes(path, nil, true)
	} else {
		err = c.FS.Chtimes(path, w.accessed, w.modified)
	}
	if err != nil {
		return fmt.Errorf("error while updating modification or access time of %s: %w", path, fsutil.Cause(err))
	}
	return nil
}

// seconds gives a time as Python's os.stat does.
func seconds(moment time.Time) float64 {
	return float64(moment.Unix()) + float64(moment.Nanosecond())*1e-9
}

// strptime reads a local time. It cuts text into its fields itself, since a Go layout cannot quote literal text.
func strptime(text, format string, zone *time.Location) (time.Time, error) {
	var layouts, fields []string
	for format = strings.NewReplacer("%%", "%%", "%F", "%Y-%m-%d", "%T", "%H:%M:%S").Replace(format); format != ""; {
		if literal := strings.HasPrefix(format, "%%"); literal || format[0] != '%' || len(format) == 1 {
			if !strings.HasPrefix(text, format[:1]) {
				return time.Time{}, fmt.Errorf("expected %q at %q", format[:1], text)
			}
			if literal {
				format = format[1:]
			}
			text, format = text[1:], format[1:]
			continue
		}
		layout, alphabet, width := directive(format[1])
		if width == 0 {
			return time.Time{}, fmt.Errorf("%s is not a known directive", format[:2])
		}
		length := min(width, len(text)-len(strings.TrimLeft(text, alphabet)))
		if layout != "" {
			layouts, fields = append(layouts, layout), append(fields, text[:length])
		}
		text, format = text[length:], format[2:]
	}
	if text != "" {
		return time.Time{}, fmt.Errorf("unconverted data remains: %s", text)
	}
	return time.ParseInLocation(strings.Join(layouts, "|"), strings.Join(fields, "|"), zone)
}

// directive describes a field: its Go layout (none if Ansible drops it), its characters and its greatest width.
func directive(letter byte) (layout, alphabet string, width int) {
	const digits, letters = "0123456789", "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	if i := strings.IndexByte("ymdHIMS", letter); i >= 0 {
		return []string{"06", "1", "2", "15", "3", "4", "5"}[i], digits, 2
	}
	switch letter {
	case 'Y':
		return "2006", digits, 4
	case 'j':
		return "__2", digits, 3
	case 'f':
		return "", digits, 6
	case 'z':
		return "", digits + "+-:Z", 6
	case 'b':
		return "Jan", letters, 3
	case 'B':
		return "January", letters, 9
	case 'p':
		return "PM", letters, 2
	case 'a', 'A', 'Z':
		return "", letters, 9
	}
	return "", "", 0
}
