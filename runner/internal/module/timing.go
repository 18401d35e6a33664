package module

import (
	"fmt"
	"time"
)

// Timing says when a command ran. Its fields are nil if it did not.
type Timing struct {
	Start *string `out:"start"`
	End   *string `out:"end"`
	Delta *string `out:"delta"`
}

// Since is the timing of a command that has just ended.
func Since(start time.Time, zone *time.Location) Timing {
	const layout = "2006-01-02 15:04:05.000000"
	end := time.Now()
	d := end.Sub(start)
	delta := fmt.Sprintf("%d:%02d:%02d.%06d", int(d.Hours()), int(d.Minutes())%60, int(d.Seconds())%60, d.Microseconds()%1e6)
	return Timing{Start: new(start.In(zone).Format(layout)), End: new(end.In(zone).Format(layout)), Delta: &delta}
}
