package task

import (
	"slices"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/run/action"
)

// joinListings adds what earlier attempts changed and warned of to the latest one's listing. What failed or was pending then is for the latest to tell.
func joinListings(earlier, latest action.Listing) action.Listing {
	if len(earlier.Resources)+len(earlier.Warnings) == 0 {
		return latest
	}
	repeated := map[string]event.Resource{}
	for _, resource := range latest.Resources {
		repeated[resource.Name] = resource
	}
	changed := slices.DeleteFunc(slices.Clone(earlier.Resources), func(then event.Resource) bool {
		now := repeated[then.Name]
		return then.Status != event.ResourceChanged || now.Status == then.Status && slices.Equal(now.Changes, then.Changes)
	})
	warned := map[string]bool{}
	for _, warning := range latest.Warnings {
		warned[warning] = true
	}
	warnings := slices.DeleteFunc(slices.Clone(earlier.Warnings), func(warning string) bool { return warned[warning] })
	return action.Listing{Resources: append(changed, latest.Resources...), Warnings: append(warnings, latest.Warnings...)}
}
