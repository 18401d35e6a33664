package main

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

var (
	bannerLine   = regexp.MustCompile(`^(TASK|RUNNING HANDLER) \[(.*?)\] (?:\[CHECK MODE\] )?\*+$`)
	resultLine   = regexp.MustCompile(`^(ok|changed|skipping|fatal|failed): \[([^\] ]+)(?: -> ([^\](]+)[^\]]*)?\](.*)`)
	includedLine = regexp.MustCompile(`^included: \S+ for (.*?)(?: => \(item=.*)?$`)
	recapLine    = regexp.MustCompile(`^(\S+)\s+: (ok=\d+\s+changed=.*)`)
	itemLabel    = regexp.MustCompile(`\((item=.*?)\)(?: => \{.*| *)$`)
)

// reader follows the default console format.
type reader struct {
	lines  []string
	task   string
	events map[string][]string
}

func summarize(output string) string {
	r := reader{lines: strings.Split(output, "\n"), events: map[string][]string{}}
	for len(r.lines) > 0 {
		r.take(r.next())
	}
	var summary strings.Builder
	for _, host := range slices.Sorted(maps.Keys(r.events)) {
		for _, event := range r.events[host] {
			summary.WriteString(host + " | " + event + "\n")
		}
	}
	return summary.String()
}

func (r *reader) next() string {
	line := r.lines[0]
	r.lines = r.lines[1:]
	return line
}

func (r *reader) note(host string, fields ...string) {
	r.events[host] = append(r.events[host], strings.Join(fields, " | "))
}

func (r *reader) take(line string) {
	if m := bannerLine.FindStringSubmatch(line); m != nil {
		r.task = m[2]
		if m[1] != "TASK" {
			r.task = "handler " + r.task
		}
	} else if m := resultLine.FindStringSubmatch(line); m != nil {
		r.result(m[1], m[2], m[3], m[4])
	} else if m := includedLine.FindStringSubmatch(line); m != nil {
		for host := range strings.SplitSeq(m[1], ", ") {
			r.note(host, "included", r.task)
		}
	} else if m := recapLine.FindStringSubmatch(line); m != nil {
		counts := slices.DeleteFunc(strings.Fields("recap "+m[2]), func(count string) bool { return strings.HasSuffix(count, "=0") })
		r.note(m[1], strings.Join(counts, " "))
	}
}

func (r *reader) result(status, host, delegate, rest string) {
	if strings.HasPrefix(rest, ": UNREACHABLE!") {
		status = "unreachable"
	} else if status == "fatal" {
		status = "failed"
	}
	fields := []string{status, r.task}
	if delegate != "" {
		fields[0] += " on " + delegate
	}
	if m := itemLabel.FindStringSubmatch(rest); m != nil {
		fields = append(fields, m[1])
	}
	if strings.HasSuffix(rest, "=> {") {
		if data := r.object(); status == "ok" || status == "changed" {
			fields = append(fields, data)
		}
	}
	r.note(host, fields...)
}

// object puts the rest of an indented JSON object on one line. No string in it spans lines.
func (r *reader) object() string {
	var text strings.Builder
	text.WriteString("{")
	for line := ""; line != "}" && len(r.lines) > 0; {
		line = r.next()
		text.WriteString(strings.TrimLeft(line, " "))
		if strings.HasSuffix(line, ",") {
			text.WriteString(" ")
		}
	}
	return text.String()
}
