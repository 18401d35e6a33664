package record

import (
	"crypto/sha256"
	"encoding/json"
	"slices"

	"hoist/runner/internal/base/event"
)

// resourceRoom is how many bytes of resources a record takes. Values and diffs may fill only the first half.
const resourceRoom = 128 << 20

// Resource is what became of one resource, on all the hosts whose results give its number.
type Resource struct {
	Name    string   `json:"name"`
	Status  string   `json:"status"`
	File    string   `json:"file,omitempty"`
	Line    int      `json:"line,omitempty"`
	Changes []Change `json:"changes,omitempty"`
	Cause   string   `json:"cause,omitempty"`
	Diff    string   `json:"diff,omitempty"`
	// Cut says that it had changes or a diff, and the record no room for them.
	Cut bool `json:"cut,omitempty"`
}

// Change is one property of a resource.
type Change struct {
	Property string `json:"property,omitempty"`
	Old      string `json:"old,omitempty"`
	New      string `json:"new,omitempty"`
	Message  string `json:"msg,omitempty"`
}

// Event returns the resource as the run reported it, less what was cut.
func (r *Resource) Event() event.Resource {
	told := event.Resource{Name: r.Name, Status: event.ResourceStatus(r.Status), File: r.File, Line: r.Line, Cause: r.Cause, Diff: r.Diff}
	for _, change := range r.Changes {
		told.Changes = append(told.Changes, event.PropertyChange(change))
	}
	return told
}

func resourceOf(r event.Resource) *Resource {
	kept := &Resource{
		Name: clip(r.Name, maxText), Status: string(r.Status), File: clip(r.File, maxText), Line: r.Line,
		Cause: clip(r.Cause, maxText), Diff: clip(r.Diff, maxDiff),
	}
	for _, c := range r.Changes {
		kept.Changes = append(kept.Changes, Change{clip(c.Property, maxValue), clip(c.Old, maxValue), clip(c.New, maxValue), clip(c.Message, maxValue)})
	}
	return kept
}

// resourceTable numbers the resources of a record, so that what happened alike on many hosts is written once.
type resourceTable struct {
	numbers    map[[sha256.Size]byte]int
	used, room int
}

// attach gives a result its resources, and returns the lines that must come before it.
func (t *resourceTable) attach(result *Line, resources []event.Resource) (added []*Line) {
	// Failures get what room is left.
	hasFailed := func(r event.Resource) bool { return r.Status == event.ResourceFailed }
	others := slices.DeleteFunc(slices.Clone(resources), hasFailed)
	failed := slices.DeleteFunc(slices.Clone(resources), func(r event.Resource) bool { return !hasFailed(r) })
	for _, told := range append(failed, others...) {
		resource := resourceOf(told)
		number, isNew := t.number(resource, t.room/2)
		if number == 0 {
			resource.Cut = len(resource.Changes) > 0 || resource.Diff != ""
			resource.Changes, resource.Diff = nil, ""
			number, isNew = t.number(resource, t.room)
		}
		if number == 0 {
			result.ResourcesCut++
			continue
		}
		if isNew {
			added = append(added, &Line{Type: TypeResource, At: result.At, Number: number, Resource: resource})
		}
		result.Resources = append(result.Resources, number)
	}
	return added
}

// number returns 0 for a new resource that would take the table past limit.
func (t *resourceTable) number(resource *Resource, limit int) (number int, isNew bool) {
	const restOfLine = 64
	text, _ := json.Marshal(resource) // it holds nothing that could fail
	digest := sha256.Sum256(text)
	if known := t.numbers[digest]; known != 0 {
		return known, false
	}
	size := len(text) + restOfLine
	if t.used+size > limit {
		return 0, false
	}
	if t.numbers == nil {
		t.numbers = map[[sha256.Size]byte]int{}
	}
	t.used += size
	t.numbers[digest] = len(t.numbers) + 1
	return len(t.numbers), true
}
