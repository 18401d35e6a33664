package config

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
)

func environment(variables map[string]string) Environment {
	return func(name string) (string, bool) {
		text, ok := variables[name]
		return text, ok
	}
}

func read(t *testing.T, text string, variables map[string]string) (*Config, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "ansible.cfg")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return Read(path, environment(variables))
}

func TestDefaults(t *testing.T) {
	t.Setenv("HOME", "/home/ops")
	c := Default()
	assert.Equal(t, 5, c.Forks)
	assert.True(t, c.HostKeyChecking)
	assert.Nil(t, c.PrettyResults)
	assert.Equal(t, []string{"/home/ops/.ansible/roles", "/usr/share/ansible/roles", "/etc/ansible/roles"}, c.RolesPath)
	assert.Empty(t, c.Warnings)
	user, known := c.Get("DEFAULT_REMOTE_USER")
	assert.True(t, known)
	assert.Nil(t, user)
}

func TestFileAndEnvironment(t *testing.T) {
	c, err := read(t, "\ufeff[defaults]\r\nForks: 13 ; why\nremote_user = 'ops'\nroles_path = a:../b\ninventory = x,\n  y\n"+
		"timeout = 3\ncallback_format_pretty = no\n[ssh_connection]\ntimeout = 4\n[mine]\nkey = a#b\n",
		map[string]string{"ANSIBLE_FORKS": "15", "HOIST_TEMPLATING": "classic"})
	require.NoError(t, err)
	dir := filepath.Dir(c.File)
	assert.Equal(t, 15, c.Forks)
	assert.Equal(t, "ops", c.RemoteUser)
	assert.Equal(t, 4, c.Timeout)
	assert.False(t, *c.PrettyResults)
	assert.True(t, c.Classic())
	assert.Equal(t, []string{dir + "/a", filepath.Dir(dir) + "/b"}, c.RolesPath)
	sources, _ := c.Get("DEFAULT_HOST_LIST")
	assert.Equal(t, value.NewList(dir+"/x", dir+"/y"), sources)
	forks, _ := c.Setting("DEFAULT_FORKS")
	assert.Equal(t, "env: ANSIBLE_FORKS", forks.Origin)
	raw, _ := c.Raw("mine", "key")
	assert.Equal(t, "a#b", raw)
}

func TestBadFilesNameTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"\nforks = 1":                   "before the first section",
		"[defaults]\nforks":             "expected 'key = value'",
		"[defaults]\nforks = many":      "must be an integer",
		"[defaults]\ngathering = smrat": "one of implicit, explicit, smart",
		"[defaults]\n[defaults]":        "already exists",
	} {
		_, err := read(t, text, nil)
		require.ErrorContains(t, err, want)
		assert.Equal(t, 2, diag.PosOf(err).Line)
		assert.Equal(t, 5, diag.ExitCode(err))
	}
}

func TestWarnings(t *testing.T) {
	c, err := read(t, "[defaults]\nenable_task_debugger = yes\nkeep_remote_files = no\npipelining = True # fast\n[hoist]\ntemplatng = x", nil)
	require.NoError(t, err)
	require.Len(t, c.Warnings, 3)
	assert.Contains(t, c.Warnings[0].Text, "not a boolean")
	assert.Contains(t, c.Warnings[1].Text, "enable_task_debugger")
	assert.Contains(t, c.Warnings[2].Text, "Did you mean 'templating'?")
}

func TestSearchPassesOverAnOpenFolder(t *testing.T) {
	home, work := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	t.Chdir(work)
	require.NoError(t, os.WriteFile(home+"/.ansible.cfg", nil, 0o600))
	require.NoError(t, os.WriteFile("ansible.cfg", nil, 0o600))
	file, _ := findFile(environment(nil))
	assert.Equal(t, work+"/ansible.cfg", file)

	require.NoError(t, os.Chmod(work, 0o777))
	file, warnings := findFile(environment(nil))
	assert.Equal(t, home+"/.ansible.cfg", file)
	assert.Len(t, warnings, 1)

	file, _ = findFile(environment(map[string]string{"ANSIBLE_CONFIG": work}))
	assert.Equal(t, work+"/ansible.cfg", file)
}
