// Package timezone gives the local time zone as a new process would find it. Go's time.Local is read only once.
package timezone

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"time"

	"hoist/runner/internal/base/filestamp"
)

// systemFile describes the zone of a process that has no TZ.
const systemFile = "/etc/localtime"

var files filestamp.Cache[*time.Location]

// Local is the zone of this process's environment.
func Local() *time.Location { return Of(os.LookupEnv, fromFile) }

// Now is the time in the Local zone.
func Now() time.Time { return time.Now().In(Local()) }

// Of returns the zone of an environment. As in the C library, TZ is a file, a zone's name or a POSIX rule.
// load returns the zone of a file, or nil if there is no such file.
func Of(lookupEnv func(name string) (string, bool), load func(path string) *time.Location) *time.Location {
	name, set := lookupEnv("TZ")
	if !set {
		return cmp.Or(load(systemFile), time.UTC)
	}
	name = strings.TrimPrefix(name, ":")
	if name == "" {
		return time.UTC
	}
	if filepath.IsAbs(name) {
		return cmp.Or(load(name), time.UTC)
	}
	folder, _ := lookupEnv("TZDIR")
	if zone := load(filepath.Join(cmp.Or(folder, "/usr/share/zoneinfo"), name)); zone != nil {
		return zone
	}
	if zone, err := time.LoadLocation(name); err == nil && name != "Local" {
		return zone
	}
	return fromRule(name)
}

func fromFile(path string) *time.Location {
	zone, _ := files.Get(path, func(text string, _ filestamp.Stamp) *time.Location { return Parse(text) })
	return zone
}

// Parse returns the zone that a file's content describes, or UTC if it describes none.
func Parse(text string) *time.Location {
	zone, _ := time.LoadLocationFromTZData("Local", []byte(text))
	return cmp.Or(zone, time.UTC)
}

// fromRule reads a rule such as CET-1CEST,M3.5.0,M10.5.0/3. Go takes one only at the end of a zone's file,
// so this makes a file (RFC 8536) that has no transition and one type of time, UTC.
func fromRule(rule string) *time.Location {
	const oneTypeAndItsName = "\x00\x00\x00\x01" + "\x00\x00\x00\x04"
	block := "TZif2" + strings.Repeat("\x00", 15+4*4) + oneTypeAndItsName + strings.Repeat("\x00", 6) + "UTC\x00"
	return Parse(block + block + "\n" + rule + "\n")
}
