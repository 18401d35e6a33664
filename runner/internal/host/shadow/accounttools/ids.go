package accounttools

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"hoist/runner/internal/host"
)

// idRange holds both of its ends.
type idRange struct{ low, high int }

func (r idRange) has(id int) bool { return r.low <= id && id <= r.high }

func validID(id int) bool { return id >= 0 && int64(id) < math.MaxUint32 }

// kindOf is the word for a database's numbers in login.defs.
func kindOf(database string) string {
	if database == host.Group {
		return "GID"
	}
	return "UID"
}

func (t *tool) tableOf(database string) *table {
	if database == host.Group {
		return t.group
	}
	return t.passwd
}

func (t *tool) ordinaryRange(database string) idRange {
	kind := kindOf(database)
	r := idRange{t.logins.number(kind+"_MIN", 1000), t.logins.number(kind+"_MAX", 60000)}
	if database != t.Database {
		return r
	}
	for _, bound := range []*int{t.LowestID, t.HighestID} {
		if bound != nil && !validID(*bound) {
			t.assume("with a bound that is no " + kind)
		}
	}
	return idRange{*cmp.Or(t.LowestID, &r.low), *cmp.Or(t.HighestID, &r.high)}
}

// newRange is where the job's account gets its number from.
func (t *tool) newRange(database string) idRange {
	ordinary, kind := t.ordinaryRange(database), kindOf(database)
	if !t.System {
		return ordinary
	}
	return idRange{t.logins.number("SYS_"+kind+"_MIN", 101), t.logins.number("SYS_"+kind+"_MAX", ordinary.low-1)}
}

// isTaken asks the name service too, as the tools do.
func (t *tool) isTaken(database string, id int) bool {
	return t.c.FindAccount(database, host.FieldID, strconv.Itoa(id)) != nil
}

// freeID goes on from the numbers that are in use: upwards, or downwards for the system. Only at the end of the range does it fill a gap.
func (t *tool) freeID(database string) (int, error) {
	r := t.newRange(database)
	used := map[int]bool{}
	lowest, highest := r.high+1, r.low-1
	for _, entry := range t.tableOf(database).entries() {
		if id := entry.Number(host.FieldID); r.has(id) {
			used[id] = true
			lowest, highest = min(lowest, id), max(highest, id)
		}
	}
	starts, step := []int{highest + 1, r.low}, 1
	switch {
	case t.usesBusyBox():
		starts = starts[1:]
	case t.System:
		starts, step = []int{lowest - 1, r.high}, -1
	}
	for _, start := range starts {
		for id := start; r.has(id); id += step {
			if !used[id] && !t.isTaken(database, id) {
				return id, nil
			}
		}
	}
	return 0, t.fail(statusIDInUse, "Can't get unique %[1]s (no more available %[1]ss)", kindOf(database))
}

// ownGroupID is the user's own number, if a group may have that.
func (t *tool) ownGroupID(uid int) (int, error) {
	allowed := t.newRange(host.Group)
	if t.System {
		allowed.low = 1
	}
	if allowed.has(uid) && !t.isTaken(host.Group, uid) {
		return uid, nil
	}
	return t.freeID(host.Group)
}

// addSubordinates gives a new user the first run of subordinate numbers that is free. kind is UID or GID.
func (t *tool) addSubordinates(ranges *table, kind string) error {
	const fieldStart, fieldCount = 1, 2
	count := t.logins.number("SUB_"+kind+"_COUNT", 65536)
	if !ranges.exists || count == 0 {
		return nil
	}
	if ranges.named(t.Name) != nil {
		t.assume("for a name that " + ranges.path + " has already")
	}
	// The file is left in this order, with its other lines last.
	slices.SortStableFunc(ranges.lines, func(a, b host.Account) int {
		return cmp.Or(cmp.Compare(uint(a.Number(fieldStart)), uint(b.Number(fieldStart))), cmp.Compare(a.Number(fieldCount), b.Number(fieldCount)))
	})
	start := t.logins.number("SUB_"+kind+"_MIN", 100000)
	for _, entry := range ranges.entries() {
		if entry.Number(fieldStart)-start >= count {
			break
		}
		start = max(start, entry.Number(fieldStart)+entry.Number(fieldCount))
	}
	if start+count-1 > t.logins.number("SUB_"+kind+"_MAX", 600100000) {
		t.c.Varies("rc")
		return t.fail(statusNoSubordinates, "Can't get unique subordinate %s range", kind)
	}
	ranges.put(t.Name, strconv.Itoa(start), strconv.Itoa(count))
	return nil
}
