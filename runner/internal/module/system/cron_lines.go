package system

import (
	"fmt"
	"slices"
	"strings"

	"hoist/runner/internal/base/once"
	"hoist/runner/internal/module/textfile"
)

// jobMarker precedes a job's name on the line above it. It is Ansible's, so that either tool finds the other's jobs.
const jobMarker = "#Ansible: "

// cronVariable matches a line that sets one. Its name may be indented or quoted, and have blanks after it.
var cronVariable = once.Regexp(`^\s*(?:"([^"=]+)"|'([^'=]+)'|([^\s=#][^\s=]*))\s*=`)

// cronJob matches the start of a job, which may be commented out.
var cronJob = once.Regexp(`^[\s#]*-?(@\w+|[\d*~H]\S*\s+[\d*~H]\S*(\s+\S+){3})\s`)

// plainCronLine drops what a Windows editor adds. cron takes both for part of the line, which breaks it.
func plainCronLine(line string) string { return textfile.Bare(strings.TrimPrefix(line, textfile.BOM)) }

func variableName(line string) string {
	match := cronVariable().FindStringSubmatch(plainCronLine(line))
	if match == nil {
		return ""
	}
	return strings.Join(match[1:], "")
}

func jobName(line string) (name string, isMarker bool) {
	name, isMarker = strings.CutPrefix(strings.TrimLeft(plainCronLine(line), textfile.Blanks), strings.TrimSpace(jobMarker))
	return strings.TrimSpace(name), isMarker
}

func cronNames(lines []string) (jobs, variables []string) {
	for _, line := range lines {
		if name, isMarker := jobName(line); isMarker {
			jobs = append(jobs, name)
		} else if name := variableName(line); name != "" {
			variables = append(variables, name)
		}
	}
	return jobs, variables
}

// isJob reports whether the line under a marker belongs to it. It does not if somebody deleted the job alone.
func isJob(line string) bool {
	text := strings.TrimSpace(line)
	return cronJob().MatchString(line) || text != "" && text[0] != '#' && variableName(line) == ""
}

// placeJob puts entry, a marker and its job, in place of all jobs of that name. A nil entry removes them.
// If the first is right, another command under that name is somebody's copy, and stays.
func placeJob(lines []string, name string, entry []string) (edited []string) {
	place, orphan, isRight := -1, -1, false
	for len(lines) > 0 {
		size := jobSize(lines, name, entry)
		switch {
		case size == 0:
			edited = append(edited, lines[0])
			size = 1
		case size == 1:
			orphan = len(edited)
		case place < 0:
			place, isRight = len(edited), startsWithJob(lines, entry)
		case isRight && !startsWithJob(lines, entry):
			edited = append(edited, lines[:size]...)
		}
		lines = lines[size:]
	}
	if entry == nil {
		return edited
	}
	if place >= 0 {
		return slices.Insert(edited, place, entry...)
	}
	if adopted, ok := adoptJob(edited, entry); ok {
		return adopted
	}
	if orphan >= 0 {
		return slices.Insert(edited, orphan, entry...)
	}
	return append(edited, entry...)
}

// jobSize counts the lines of the named job, if lines start with it.
func jobSize(lines []string, name string, entry []string) int {
	marked, isMarker := jobName(lines[0])
	switch {
	case !isMarker || marked != strings.TrimSpace(name):
		return 0
	case startsWithJob(lines, entry):
		return len(entry)
	case len(lines) > 1 && isJob(lines[1]):
		return 2
	}
	return 1
}

// startsWithJob reports whether the entry's job follows the marker that lines start with.
func startsWithJob(lines, entry []string) bool {
	isPlain := func(line, wanted string) bool { return plainCronLine(line) == wanted }
	return entry != nil && len(lines) >= len(entry) && slices.EqualFunc(lines[1:len(entry)], entry[1:], isPlain)
}

// adoptJob gives its marker to the same job with no name, which would else run twice.
func adoptJob(lines, entry []string) (edited []string, ok bool) {
	for at, line := range lines {
		if !sameJob(plainCronLine(line), entry[1]) {
			continue
		}
		owner, isOwned := "", false
		if at > 0 {
			owner, isOwned = jobName(lines[at-1])
		}
		switch {
		case !isOwned:
			return slices.Replace(lines, at, at+1, entry...), true
		case owner == "None":
			return slices.Replace(lines, at-1, at+1, entry...), true
		}
	}
	return lines, false
}

// sameJob ignores the blanks between the fields of the schedule, and not those within the command.
func sameJob(a, b string) bool {
	fields := 5
	if strings.HasPrefix(b, "@") {
		fields = 1
	}
	for range fields {
		var fieldA, fieldB string
		fieldA, a = textfile.CutField(a)
		fieldB, b = textfile.CutField(b)
		if fieldA != fieldB {
			return false
		}
	}
	return strings.Trim(a, textfile.Blanks) == strings.Trim(b, textfile.Blanks)
}

// setVariable rewrites the lines that set a variable. If the first is right, one below a job is there for the jobs
// that follow it, and stays.
func setVariable(lines []string, name, setting string) []string {
	first := slices.IndexFunc(lines, func(line string) bool { return variableName(line) == name })
	isRight := plainCronLine(lines[first]) == setting
	for i := first; i < len(lines); i++ {
		if variableName(lines[i]) == name {
			lines[i] = setting
		} else if isRight && isJob(lines[i]) {
			break
		}
	}
	return lines
}

// variableLine quotes a value in a way that cron reads back. It knows no escapes.
func variableLine(name, value string) (string, error) {
	switch {
	case strings.ContainsAny(value, "\r\n"):
		return "", fmt.Errorf("the value of %s must be one line", name)
	case !strings.Contains(value, `"`):
		return name + `="` + value + `"`, nil
	case !strings.Contains(value, "'"):
		return name + "='" + value + "'", nil
	case strings.ContainsAny(value[:1], `"'`) || value != strings.TrimSpace(value):
		return "", fmt.Errorf("cron cannot read the value of %s: it has both kinds of quote, and starts with one or has blanks around it", name)
	}
	return name + "=" + value, nil
}
