package vars_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/config"
)

func largeFile(size int, v any) *value.Map {
	vars := value.NewMap()
	for i := range size {
		vars.Set(fmt.Sprint("k", i), v)
	}
	return vars
}

func TestHostsShareALargeIncludedFile(t *testing.T) {
	at, vars, hosts := open(t, config.Default(), nil), largeFile(2000, 1), 0
	allocations := testing.AllocsPerRun(5, func() {
		hosts++
		at.manager.Host(fmt.Sprint(hosts)).Include(vars)
	})
	assert.Less(t, allocations, 10.0)
}

func TestTheLastIncludedFileWinsAtAnySize(t *testing.T) {
	at := open(t, config.Default(), nil)
	host, shared := at.manager.Host("a"), largeFile(100, "shared")
	for i := range 100 {
		host.Include(shared)
		assert.Equal(t, "shared", at.render(t, "a", "k0"))
		restore := host.Checkpoint()
		host.Include(largeFile(2, "taken back"))
		restore()
		host.Include(largeFile(1, i))
		assert.Equal(t, fmt.Sprintf("[%d, 'shared']", i), at.show(t, "a", "[k0, k1]"))
	}
	assert.Equal(t, "shared", shared.At("k0"))
	assert.Equal(t, false, at.render(t, "b", "k0 is defined"))
}

func TestLargeIncludedFilesMerge(t *testing.T) {
	settings := config.Default()
	settings.HashBehaviour = "merge"
	at := open(t, settings, nil)
	at.manager.Host("a").Include(largeFile(100, value.NewMap("x", 1, "y", 1)))
	at.manager.Host("a").Include(largeFile(50, value.NewMap("y", 2)))
	assert.Equal(t, "[{'x': 1, 'y': 2}, {'x': 1, 'y': 1}]", at.show(t, "a", "[k0, k99]"))
}
