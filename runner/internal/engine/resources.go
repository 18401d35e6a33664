package engine

import (
	"hoist/runner/internal/event"
	"hoist/runner/internal/value"
)

// managed is what the result of a module with the trait ListsResources says beyond its status.
type managed struct {
	resources []event.Resource
	warnings  []string
}

func readManaged(data *value.Map, diffMode bool) managed {
	var m managed
	for _, warning := range value.Listify(data.At("puppet_warnings")) {
		m.warnings = append(m.warnings, value.Str(warning))
	}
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
		m.resources = append(m.resources, resource)
	}
	return m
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
