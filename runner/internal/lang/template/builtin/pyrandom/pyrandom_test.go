package pyrandom

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The numbers are those of Python's Random(seed).randrange.
func TestSeedsDrawAsInPython(t *testing.T) {
	for seed, want := range map[any][]int{
		42:      {40, 114, 538052153943},
		"web1":  {52, 335, 872017325957},
		-1.5:    {45, 451, 566939079935},
		1 << 40: {6, 361, 144613936299},
	} {
		r, err := New(seed)
		require.NoError(t, err)
		assert.Equal(t, want, []int{r.Below(60), r.Below(1000), r.Below(1 << 40)}, seed)
	}
}

func TestShufflingLeavesItsInputAlone(t *testing.T) {
	items := []any{1, 2, 3, 4, 5, 6, 7, 8}
	assert.ElementsMatch(t, items, Secure().Shuffled(items))
	assert.Equal(t, []any{1, 2, 3, 4, 5, 6, 7, 8}, items)
}
