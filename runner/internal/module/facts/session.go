package facts

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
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
	var entry host.Account
	if f.Name != "" {
		entry = p.call.FindAccount(host.Passwd, host.FieldName, f.Name)
	}
	if entry == nil {
		entry = p.call.FindAccount(host.Passwd, host.FieldID, strconv.Itoa(f.UID))
	}
	if entry != nil {
		f.Name = cmp.Or(f.Name, entry.Text(host.FieldName))
		f.UID, f.GID = atoi(entry.Text(host.FieldID)), atoi(entry.Text(host.FieldPrimary))
		f.Comment, f.Home, f.Shell = entry.Text(host.FieldComment), entry.Text(host.FieldHome), entry.Text(host.FieldShell)
	}
	return f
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
