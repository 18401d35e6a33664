package reporter

import (
	"time"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/output/grouping"
	"hoist/runner/internal/output/screen"
)

// The recap has this many lines of resources, and about this many bytes of a name or a cause.
const (
	recapResources = 20
	recapWidth     = 400
)

// noteResources keeps what the recap says of a result's resources, which is less than the report does.
func (d *defaultFormat) noteResources(r *event.Result) {
	for _, resource := range r.Resources {
		brief := event.Resource{Name: resource.Name, Status: resource.Status, Cause: resource.Cause}
		d.resources.Add(grouping.Host{Name: r.Host, Address: r.HostAddress}, time.Now(), brief)
	}
}

// recapResources follows Ansible's recap on stderr, which leaves stdout as scripts expect it.
func (d *defaultFormat) recapResources() {
	groups := d.resources.Groups()
	if len(groups) == 0 {
		return
	}
	tones := map[event.ResourceStatus]screen.Tone{event.ResourceFailed: screen.Failed, event.ResourceSkipped: screen.Skipped}
	shown := min(len(groups), recapResources)
	for _, group := range groups[:shown] {
		tone, known := tones[group.Status]
		d.ownLine(choose(known, tone, screen.Changed), resourceSummary(group))
	}
	if rest := groups[shown:]; len(rest) > 0 {
		d.ownLine(screen.Verbose, "and "+grouping.MoreResources(rest))
	}
	if d.cfg.KeepRuns > 0 {
		d.ownLine(screen.Verbose, choose(shown < len(groups), "hoist report --all", "hoist report")+" has each resource's hosts, values and manifest line")
	}
}

func resourceSummary(group *grouping.ResourceGroup) string {
	text := grouping.Shorten(group.Headline(), recapWidth)
	if group.Status != event.ResourceFailed {
		return text
	}
	text += " (" + event.SomeOf(group.Hosts) + ")"
	if group.Cause == nil {
		return text
	}
	excerpt := group.Cause.Excerpt(0)
	text += ": " + grouping.Shorten(excerpt.Headline, recapWidth)
	if excerpt.Omitted > 0 {
		text += " (and " + grouping.Count(excerpt.Omitted, "more line") + ")"
	}
	return text
}
