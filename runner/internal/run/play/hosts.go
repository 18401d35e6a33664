package play

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/inventory"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
	"hoist/runner/internal/protocol/modspec"
)

func (s *Setup) findHosts(order, serial any) error {
	selected, err := s.manager.Inventory.Select(s.Patterns...)
	if err != nil {
		return err
	}
	hosts := inventory.Names(selected)
	orders := []string{"inventory", "reverse_inventory", "sorted", "reverse_sorted", "shuffle"}
	name := value.Str(order)
	if order != nil && !slices.Contains(orders, name) {
		return diag.Errorf(s.Play.Pos, "Invalid 'order' specified for inventory hosts: %s", name).WithHint(diag.Suggest(name, orders))
	}
	if strings.HasSuffix(name, "sorted") {
		slices.Sort(hosts)
	}
	if strings.HasPrefix(name, "reverse") {
		slices.Reverse(hosts)
	}
	if name == "shuffle" {
		rand.Shuffle(len(hosts), func(i, j int) { hosts[i], hosts[j] = hosts[j], hosts[i] })
	}
	s.Hosts = hosts
	s.Batches, err = inBatches(hosts, value.Listify(serial))
	return err
}

// inBatches cuts hosts by `serial`, whose last size repeats.
func inBatches(hosts []string, sizes []any) ([][]string, error) {
	var batches [][]string
	for rest := hosts; len(rest) > 0; {
		size := 0
		if len(sizes) > 0 {
			given := sizes[min(len(batches), len(sizes)-1)]
			number, isShare := strings.CutSuffix(strings.TrimSpace(value.Str(given)), "%")
			amount, ok := modspec.ToFloat(number)
			// As text, 0.5 is an error in Ansible too. Read as a number, it would mean all hosts at once.
			_, isText := given.(string)
			if !ok || isText && !isShare && amount != math.Trunc(amount) {
				return nil, diag.Syntaxf(diag.Pos{}, "serial takes numbers and percentages, not %s", value.Repr(given))
			}
			size = int(amount)
			if isShare {
				size = max(1, int(amount/100*float64(len(hosts))))
			}
		}
		if size <= 0 || size > len(rest) {
			size = len(rest)
		}
		batches, rest = append(batches, rest[:size]), rest[size:]
	}
	return batches, nil
}

// HostsOf finds the hosts of a play that will not run. Its other keywords may hold lookups, so they are not rendered.
func HostsOf(manager *vars.Manager, play *playbook.Play) []string {
	bare := &playbook.Play{Dir: play.Dir, Hosts: play.Hosts, Vars: play.Vars, VarsFiles: play.VarsFiles, Context: play.Context, Additions: play.Additions}
	setup, err := Prepare(manager, bare, nil)
	if err != nil {
		return nil
	}
	return setup.Hosts
}

// Foresee lists the hosts of plays that are still to come, sorted. It renders no pattern, since a template may hold a lookup.
func Foresee(hosts *inventory.Inventory, plays []*playbook.Play) []string {
	names := map[string]bool{}
	for _, play := range plays {
		patterns := value.Strs(play.Hosts)
		if slices.ContainsFunc(patterns, value.HasMarkers) {
			continue
		}
		for _, host := range hosts.Foresee(patterns...) {
			names[host.Name] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}
