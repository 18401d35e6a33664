package task

import (
	"slices"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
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

// after adds what earlier attempts changed and warned of. What failed or was pending then is for this attempt to tell.
func (m managed) after(earlier managed) managed {
	repeated := map[string]event.Resource{}
	for _, resource := range m.resources {
		repeated[resource.Name] = resource
	}
	changed := slices.DeleteFunc(slices.Clone(earlier.resources), func(then event.Resource) bool {
		now := repeated[then.Name]
		return then.Status != event.ResourceChanged || now.Status == then.Status && slices.Equal(now.Changes, then.Changes)
	})
	warned := map[string]bool{}
	for _, warning := range m.warnings {
		warned[warning] = true
	}
	warnings := slices.DeleteFunc(slices.Clone(earlier.warnings), func(warning string) bool { return warned[warning] })
	return managed{resources: append(changed, m.resources...), warnings: append(warnings, m.warnings...)}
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
