package previewreport

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/output/grouping"
	"hoist/runner/internal/output/screen"
)

// place writes a path from the working folder, if it is inside that.
func place(file string, line int) string {
	if dir, err := os.Getwd(); err == nil {
		file = strings.TrimPrefix(file, dir+string(filepath.Separator))
	}
	return grouping.Place(file, line)
}

// Safe returns text as one line that can neither steer a terminal, nor be shown in another order than it is written.
func Safe(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '\n':
			out.WriteString(`\n`)
		case unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
	}
	return screen.Sanitize(out.String())
}

// Lines splits text, and makes each line safe.
func Lines(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, Safe(strings.TrimSuffix(line, "\n")))
	}
	return lines
}

// String is as in "add file /etc/motd (mode 0644)".
func (c Change) String() string {
	c.Name = cmp.Or(c.Name, "(hidden by no_log)")
	text := c.Change.String()
	if c.Detail != "" {
		text += " (" + c.Detail + ")"
	}
	if c.Delegate != "" {
		text += " on " + c.Delegate
	}
	return text
}

// String is as in `"build" (site.yml:7) runs a command`.
func (c *Cause) String() string {
	if c.File == "" {
		return `"` + c.Title + `" ` + c.Reason
	}
	return `"` + c.Title + `" (` + c.Place() + ") " + c.Reason
}

// Effect is as in "2 unknown and 14 assumed results".
func (c *Cause) Effect() string {
	switch {
	case c.Assumed == 0:
		return grouping.Count(c.Unknown, "unknown result")
	case c.Unknown == 0:
		return grouping.Count(c.Assumed, "assumed result")
	}
	return fmt.Sprintf("%d unknown and %s", c.Unknown, grouping.Count(c.Assumed, "assumed result"))
}

func (c Counts) String() string {
	return fmt.Sprintf("%d to add, %d to change, %d to remove", c.Add, c.Change, c.Remove)
}

// String is as in "2 to add, 0 to change, 0 to remove; 3 changed tasks, 1 unknown task".
func (p Prospect) String() string {
	var tasks []string
	count := func(n int, thing string) {
		if n > 0 {
			tasks = append(tasks, grouping.Count(n, thing))
		}
	}
	count(p.ChangedTasks, "changed task")
	count(p.UnknownTasks, "unknown task")
	if p.Unreachable {
		tasks = append(tasks, "unreachable")
	} else {
		count(p.FailedTasks, "failed task")
	}
	switch {
	case p.Counts == Counts{} && tasks == nil:
		return "no changes"
	case p.Counts == Counts{}:
		return strings.Join(tasks, ", ")
	case tasks == nil:
		return p.Counts.String()
	}
	return p.Counts.String() + "; " + strings.Join(tasks, ", ")
}

// DescribeResource is as in "would change File[/etc/motd] at site.pp:3: mode: 0600 -> 0644".
func DescribeResource(r event.Resource) string {
	text := string(r.Status) + " " + r.Name
	if r.Status == event.ResourcePending {
		text = "would change " + r.Name
	}
	if r.File != "" {
		text += " at " + grouping.Place(r.File, r.Line)
	}
	if changes := grouping.DescribeChanges(r); len(changes) > 0 {
		text += ": " + strings.Join(changes, "; ")
	}
	return text
}
