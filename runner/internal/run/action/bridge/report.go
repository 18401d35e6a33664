package bridge

import (
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/run/action"
)

func init() {
	action.RegisterListing("puppet", readReport)
	action.RegisterListing("puppet_apply", readReport)
}

// readReport reads the fields of a puppet.Report.
func readReport(data *value.Map, diffMode bool) action.Listing {
	listing := action.Listing{Warnings: value.Strs(data.At("puppet_warnings"))}
	for _, fields := range mappingsAt(data, "resources") {
		resource := event.Resource{
			Name: textAt(fields, "resource"), Status: event.ResourceStatus(textAt(fields, "status")),
			File: textAt(fields, "file"), Cause: textAt(fields, "cause"),
		}
		resource.Line, _ = fields.At("line").(int)
		if diffMode {
			resource.Diff = textAt(fields, "diff")
		}
		for _, change := range mappingsAt(fields, "changes") {
			resource.Changes = append(resource.Changes, event.PropertyChange{
				Property: textAt(change, "property"), Old: textAt(change, "old"), New: textAt(change, "new"), Message: textAt(change, "message"),
			})
		}
		listing.Resources = append(listing.Resources, resource)
	}
	return listing
}

func mappingsAt(data *value.Map, key string) []*value.Map {
	var found []*value.Map
	for _, item := range value.Listify(data.At(key)) {
		if mapping, ok := item.(*value.Map); ok {
			found = append(found, mapping)
		}
	}
	return found
}

func textAt(data *value.Map, key string) string {
	text, _ := value.Text(data.At(key))
	return text
}
