package ahead

import "time"

const (
	// A window's size is a number of probes. It is firstSize until a host has answered any, and leastSize as it opens again.
	firstSize, leastSize, mostSize = 8, 4, 512
	growth                         = 8
	// The hosts' windows add up to about this. It bounds the memory for answers, and more could hardly be used while they stand.
	mostInAll = 16 << 10
	// After guesses that were of no use, so many requests at most go alone.
	longestRest = 32
	// Passing over so few tasks costs too little to count.
	fewPassedOver = 3
	// A round trip counts as at least this long, and a guess may take this much longer than the round trips that it saves.
	leastRoundTrip, slack = time.Millisecond, 5 * time.Millisecond
)

// window decides how many probes go with a request. It grows while they are of use, and shrinks after a miss.
type window struct {
	size int
	// rest counts the requests that are still to go alone, and nextRest is how many will after the next miss.
	rest, nextRest int
	roundTrip      time.Duration
	since          usage
}

// usage is what has come of the probes since the window was last set.
type usage struct {
	// offered counts those that were sent, or whose answers were still standing.
	offered, used int
	passedOver    int
	guessTime     time.Duration
}

// next returns how many probes may go with a request that has found no answer. So many answers are still standing.
func (w *window) next(standing int) int {
	past := w.since
	w.since = usage{offered: standing}
	lost := past.offered - past.used - standing
	saved := time.Duration(past.used) * max(w.roundTrip, leastRoundTrip)
	switch {
	case past.used == 0 && (lost > 0 || past.passedOver > fewPassedOver), past.guessTime > saved+slack:
		w.size, w.rest = min(w.size, leastSize), w.nextRest
		w.nextRest = min(2*w.nextRest+1, longestRest)
	case lost > past.used:
		w.size = min(w.size, max(2*past.used, leastSize))
	case past.used > 0:
		w.nextRest = 0
	}
	if w.rest > 0 {
		w.rest--
		w.size = 0
	}
	return w.size
}

// noteReply takes the outcome of a request that went to the host.
func (w *window) noteReply(changed bool, took time.Duration) {
	if changed {
		w.size = 0
		return
	}
	w.size = min(max(w.size*growth, leastSize), mostSize)
	w.roundTrip = took
}
