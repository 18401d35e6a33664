package loginwatch

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSudoIsPlainForANewUserOnlyIfNothingTellsUsersApart(t *testing.T) {
	const all = "Defaults env_reset\ndeploy ALL=(ALL:ALL) NOPASSWD: ALL\n"
	for rules, want := range map[string]bool{
		all:                                       true,
		all + "nagios ALL=(root) /bin/df\n":       true,
		all + "deploy ALL=(ALL, !ann) ALL\n":      false,
		all + "%staff ALL=(ALL) !/bin/sh\n":       false,
		all + "Defaults>ann !authenticate\n":      false,
		all + "Defaults umask=077\n":              false,
		"deploy ALL=(root) NOPASSWD: ALL\n":       false,
		"deploy web1=(ALL) ALL\n":                 false,
		"nagios ALL=(root) /bin/df, \\\n/bin/x\n": false,
	} {
		h := newHost(t)
		h.write("/etc/sudoers", rules)
		_, isPlain := h.watch(sudo).SudoForNewUser(true)
		assert.Equal(t, want, isPlain, rules)
	}

	h := newHost(t)
	h.write("/etc/sudoers", "ops ALL=(ALL) ALL\n")
	_, isPlain := h.watch(plain).SudoForNewUser(false)
	assert.False(t, isPlain, "no rule is for the login user")

	h.write("/etc/sudoers", all)
	h.write("/etc/pam.d/common", "session optional pam_umask.so\n")
	_, isPlain = h.watch(sudo).SudoForNewUser(true)
	assert.False(t, isPlain, "the umask may depend on the user")
}
