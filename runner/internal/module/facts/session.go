package facts

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"hoist/runner/internal/base/value"
)

func (p *probe) environment() any {
	variables := value.NewMap()
	for _, pair := range append(p.call.Process.Environ(), p.call.Env...) {
		name, text, _ := strings.Cut(pair, "=")
		variables.Set(name, text)
	}
	return one("env", variables)
}

type userFacts struct {
	Name           string `out:"user_id"`
	UID            int    `out:"user_uid"`
	GID            int    `out:"user_gid"`
	Comment        string `out:"user_gecos"`
	Home           string `out:"user_dir"`
	Shell          string `out:"user_shell"`
	RealUser       int    `out:"real_user_id"`
	EffectiveUser  int    `out:"effective_user_id"`
	RealGroup      int    `out:"real_group_id"`
	EffectiveGroup int    `out:"effective_group_id"`
}

func (p *probe) user() any {
	f := userFacts{
		Name: cmp.Or(p.call.Getenv("LOGNAME"), p.call.Getenv("USER"), p.call.Getenv("USERNAME")), UID: p.call.Process.Getuid(), GID: p.call.Process.Getgid(),
		Home: p.call.Getenv("HOME"), Shell: p.call.Getenv("SHELL"),
		RealUser: p.call.Process.Getuid(), EffectiveUser: p.call.Process.Geteuid(), RealGroup: p.call.Process.Getgid(), EffectiveGroup: p.call.Process.Getegid(),
	}
	entry := p.account(f.Name)
	if entry == nil {
		entry = p.account(strconv.Itoa(f.UID))
	}
	if entry != nil {
		f.Name, f.UID, f.GID, f.Comment, f.Home, f.Shell = cmp.Or(f.Name, entry[0]), atoi(entry[2]), atoi(entry[3]), entry[4], entry[5], entry[6]
	}
	return f
}

// account returns the passwd entry for a name or number. Users from a directory service are known to getent alone.
func (p *probe) account(key string) []string {
	if key == "" {
		return nil
	}
	find := func(lines []string) []string {
		for _, line := range lines {
			if entry := strings.Split(line, ":"); len(entry) == 7 && (entry[0] == key || entry[2] == key) {
				return entry
			}
		}
		return nil
	}
	if entry := find(p.lines("/etc/passwd")); entry != nil {
		return entry
	}
	return find(strings.Split(p.output("getent", "passwd", "--", key), "\n"))
}

func (p *probe) dateTime() any { return one("date_time", clock(time.Now().In(p.call.Zone()))) }

func clock(now time.Time) *value.Map {
	facts := value.NewMap()
	for _, form := range [][2]string{
		{"year", "2006"}, {"month", "01"}, {"weekday", "Monday"}, {"day", "02"}, {"hour", "15"}, {"minute", "04"}, {"second", "05"},
		{"date", time.DateOnly}, {"time", time.TimeOnly}, {"iso8601_basic_short", "20060102T150405"}, {"tz", "MST"}, {"tz_offset", "-0700"},
	} {
		facts.Set(form[0], now.Format(form[1]))
	}
	epoch := strconv.FormatInt(now.Unix(), 10)
	summer := []time.Time{now, now.AddDate(0, 3, 0), now.AddDate(0, 6, 0), now.AddDate(0, 9, 0)}
	facts.Update(value.NewMap(
		"weekday_number", strconv.Itoa(int(now.Weekday())),
		// Weeks start on Monday, and the days before the first one are week 0.
		"weeknumber", fmt.Sprintf("%02d", (now.YearDay()+6-(int(now.Weekday())+6)%7)/7),
		"epoch", epoch, "epoch_int", epoch,
		"iso8601", now.UTC().Format(time.RFC3339), "iso8601_micro", now.UTC().Format("2006-01-02T15:04:05.000000Z"),
		"iso8601_basic", strings.Replace(now.Format("20060102T150405.000000"), ".", "", 1),
		"tz_dst", summer[max(slices.IndexFunc(summer, time.Time.IsDST), 0)].Format("MST"),
	))
	return facts
}
