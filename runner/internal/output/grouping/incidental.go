package grouping

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"hoist/runner/internal/base/once"
)

// incidental finds, as its pattern's first group, something that says nothing of a cause.
type incidental struct {
	placeholder string
	// A text with none of the hints is spared the pattern, which is slow.
	hints   []string
	pattern *regexp.Regexp
	// meant, if set, tells the matches that someone may have chosen after all.
	meant func(found string, when time.Time) bool
}

// Each pattern needs the words around a number to say what it is. A bare number may be an error code, a port or a version.
// In doubt a text stays as it is: to merge what differs is worse than to split one cause.
var incidentals = sync.OnceValue(func() []incidental {
	kind := func(placeholder, pattern string, meant func(string, time.Time) bool, hints ...string) incidental {
		return incidental{placeholder, hints, regexp.MustCompile(pattern), meant}
	}
	like := func(pattern string) func(string, time.Time) bool {
		compiled := regexp.MustCompile(pattern)
		return func(found string, _ time.Time) bool { return compiled.MatchString(found) }
	}
	// A date, with or without a time of day, or an underscore and a word.
	chosenName := like(`^20\d\d[01]\d[0-3]\d(\d{4}|\d{6})?$|^_[a-z]+$`)
	const (
		// A time that is joined to more than its date is part of a name, such as a snapshot's.
		timeOfDay = `(?:^|[\s"'=(\[<,|])(?:\d{4}-\d\d-\d\dT)?([0-2]\d:[0-5]\d:[0-5]\d(?:[.,]\d+)?)(?:$|[^\w:]|Z|:\s)`
		// These make "process" a noun, which it is not in "failed to process 12 rows".
		beforeProcess = `(?m:^|\(|\b(?:by|in|of|from|another|child|parent|[Mm]ain|worker|[Kk]ill(?:ed)?) )`
	)
	return []incidental{
		kind("<pid>", `\d\d:\d\d:\d\d \S+ [\w.@-]+\[(\d+)\]:`, nil, "]:"),
		kind("<time>", timeOfDay, nil, ":0", ":1", ":2", ":3", ":4", ":5"),
		kind("<pid>", `(?:\b(?:pid|PID|Process)|`+beforeProcess+`process)[ =:#]{1,3}(\d+)\b`, nil, "pid", "PID", "rocess"),
		// A round figure after "after" is a limit that was set, not a time that was measured.
		kind("<duration>", `\bafter (\d+\.\d+ ?(?:s|seconds)|\d+ ?(?:ms|milliseconds))\b`, like(`\.0+ ?s|00 ?m`), "after "),
		kind("<duration>", `\b(?:in|took) (\d+\.\d+ ?(?:s|seconds)|\d+ ?(?:ms|milliseconds))\b`, nil, "in ", "took "),
		kind("<port>", `\b(?:read|write) (?:tcp|udp)[46]? \S+:(\d{4,5})->`, nil, "->"),
		kind("<random>", `[/.]hoist-(?:[a-z]+-)?(\d{5,10})\b`, chosenName, "hoist-"),
		kind("<random>", `/\.hoist-([0-9a-z]{9,13})\b`, chosenName, "/.hoist-"),
		kind("<random>", `/ansible_[\w.]+_payload_(\w{8})/`, nil, "_payload_"),
		kind("<random>", `ansible-tmp-(\d[\d.-]+\d)`, nil, "ansible-tmp-"),
		kind("<random>", `/tmp/tmp(\.[0-9A-Za-z]{10}|[0-9a-z_]{8})\b`, chosenName, "/tmp/tmp"),
		kind("<random>", `object at (0x[0-9a-f]+)`, nil, "object at"),
		// Ruby joins to a temporary file's name the day, its pid, and 32 random bits in base 36. Puppet's messages have such names.
		kind("<random>", `[0-9A-Za-z](20\d{6}-[1-9]\d{0,6}-(?:1[0-9a-z]{6}|[1-9a-z][0-9a-z]{3,5}))(?:$|[^\w-])`, isDatedName, "20"),
	}
})

var timeAndWord = once.Regexp(`^[0-2]\d[0-5]\d([0-5]\d)?-[a-z]+$`)

// isDatedName tells a name such as a backup's from one that Ruby has just made up. A host's day may be the one before ours, or after.
func isDatedName(found string, when time.Time) bool {
	day, rest, _ := strings.Cut(found, "-")
	isToday := slices.ContainsFunc([]int{-1, 0, 1}, func(days int) bool { return when.UTC().AddDate(0, 0, days).Format("20060102") == day })
	return !isToday || timeAndWord().MatchString(rest)
}

// splitIncidentals cuts a text at its times of day, process ids and temporary names.
func splitIncidentals(text string, when time.Time) []part {
	parts := []part{{text: text}}
	if !strings.ContainsAny(text, "0123456789/") {
		return parts
	}
	for _, kind := range incidentals() {
		if slices.ContainsFunc(kind.hints, func(hint string) bool { return strings.Contains(text, hint) }) {
			parts = split(parts, kind.placeholder, func(text string) [][]int { return kind.find(text, when) })
		}
	}
	return parts
}

func (i incidental) find(text string, when time.Time) (places [][]int) {
	for _, match := range i.pattern.FindAllStringSubmatchIndex(text, -1) {
		if i.meant == nil || !i.meant(text[match[2]:match[3]], when) {
			places = append(places, match[2:4])
		}
	}
	return places
}
