package action

import (
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/protocol/modspec"
)

// Listing is what the result of a module with the trait ListsResources says beyond its status.
type Listing struct {
	Resources []event.Resource
	Warnings  []string
}

// ListingReader reads a module's result. It is no part of the action, since a background job's result comes after that has returned.
type ListingReader func(data *value.Map, diffMode bool) Listing

var listingReaders = map[string]ListingReader{}

// RegisterListing says how to read the resources that a module lists. Call it from init.
func RegisterListing(module string, read ListingReader) { listingReaders[module] = read }

// ListingOf reads a module's result. It is empty for a module that lists nothing.
func ListingOf(spec *modspec.Spec, data *value.Map, diffMode bool) Listing {
	if !spec.Has(modspec.ListsResources) {
		return Listing{}
	}
	return listingReaders[spec.Name](data, diffMode)
}
