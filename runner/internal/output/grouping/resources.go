package grouping

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"hoist/runner/internal/base/event"
)

// ResourceGroup is the hosts on which one resource had one status and, if it failed, one cause.
type ResourceGroup struct {
	Name   string
	Status event.ResourceStatus
	// Cause is nil if the resource gave none.
	Cause *Cause
	// Quotes are the hosts' own words, if the cause has placeholders.
	Quotes []*Quote
	Hosts  []string
	// Variants tell apart the hosts that differ in anything else, the commonest first.
	Variants []*Variant
}

// Variant is what some hosts of a group have in common, to the letter.
type Variant struct {
	// Place is the manifest and its line.
	Place   string
	Changes []string
	Diff    string
	Hosts   []string
}

// Resources gathers the resources of a run. The zero value is ready.
type Resources struct {
	byName Index[resourceKey, resource]
}

type resourceKey struct {
	name   string
	status event.ResourceStatus
}

type variantKey struct {
	file          string
	line          int
	changes, diff string
}

type resource struct {
	resourceKey
	variants    Index[variantKey, Variant]
	occurrences []occurrence
}

// occurrence is a resource on one host. Its variant has no hosts: those are sorted out by cause.
type occurrence struct {
	host    Host
	time    time.Time
	cause   string
	variant *Variant
}

// Add notes a resource that a host reported at some time.
func (r *Resources) Add(host Host, when time.Time, added event.Resource) {
	key := resourceKey{added.Name, added.Status}
	known := r.byName.At(key)
	known.resourceKey = key
	changes := DescribeChanges(added)
	variant := known.variants.At(variantKey{added.File, added.Line, string(appendKey(nil, changes...)), added.Diff})
	*variant = Variant{Place: Place(added.File, added.Line), Changes: changes, Diff: added.Diff}
	known.occurrences = append(known.occurrences, occurrence{host, when, added.Cause, variant})
}

// DescribeChanges has a few words for each property that changed, as in "mode: 0600 -> 0644".
func DescribeChanges(r event.Resource) []string {
	var changes []string
	for _, change := range r.Changes {
		text := change.Message
		switch {
		case change.Old != "" || change.New != "":
			text = cmp.Or(change.Old, "''") + " -> " + cmp.Or(change.New, "''")
		case r.Cause != "" && strings.Contains(text, r.Cause), strings.Contains(r.Cause, text):
			text = ""
		}
		if change.Property != "" && text != "" {
			text = ": " + text
		}
		if change.Property+text != "" {
			changes = append(changes, change.Property+text)
		}
	}
	return changes
}

// Groups returns failures first, then changes, then what was skipped. Within each, those on most hosts come first.
func (r *Resources) Groups() []*ResourceGroup {
	var groups []*ResourceGroup
	for _, known := range r.byName.All {
		groups = append(groups, known.groups()...)
	}
	order := []event.ResourceStatus{event.ResourceFailed, event.ResourceChanged, event.ResourcePending, event.ResourceSkipped}
	slices.SortStableFunc(groups, func(a, b *ResourceGroup) int {
		return cmp.Or(slices.Index(order, a.Status)-slices.Index(order, b.Status), len(b.Hosts)-len(a.Hosts), strings.Compare(a.Name, b.Name))
	})
	failed := 0
	for failed < len(groups) && groups[failed].Status == event.ResourceFailed {
		failed++
	}
	NewHostsFirst(groups[:failed], func(g *ResourceGroup) []string { return g.Hosts })
	return groups
}

func (r *resource) groups() []*ResourceGroup {
	statements := make([]Statement, len(r.occurrences))
	for i, seen := range r.occurrences {
		statements[i] = Statement{Host: seen.host, Time: seen.time, Fields: []Field{{Text: seen.cause}}}
	}
	var groups []*ResourceGroup
	for _, cause := range Causes(statements) {
		group := &ResourceGroup{Name: r.name, Status: r.status}
		if cause.Fields[0].Text != "" {
			group.Cause, group.Quotes = cause, cause.Quotes(statements, cause.Members)
		}
		var variants Index[*Variant, Variant]
		for _, i := range cause.Members {
			seen := r.occurrences[i]
			variant := variants.At(seen.variant)
			if variant.Hosts == nil {
				*variant = *seen.variant
			}
			variant.Hosts = append(variant.Hosts, seen.host.Name)
			group.Hosts = append(group.Hosts, seen.host.Name)
		}
		group.Variants = variants.All
		group.sort()
		groups = append(groups, group)
	}
	return groups
}

func (g *ResourceGroup) sort() {
	g.Hosts = Distinct(g.Hosts)
	for _, variant := range g.Variants {
		variant.Hosts = Distinct(variant.Hosts)
	}
	slices.SortStableFunc(g.Variants, func(a, b *Variant) int {
		return cmp.Or(len(b.Hosts)-len(a.Hosts), strings.Compare(a.Hosts[0], b.Hosts[0]))
	})
}

// Headline is as in "File[/etc/ntp.conf] changed on 212 hosts".
func (g *ResourceGroup) Headline() string {
	return fmt.Sprintf("%s %s on %s", g.Name, verb(g.Status), Count(len(g.Hosts), "host"))
}

func verb(status event.ResourceStatus) string {
	switch status {
	case event.ResourcePending:
		return "would change"
	case event.ResourceSkipped:
		return "was skipped"
	}
	return string(status)
}

// MoreResources counts groups that are not shown, as in "42 more resources: 2 failed, 40 changed".
func MoreResources(groups []*ResourceGroup) string {
	var statuses []event.ResourceStatus
	counts := map[event.ResourceStatus]int{}
	for _, group := range groups {
		if counts[group.Status] == 0 {
			statuses = append(statuses, group.Status)
		}
		counts[group.Status]++
	}
	var parts []string
	for _, status := range statuses {
		parts = append(parts, fmt.Sprintf("%d %s", counts[status], strings.TrimPrefix(verb(status), "was ")))
	}
	return Count(len(groups), "more resource") + ": " + strings.Join(parts, ", ")
}
