package story

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"hoist/runner/internal/record"
)

// Group is the hosts that had one thing happen to them: a failure, a stop or a diff.
type Group struct {
	// Task is nil for stops.
	Task *Task
	// Cause is the gist of the first host's failure, the reason for a stop, or the diff.
	Cause       string
	Unreachable bool
	Hosts       []string
	// Samples are the first few failures in full.
	Samples []*record.Line
}

const maxSamples = 5

type groupKey struct {
	task *Task
	text string
}

type grouping struct {
	groups  []*Group
	byKey   map[groupKey]*Group
	members map[member]bool
}

type member struct {
	group *Group
	host  string
}

func (g *grouping) add(key groupKey, first Group, host string) *Group {
	if g.byKey == nil {
		g.byKey, g.members = map[groupKey]*Group{}, map[member]bool{}
	}
	group := g.byKey[key]
	if group == nil {
		group = &first
		g.byKey[key], g.groups = group, append(g.groups, group)
	}
	if !g.members[member{group, host}] {
		g.members[member{group, host}] = true
		group.Hosts = append(group.Hosts, host)
	}
	return group
}

// particulars are what differs between hosts that fail for one reason: addresses, times, process ids, temporary names.
var particulars = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[0-9a-f]{8,}|\d+([.:-]\d+)+|\d{4,}`) })

func (g *grouping) addFailure(task *Task, line *record.Line) {
	if line.Output == nil {
		line.Output = &record.Output{}
	}
	first := Group{Task: task, Cause: gist(line.Output), Unreachable: line.Status == record.StatusUnreachable}
	key := groupKey{task, particulars().ReplaceAllString(withoutName(first.Cause, line.Host), "#")}
	if first.Unreachable {
		key.task = nil // the task that finds a host gone is not the cause
	}
	if group := g.add(key, first, line.Host); len(group.Samples) < maxSamples {
		group.Samples = append(group.Samples, line)
	}
}

// withoutName replaces a host's name where it stands as a word.
func withoutName(text, host string) string {
	isInWord := func(b byte) bool { return b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'z' }
	var out strings.Builder
	for host != "" {
		before, after, found := strings.Cut(text, host)
		if !found {
			break
		}
		out.WriteString(before)
		if before != "" && isInWord(before[len(before)-1]) || after != "" && isInWord(after[0]) {
			out.WriteString(host)
		}
		text = after
	}
	return out.String() + text
}

// gist is one line that says why: the message, and what the command said last.
func gist(out *record.Output) string {
	const limit = 300
	short := func(text string) string {
		if text = strings.TrimSpace(text); len(text) > limit {
			return strings.ToValidUTF8(text[:limit], "") + "..."
		}
		return text
	}
	message, _, _ := strings.Cut(strings.TrimSpace(out.Message), "\n")
	said := cmp.Or(strings.TrimSpace(out.Stderr), strings.TrimSpace(out.Stdout))
	said = strings.TrimSpace(said[strings.LastIndexByte(said, '\n')+1:])
	if out.RC != nil && (message == "" || strings.Contains(message, "non-zero return code")) {
		message = fmt.Sprintf("exit status %d", *out.RC)
	}
	if message == "" || said == "" || strings.Contains(message, said) {
		return short(cmp.Or(message, said))
	}
	return short(message) + ": " + short(said)
}

func (g *grouping) largestFirst() []*Group {
	for _, group := range g.groups {
		slices.Sort(group.Hosts)
	}
	slices.SortStableFunc(g.groups, func(a, b *Group) int { return len(b.Hosts) - len(a.Hosts) })
	return g.groups
}
