package vars_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/project/config"
	"hoist/runner/internal/project/vars"
)

func TestVarsFilesTakeTheFirstAlternativeAndSeeThoseBefore(t *testing.T) {
	at := open(t, config.Default(), map[string]string{
		"play.yml":     "- {hosts: all, vars_files: [[absent.yml, one.yml, unread.yml], '{{ next }}'], tasks: [{meta: noop, vars: {next: unread.yml}}]}",
		"vars/one.yml": "next: two.yml",
		"two.yml":      "[{port: 80}, {user: www}]",
		"unread.yml":   "unread: 1",
	})
	assert.Equal(t, "[80, 'www', False]", at.show(t, "a", "[port, user, unread is defined]"))
	assert.Empty(t, at.warnings)
}

func TestAVarsFileThatIsNamedByAFactWaitsForTheFacts(t *testing.T) {
	at := open(t, config.Default(), map[string]string{
		"play.yml":  "- {hosts: all, vars_files: ['{{ ansible_system }}.yml'], tasks: [meta: noop]}",
		"Linux.yml": "port: 80",
	})
	assert.False(t, at.scope(t, "a").FilesLoaded())
	at.manager.Host("a").AddFacts(value.NewMap("ansible_system", "Linux", vars.GatheredMark, true))
	assert.True(t, at.scope(t, "a").FilesLoaded())
	assert.Equal(t, 80, at.render(t, "a", "port"))

	at.manager.Host("b").AddFacts(value.NewMap(vars.GatheredMark, true))
	_, err := at.play.TaskScope(at.manager.Host("b"), at.task)
	assert.True(t, template.IsUndefined(err))
}

func TestAVarsFileIsReadAsItIsAtEachTask(t *testing.T) {
	at := open(t, config.Default(), map[string]string{"play.yml": "- {hosts: all, vars_files: [one.yml], tasks: [meta: noop]}"})
	assert.False(t, at.scope(t, "a").FilesLoaded())
	require.Len(t, at.warnings, 1)
	assert.Contains(t, at.warnings[0], "Could not find or access 'one.yml'")
	for port := range 2 {
		at.write(t, "one.yml", fmt.Sprint("port: ", port))
		assert.Equal(t, port, at.render(t, "a", "port"))
	}
	at.write(t, "one.yml", "text")
	_, err := at.play.TaskScope(at.manager.Host("a"), at.task)
	assert.ErrorContains(t, err, "must hold a mapping of variables")
}

func TestALookupIsLimitedByTheNearestTimeout(t *testing.T) {
	settings := config.Default()
	settings.TaskTimeout = 9
	for play, want := range map[string]time.Duration{
		"- {hosts: all, tasks: [meta: noop]}":                                       9 * time.Second,
		"- {hosts: all, timeout: 5, tasks: [{meta: noop, timeout: '{{ 1 + 1 }}'}]}": 2 * time.Second,
		"- {hosts: all, timeout: 5, tasks: [{meta: noop, timeout: '{{ omit }}'}]}":  5 * time.Second,
	} {
		scope := open(t, settings, map[string]string{"play.yml": play}).scope(t, "a")
		assert.Equal(t, want, scope.Limits(scope).Task, play)
	}
}
