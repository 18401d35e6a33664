package record

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/event"
)

func TestResourcesAreWrittenOnceAndWhatHasNoRoomIsCounted(t *testing.T) {
	var resources []event.Resource
	for i := range 100 {
		resources = append(resources, event.Resource{Name: fmt.Sprint("File[", i, "]"), Status: event.ResourceChanged, Diff: strings.Repeat("+x\n", 100)})
	}
	resources = append(resources, event.Resource{Name: "Exec[last]", Status: event.ResourceFailed, Cause: "no"})
	table := resourceTable{room: 4000}
	var first, second Line
	added := table.attach(&first, resources)

	require.Len(t, added, len(first.Resources))
	assert.Equal(t, resources[100], added[0].Resource.Event())
	assert.Equal(t, resources[0], added[1].Resource.Event())
	assert.Equal(t, &Resource{Name: fmt.Sprint("File[", len(added)-2, "]"), Status: "changed", Cut: true}, added[len(added)-1].Resource)
	assert.Positive(t, first.ResourcesCut)
	assert.Equal(t, len(resources), len(first.Resources)+first.ResourcesCut)

	assert.Empty(t, table.attach(&second, resources))
	assert.Equal(t, first, second)
}

func TestAFailedRunThatChangedAResourceChangedItsHost(t *testing.T) {
	r := begin(Store{Dir: t.TempDir(), Keep: 1}, "s")
	for host, status := range map[string]event.ResourceStatus{"a": event.ResourceChanged, "b": event.ResourcePending} {
		r.Emit(&event.Result{Host: host, Task: &event.Task{}, Status: event.Failed, Resources: []event.Resource{{Name: "File[x]", Status: status}}})
	}
	_, outcome, err := r.End(2, "")
	require.NoError(t, err)
	assert.Equal(t, []int{1, 2}, []int{outcome.Changed, outcome.Failed})
}
