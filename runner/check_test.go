package runner_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner"
)

// severities checks tasks on the hosts far and near, of which the second is the controller.
func severities(t *testing.T, hosts, connection, tasks string) string {
	t.Helper()
	options := project(t, "- {hosts: '"+hosts+"', gather_facts: false, vars: {file: missing}, tasks: ["+tasks+"]}")
	dir := filepath.Dir(options.Playbooks[0])
	options.Inventory, options.Connection = []string{filepath.Join(dir, "hosts")}, connection
	require.NoError(t, os.WriteFile(options.Inventory[0], []byte("far\nnear ansible_connection=local\n"), 0o600))
	require.NoError(t, os.Mkdir(filepath.Join(dir, "action_plugins"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "action_plugins", "own.py"), nil, 0o600))
	report, err := runner.Check(t.Context(), options)
	require.NoError(t, err)
	var found []string
	for _, finding := range report.Findings {
		found = append(found, finding.Severity)
	}
	return strings.Join(found, " ")
}

func TestAMissingFileIsOnlyAWarningAfterATaskThatMayMakeIt(t *testing.T) {
	for name, c := range map[string]struct{ hosts, connection, task, want string }{
		"on a host":               {"far", "", "{command: make}", "error"},
		"one host is local":       {"all", "", "{command: make}", "warning"},
		"-c local":                {"far", "local", "{command: make}", "warning"},
		"a local delegate":        {"far", "", "{command: make, delegate_to: near}", "warning"},
		"another delegate":        {"near", "", "{command: make, delegate_to: far}", "error"},
		"an action in Python":     {"far", "", "{own: {}}", "warning"},
		"a template for a module": {"far", "", "{action: '{{ module }}'}", "warning"},
		"a push":                  {"far", "", "{synchronize: {src: a, dest: b, rsync_opts: [--log-file=/missing/log]}}", "warning"},
	} {
		assert.Equal(t, c.want, severities(t, c.hosts, c.connection, c.task+", {copy: {src: /missing/log, dest: x}}"), name)
	}
}

func TestAMissingRoleIsOnlyAWarningAfterAnInstall(t *testing.T) {
	for command, want := range map[string]string{"make": "error", "r10k puppetfile install": "warning", "./install-roles.sh": "warning"} {
		assert.Equal(t, want, severities(t, "near", "", "{command: "+command+"}, {include_role: {name: vendor/web}}"), command)
	}
}

func TestCheckAllowsForVariablesWhoseNamesAreNotKnown(t *testing.T) {
	const send = "{copy: {src: '{{ file }}', dest: x}}"
	assert.Equal(t, "error", severities(t, "far", "", send))
	assert.Empty(t, severities(t, "far", "", "{set_fact: , args: '{{ more }}'}, "+send))
}

func TestPackageTakesTheParametersOfEachManager(t *testing.T) {
	assert.Empty(t, severities(t, "far", "", "{package: {name: x, use: pip, version: '1'}}"))
	assert.Equal(t, "error", severities(t, "far", "", "{package: {name: x, version: '1'}}"))
	assert.Equal(t, "error", severities(t, "far", "", "{package: {name: x, update_cach: true}}"))
}
