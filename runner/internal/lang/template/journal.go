package template

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
)

// journal holds what the lookups of one template gave, so that trying it in the other dialect runs none of them again.
// It also holds the times and the chance that the template drew, of which a lookup's arguments may be made.
type journal struct {
	// open counts the attempts that are under way.
	open    int
	entries []journalEntry
	// unclaimed has the entries that the present try may take, in their order, by their keys.
	unclaimed map[string][]journalEntry
}

type journalEntry struct {
	key   string
	items []any
	err   error
}

// begin starts an attempt, whose entries start at the mark that it returns.
func (j *journal) begin() (mark int) {
	j.open++
	return len(j.entries)
}

func (j *journal) end() {
	j.open--
	if j.open == 0 {
		j.entries = nil
	}
}

// repeat has the lookups in try take the results that were entered since mark, each of them once.
func (j *journal) repeat(mark int, try func()) {
	outer := j.unclaimed
	j.unclaimed = map[string][]journalEntry{}
	for _, entry := range j.entries[mark:] {
		j.unclaimed[entry.key] = append(j.unclaimed[entry.key], entry)
	}
	try()
	j.unclaimed = outer
}

func (j *journal) claim(key string) (journalEntry, bool) {
	waiting := j.unclaimed[key]
	if len(waiting) == 0 {
		return journalEntry{}, false
	}
	j.unclaimed[key] = waiting[1:]
	return waiting[0], true
}

// runOnce runs a lookup of the mode Acts, unless an earlier try of the same template has.
func (t *Templar) runOnce(name string, run LookupFunc, c *LookupCall) ([]any, error) {
	t.acts++
	// Arguments are compared as text, because that 8 was "8" is just how the dialects differ.
	var loose strings.Builder
	for _, argument := range c.Terms {
		loose.WriteString("\x00" + value.Str(argument))
	}
	for option, argument := range c.Options.Fields() {
		loose.WriteString("\x00" + option + "=" + value.Str(argument))
	}
	// That difference may be why it failed, though.
	succeeded, failed := name+loose.String(), name+value.Repr(value.NewList(value.NewList(c.Terms...), c.Options))
	for _, key := range []string{succeeded, failed} {
		if entry, ok := t.journal.claim(key); ok {
			t.taints++
			return slices.Clone(entry.items), entry.err
		}
	}
	divergences := t.divergences
	items, err := run(c)
	switch {
	case t.journal.open == 0:
	case err == nil:
		t.journal.entries = append(t.journal.entries, journalEntry{succeeded, slices.Clone(items), nil})
	case t.divergences == divergences: // or else a variable that it read for itself is to blame
		t.journal.entries = append(t.journal.entries, journalEntry{failed, nil, err})
	}
	return items, err
}

// Retry calls first, and then second if that returns true. The lookups that first has run give second the same results.
func (t *Templar) Retry(first func() (again bool), second func()) {
	mark := t.journal.begin()
	defer t.journal.end()
	if first() {
		t.journal.repeat(mark, second)
	}
}
