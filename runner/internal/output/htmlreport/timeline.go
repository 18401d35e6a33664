package htmlreport

import (
	"cmp"
	"slices"

	"hoist/runner/internal/output/runreport"
)

const (
	maxLanes   = 15
	maxSlowest = 15
	// A step shorter than this share of the run is too thin to see.
	thinnest = 0.001
)

// Ticks are the times that label the axis, at each quarter.
func (v *view) Ticks() []float64 {
	return []float64{0, v.Took / 4, v.Took / 2, v.Took * 3 / 4, v.Took}
}

// Lanes returns the hosts that were busy the longest, with the steps that can be seen.
func (v *view) Lanes() []runreport.Host {
	hosts := slices.SortedStableFunc(slices.Values(v.Machines), func(a, b *runreport.Host) int { return cmp.Compare(b.Busy, a.Busy) })
	var lanes []runreport.Host
	for _, host := range cut(v, hosts, maxLanes, counter[*runreport.Host]("host")).Shown {
		lane := *host
		lane.Steps = slices.DeleteFunc(slices.Clone(lane.Steps), func(step runreport.Step) bool {
			return !v.all && step.Length() < thinnest*v.Took && step.Mark < runreport.Running
		})
		lanes = append(lanes, lane)
	}
	return lanes
}

// Slowest returns the tasks that took longest.
func (v *view) Slowest() portion[*runreport.Task] {
	return cut(v, v.SlowestTasks(), maxSlowest, counter[*runreport.Task]("task"))
}
