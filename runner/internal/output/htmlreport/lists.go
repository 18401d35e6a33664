package htmlreport

import (
	"fmt"
	"strings"

	"hoist/runner/internal/output/grouping"
	"hoist/runner/internal/output/runreport"
)

// Unless it is to have all, the page shows this many of each, so that a browser stays quick.
const (
	maxCards    = 2000
	maxVariants = 50
	maxQuotes   = 1000
	// maxNested bounds the variants and quotes of all cards together. Each card still gets its first few.
	maxNested = 10_000
	fewNested = 3
	// A list of more hosts than this is folded.
	fewHosts = 10
)

// portion is the part of a list that is shown, and a count of the rest.
type portion[T any] struct {
	Shown []T
	More  string
}

func cut[T any](v *view, list []T, most int, count func([]T) string) portion[T] {
	if v.all || len(list) <= most {
		return portion[T]{Shown: list}
	}
	return portion[T]{list[:most], count(list[most:])}
}

func cutNested[T any](v *view, list []T, most int, count func([]T) string) portion[T] {
	part := cut(v, list, min(most, max(fewNested, maxNested-v.nested)), count)
	v.nested += len(part.Shown)
	return part
}

func counter[T any](thing string) func([]T) string {
	return func(rest []T) string { return grouping.Count(len(rest), "more "+thing) }
}

func (v *view) someFailures(list []*runreport.Failure) portion[*runreport.Failure] {
	return cut(v, list, maxCards, runreport.MoreFailures)
}

func (v *view) someResources(list []*grouping.ResourceGroup) portion[*grouping.ResourceGroup] {
	return cut(v, list, maxCards, grouping.MoreResources)
}

func (v *view) someGroups(thing string, list []*runreport.Group) portion[*runreport.Group] {
	return cut(v, list, maxCards, counter[*runreport.Group](thing))
}

func (v *view) someVariants(list []*grouping.Variant) portion[*grouping.Variant] {
	return cutNested(v, list, maxVariants, runreport.MoreVariants)
}

func (v *view) someQuotes(list []*grouping.Quote) portion[*grouping.Quote] {
	return cutNested(v, list, maxQuotes, counter[*grouping.Quote]("wording"))
}

// hostList is a list of hosts. A long one is written once, with its ID, and linked to after that.
type hostList struct {
	Hosts          []string
	ID             string
	Folded, Repeat bool
}

func (v *view) listOf(hosts []string) hostList {
	if len(hosts) <= fewHosts {
		return hostList{Hosts: hosts}
	}
	key := strings.Join(hosts, "\x00")
	_, repeat := v.lists[key]
	if !repeat {
		v.lists[key] = fmt.Sprint("list-", len(v.lists))
	}
	return hostList{Hosts: hosts, ID: v.lists[key], Folded: true, Repeat: repeat}
}
