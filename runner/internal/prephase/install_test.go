package prephase

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRunsInstaller(t *testing.T) {
	for _, script := range []string{
		"git clone x y", "/usr/bin/git -C {{ a | b }} pull", "cd x && git fetch", "A=1 sudo -u git git pull", "ansible-galaxy role install -r r.yml",
		"puppet module install x", "bundle exec librarian-puppet install", "if true; then r10k deploy; fi", "sh -c 'git \\\n clone x'",
	} {
		assert.True(t, runsInstaller(script), script)
	}
	for _, script := range []string{
		"git status", "git commit -m pull", "echo git clone", "git -C pull log", "ansible-galaxy list", "puppet apply x.pp", "cat r10k.yaml", "",
	} {
		assert.False(t, runsInstaller(script), script)
	}
}
