package vars_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/config"
)

func withRoles(t *testing.T, settings *config.Config, play string) *place {
	return open(t, settings, map[string]string{
		"play.yml":                     play,
		"roles/app/meta/main.yml":      "dependencies: [base]",
		"roles/app/tasks/main.yml":     "- meta: noop",
		"roles/app/vars/main.yml":      "of_app: 1",
		"roles/base/defaults/main.yml": "of_base: 1",
		"roles/extra/vars/main.yml":    "of_extra: 1",
	})
}

func TestATaskKnowsItsRole(t *testing.T) {
	at := withRoles(t, config.Default(), "- {hosts: all, roles: [app, extra]}")
	for expression, want := range map[string]string{
		"role_name":                    "'app'",
		"role_path":                    value.Repr(filepath.Join(at.dir, "roles/app")),
		"ansible_collection_name":      "None",
		"ansible_play_role_names":      "['app', 'extra']",
		"ansible_dependent_role_names": "['base']",
		"ansible_role_names | sort":    "['app', 'base', 'extra']",
	} {
		assert.Equal(t, want, at.show(t, "a", expression), expression)
	}
}

func TestThePlaySeesItsRolesVariablesUnlessTheyArePrivate(t *testing.T) {
	for _, private := range []bool{false, true} {
		settings := config.Default()
		settings.PrivateRoleVars = private
		at := withRoles(t, settings, "- {hosts: all, pre_tasks: [meta: noop], roles: [{role: app, parameter: 1}]}")
		assert.Equal(t, !private, at.render(t, "a", "of_app is defined"))
		assert.Equal(t, !private, at.render(t, "a", "of_base is defined"))
		assert.Equal(t, false, at.render(t, "a", "parameter is defined"))
		at.task = tasksOf(at.play.Body)[1]
		assert.Equal(t, 3, at.render(t, "a", "of_app + of_base + parameter"))
	}
}

func TestAnIncludedRoleShowsItsVariablesOnlyIfItIsPublic(t *testing.T) {
	at := withRoles(t, config.Default(), "- {hosts: all, tasks: [include_role: {name: extra}, include_role: {name: extra, public: true}]}")
	includes := tasksOf(at.play.Body)
	const seen = "[of_extra is defined, ansible_play_role_names]"
	at.play.AddRoles(at.expand(t, includes[0]).Roles)
	assert.Equal(t, "[False, ['extra']]", at.show(t, "a", seen))
	giveBack := at.play.BorrowRoles(at.expand(t, includes[1]).Roles)
	assert.Equal(t, "[True, ['extra', 'extra']]", at.show(t, "a", seen))
	giveBack()
	assert.Equal(t, "[False, ['extra']]", at.show(t, "a", seen))
}
