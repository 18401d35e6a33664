package launch

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/conn"
	"hoist/runner/internal/project"
	"hoist/runner/internal/project/config"
	"hoist/runner/internal/run/python"
)

// Without their names, a host's facts could set the variables of a connector that Ansible lacks, such as the program that it runs.
func TestTheVariablesKnowEveryConnector(t *testing.T) {
	p, err := project.Open(t.Context(), project.Options{Config: config.Default(), Inventory: []string{"a,"}})
	require.NoError(t, err)
	run := New(Request{Project: p, Python: python.New(p.Config)})
	defer run.Close()
	assert.Equal(t, conn.Names(), run.Vars.Connections)
}
