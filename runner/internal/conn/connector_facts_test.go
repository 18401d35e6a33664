package conn

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/config"
	hostvars "hoist/runner/internal/project/vars"
)

func TestNoFactSetsAVariableThatAConnectorReads(t *testing.T) {
	cfg := config.Default()
	host := (&hostvars.Manager{Config: cfg, Connections: Names()}).Host("h")
	for _, connection := range Names() {
		facts := value.NewMap("ansible_harmless", "from the host")
		_, err := NewPool(cfg, Options{Become: true}).Session("h", Keywords{Connection: connection}, func(name string) (any, bool, error) {
			facts.Set(name, "from the host")
			return nil, false, nil
		})
		require.NoError(t, err)
		assert.Equal(t, []string{"ansible_harmless", "ansible_facts"}, host.FactVariables(facts).Keys(), connection)
	}
}
