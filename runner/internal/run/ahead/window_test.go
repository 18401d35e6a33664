package ahead

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// sizes runs a window through requests that go to the host. flight says what comes of each one's probes.
func sizes(requests int, changed func(request int) bool, flight func(size int) usage) (all []int) {
	w := window{size: firstSize}
	for request := range requests {
		size := w.next(0)
		all = append(all, size)
		w.noteReply(changed(request), 50*time.Millisecond)
		if size > 0 {
			w.since = flight(size)
		}
	}
	return all
}

func never(int) bool { return false }

func TestTheWindowGrowsWhileItsProbesAreUsed(t *testing.T) {
	assert.Equal(t, []int{8, 64, 512, 512}, sizes(4, never, func(size int) usage { return usage{offered: size, used: size} }))
}

func TestTheWindowStaysShutWhileTasksChangeThings(t *testing.T) {
	changed := func(request int) bool { return request < 3 }
	assert.Equal(t, []int{8, 0, 0, 0, 4, 32}, sizes(6, changed, func(size int) usage { return usage{offered: size, used: size} }))
}

func TestTheWindowShrinksToWhatIsUsed(t *testing.T) {
	assert.Equal(t, []int{8, 6, 48, 6}, sizes(4, never, func(size int) usage { return usage{offered: size, used: 3} }))
}

func TestGuessesOfNoUseBecomeRare(t *testing.T) {
	for name, flight := range map[string]func(int) usage{
		"lost":        func(size int) usage { return usage{offered: size} },
		"passed over": func(int) usage { return usage{passedOver: 10} },
		"too costly":  func(int) usage { return usage{offered: 1, used: 1, guessTime: 100 * time.Millisecond} },
	} {
		probes := 0
		for _, size := range sizes(1000, never, flight) {
			probes += size
		}
		assert.Less(t, probes, 200, name)
		assert.Greater(t, probes, 100, "%s: it keeps trying", name)
	}
}

func TestManyHostsShareTheRoomForAnswers(t *testing.T) {
	var r Reader
	for i := range 1024 {
		r.Host(strconv.Itoa(i)).share()
	}
	assert.Equal(t, 16, r.Host("0").share())
	for i := range 512 {
		r.Leave(strconv.Itoa(i))
	}
	assert.Equal(t, 32, r.Host("1000").share())
}
