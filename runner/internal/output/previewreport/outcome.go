package previewreport

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/output/reporter"
)

// Outcome is the part of a result that the report keeps. Results that are alike share one.
type Outcome struct {
	Status                        Status
	Unreachable, Ignored, Rescued bool
	// Ran says that the task was really run.
	Ran      bool
	Delegate string
	Changes  []Change
	// Diffs has a unified diff for each thing that has one.
	Diffs     []string
	Resources []event.Resource
	// Message is why the task fails or is unknown, or what it prints.
	Message string

	// foreseesChange is what --fail-on-change asks.
	foreseesChange bool
	// messages has the parts of Message, until the task ends.
	messages []string
}

// Change is one thing that a task would add, change or remove. Its name is empty if no_log hides it.
type Change struct {
	event.Change
	// Delegate has the thing, if the task's own host does not. The items of a loop may each have another.
	Delegate string

	thing uint64
}

func (o *Outcome) altersHost() bool { return len(o.Changes)+len(o.Resources) > 0 }

// add takes in a loop's item, or the result that ends the task.
func (o *Outcome) add(r *event.Result, seen *event.Foresight, diffContext int) {
	for i, change := range seen.Changes {
		o.Changes = append(o.Changes, Change{change, delegateOf(r), seen.Things[i]})
	}
	o.Resources = append(o.Resources, r.Resources...)
	o.Ran = o.Ran || seen.Ran
	if seen.Certainty == event.Unknown {
		o.foreseesChange = o.foreseesChange || len(seen.Changes) > 0
	} else {
		o.foreseesChange = o.foreseesChange || r.Changed
	}
	if !r.Looped && (r.Changed || len(seen.Changes) > 0) {
		o.addDiffs(r.Diffs, seen.Changes, diffContext)
	}
	message := messageOf(r, seen)
	if message == "" {
		return
	}
	if r.IsItem && !r.NoLog {
		message = "(item=" + value.Str(r.Label) + ") " + message
	}
	o.messages = append(o.messages, message)
}

func (o *Outcome) addDiffs(diffs []*value.Map, changes []event.Change, context int) {
	for _, diff := range diffs {
		if len(changes) > 0 && tellsOnlyState(diff) {
			continue
		}
		diff = diff.Clone()
		// A file's name must not pass for lines of its diff.
		for _, key := range []string{"before_header", "after_header"} {
			if diff.Has(key) {
				diff.Set(key, strings.ReplaceAll(diff.StrOr(key, ""), "\n", `\n`))
			}
		}
		if text := strings.TrimRight(reporter.DiffText([]*value.Map{diff}, context), "\n"); text != "" {
			o.Diffs = append(o.Diffs, text+"\n")
		}
	}
}

// tellsOnlyState reports whether a diff says no more than a change does: that a path comes or goes.
func tellsOnlyState(diff *value.Map) bool {
	after, _ := diff.At("after").(*value.Map)
	return after.Len() == 2 && after.Has("path") && after.Has("state")
}

// end takes the rest from the result that ends the task.
func (o *Outcome) end(r *event.Result) {
	o.Unreachable, o.Ignored, o.Rescued = r.Status == event.Unreachable, r.Ignored, r.Rescued
	o.Delegate = delegateOf(r)
	o.Message, o.messages = strings.Join(slices.Compact(o.messages), "\n"), nil
	switch {
	case r.Status == event.Failed || o.Unreachable:
		o.Status = Failed
	case r.Status == event.Skipped:
		o.Status = Skipped
	case r.Changed:
		o.Status = Changed
	default:
		o.Status = OK
	}
}

func delegateOf(r *event.Result) string {
	if r.Delegate == r.Host {
		return ""
	}
	return r.Delegate
}

// digest is the same for outcomes that are alike, and for no others.
func (o *Outcome) digest() (sum [sha256.Size]byte) {
	hash := sha256.New()
	_, _ = fmt.Fprintf(hash, "%#v", *o)
	hash.Sum(sum[:0])
	return sum
}

func messageOf(r *event.Result, seen *event.Foresight) string {
	switch {
	case r.Looped && (r.NoLog || r.Data.Has("results")):
		return "" // its items have spoken
	case r.Status == event.Failed || r.Status == event.Unreachable:
		return failureOf(r)
	case r.Style == event.Printed && r.Status == event.OK:
		return printed(reporter.Printed(r.Data))
	case seen.Certainty == event.Unknown:
		return obstacle(r.Data.StrOr("msg", ""), seen.Cause)
	}
	return ""
}

// obstacle is an unknown result's message, unless that only says again what its cause does.
func obstacle(message string, cause *event.Cause) string {
	if cause != nil && cause.Reason != "" && strings.HasSuffix(message, cause.Reason) {
		return ""
	}
	return message
}

func failureOf(r *event.Result) string {
	lines := []string{reporter.FailureText(r)}
	for _, key := range []string{"assertion", "rc", "stdout", "stderr", "module_stdout", "module_stderr"} {
		text := strings.TrimSpace(r.Data.StrOr(key, ""))
		if text != "" && (key == "rc" || !strings.Contains(lines[0], text)) {
			lines = append(lines, key+": "+text)
		}
	}
	return strings.Join(lines, "\n")
}

func printed(data *value.Map) string {
	var lines []string
	for key, v := range data.All() {
		text, isText := value.Text(v)
		if !isText || text == "" {
			text = value.JSON(v, value.JSONOptions{SortKeys: true, Pretty: true, Indent: "  "})
		}
		if key != "msg" {
			text = value.Str(key) + ": " + text
		}
		lines = append(lines, text)
	}
	return strings.Join(lines, "\n")
}
