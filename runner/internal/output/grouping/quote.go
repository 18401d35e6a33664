package grouping

import (
	"slices"
	"strings"
)

// Quote is what some hosts said, to the letter.
type Quote struct {
	Fields []Field
	Hosts  []string
}

// Quotes returns the hosts' own words for some members of a cause. It is nil if the cause has all of them already.
func (c *Cause) Quotes(statements []Statement, members []int) []*Quote {
	var quotes Index[string, Quote]
	for _, i := range members {
		fields := slices.Concat(statements[i].Fields, statements[i].Aside)
		quote := quotes.At(exactKey(fields))
		quote.Fields = fields
		quote.Hosts = append(quote.Hosts, statements[i].Host.Name)
	}
	if len(quotes.All) == 1 && slices.Equal(quotes.All[0].Fields, c.Fields) {
		return nil
	}
	for _, quote := range quotes.All {
		quote.Hosts = Distinct(quote.Hosts)
	}
	slices.SortStableFunc(quotes.All, func(a, b *Quote) int { return strings.Compare(a.Hosts[0], b.Hosts[0]) })
	return quotes.All
}
