package runner_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner"
)

// Both plays have a handler named restart. Only a run in which broken is "first" changes anything.
const twoPlays = heading + `  tasks: [{name: early, debug: }]
  handlers: [{name: restart, fail: }]
` + heading + `  tasks:
    - {name: configure, debug: , changed_when: broken == "first", notify: restart}
    - {name: fragile, debug: , failed_when: broken != "" and inventory_hostname == "b"}
    - meta: flush_handlers
    - {name: late, debug: }
  handlers: [{name: restart, debug: }]
`

func failedOnce(t *testing.T) runner.Options {
	options := project(t, twoPlays)
	_, summary, err := steps(t, options, "first")
	require.ErrorIs(t, err, runner.ErrHostsFailed)
	require.Equal(t, []string{"b"}, summary.Unfinished)
	return options
}

func retry(t *testing.T, options runner.Options) string {
	options.RetryFailed = true
	list, _, err := steps(t, options, "")
	require.NoError(t, err)
	return list
}

func TestAnOwedHandlerRunsWhereItWasDue(t *testing.T) {
	options := failedOnce(t)
	assert.Equal(t, "b:early b:configure b:fragile b:restart b:late", retry(t, options))
	assert.Empty(t, retry(t, options))
}

func TestADebtOutlastsRunsThatSettleNothing(t *testing.T) {
	for name, change := range map[string]func(*runner.Options) string{
		"a plain run that fails again": func(*runner.Options) string { return "again" },
		"a retry that fails again":     func(o *runner.Options) string { o.RetryFailed = true; return "again" },
		"a dry run":                    func(o *runner.Options) string { o.Check = true; return "" },
		"a dry retry":                  func(o *runner.Options) string { o.Check, o.RetryFailed = true, true; return "" },
		"a retry with another limit":   func(o *runner.Options) string { o.RetryFailed, o.Limit = true, "a"; return "" },
		"another inventory":            func(o *runner.Options) string { o.Inventory = []string{"b,c"}; return "" },
	} {
		options := failedOnce(t)
		between := options
		broken := change(&between)
		_, _, _ = steps(t, between, broken)
		assert.Equal(t, "b:early b:configure b:fragile b:restart b:late", retry(t, options), name)
	}
}

func TestRetryAfterAnEdit(t *testing.T) {
	options := failedOnce(t)
	edit := func(text string) { require.NoError(t, os.WriteFile(options.Playbooks[0], []byte(text), 0o600)) }
	edit("- hosts: [")
	_, _, err := steps(t, options, "")
	require.Error(t, err)
	edit("- {name: new, hosts: all, gather_facts: false}\n" + strings.Replace(twoPlays, ", notify: restart", "", 1))
	assert.Equal(t, "b:early b:configure b:fragile b:late b:restart", retry(t, options))
}

func TestALostHandlerIsNamed(t *testing.T) {
	options := failedOnce(t)
	require.NoError(t, os.WriteFile(options.Playbooks[0], []byte(strings.ReplaceAll(twoPlays, "restart", "reload")), 0o600))
	var output strings.Builder
	options.Output = &output
	assert.Equal(t, "b:early b:configure b:fragile b:late", retry(t, options))
	assert.Contains(t, output.String(), "The handler 'restart' was owed and did not run")
}

func TestAHandlerWhoseNameIsAlsoAPasswordIsFound(t *testing.T) {
	options := project(t, twoPlays)
	options.BecomePassword = "restart"
	_, _, _ = steps(t, options, "first")
	assert.Contains(t, retry(t, options), "b:fragile b:restart b:late")
}

func TestALaterPlaybookIsOwedToEveryHost(t *testing.T) {
	options := project(t, twoPlays)
	options.Playbooks = append(options.Playbooks, project(t, heading+"  tasks: [{name: second, debug: }]\n").Playbooks...)
	_, summary, _ := steps(t, options, "first")
	assert.Equal(t, []string{"a", "b"}, summary.Unfinished)
	assert.Contains(t, retry(t, options), "a:second b:second")
}
