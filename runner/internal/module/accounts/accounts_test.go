package accounts

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/module/machine/machinetest"
	"hoist/runner/internal/module/moduletest"
)

type args = machinetest.Args

const (
	chpasswd = `IFS=: read -r name hash; sed "s|^$name:[^:]*|$name:$hash|" etc/shadow >new; mv new etc/shadow`
	keyOne   = "ssh-ed25519 AAAAone"
	keyTwo   = "ssh-rsa AAAAtwo"
)

// withAnn has one user, with this process's ids so that files can be given to her.
func withAnn(t *testing.T, programs ...string) *machinetest.System {
	t.Helper()
	s := machinetest.New(t, machinetest.Files{
		"etc/passwd":   fmt.Sprintf("ann:x:%d:%d:Ann:/home/ann:/bin/sh\n", os.Getuid(), os.Getgid()),
		"etc/shadow":   "ann:$6$s$old:1:0:99999:7::21915:\n",
		"etc/group":    "red:x:4101:ann,bob\nblue:x:4102:\n",
		"home/ann/":    "",
		"bin/chpasswd": chpasswd,
	})
	for _, name := range programs {
		s.Program("bin/"+name, "")
	}
	return s
}

func TestARightAccountStartsNoProgram(t *testing.T) {
	s := withAnn(t, "useradd", "usermod", "getent")
	result := s.OK("user", args{
		"name": "ann", "comment": "Ann", "groups": "4101", "password": "$6$s$old", "password_lock": false,
		"expires": 1893456000, "password_expire_max": 99999, "password_expire_account_disable": -1,
	})
	assert.Equal(t, "/home/ann", result.At("home"))
	assert.Equal(t, 4102, s.OK("group", args{"name": "blue"}).At("gid"))
	assert.Empty(t, s.Calls())
}

func TestOnlyWhatDiffersIsChanged(t *testing.T) {
	for _, c := range []struct {
		args args
		want []string
	}{
		{args{"groups": "blue", "append": true}, []string{"usermod -a -G blue ann"}},
		{args{"groups": "", "expires": -1}, []string{"usermod -e  -G  ann"}},
		{args{"shell": "/bin/zsh", "comment": "Ann", "password_lock": true}, []string{"usermod -s /bin/zsh -L ann"}},
		{args{"password_expire_min": 0, "password_expire_warn": 3}, []string{"chage -W 3 ann"}},
		{args{"local": true, "groups": "blue", "expires": 86400}, []string{"lgroupmod -M ann blue", "lgroupmod -m ann red", "lchage -E 1 ann"}},
		{args{"state": "absent", "remove": true}, []string{"userdel -r ann"}},
	} {
		s := withAnn(t, "useradd", "usermod", "userdel", "chage", "lgroupmod", "lchage")
		c.args["name"] = "ann"
		s.Changes("user", c.args)
		assert.Equal(t, c.want, s.Calls())
	}
}

func TestANewUsersHashIsOnNoCommandLine(t *testing.T) {
	s := withAnn(t)
	s.Program("bin/useradd", `echo bob:x:4002:4102::/home/ann:/bin/sh >>etc/passwd; echo 'bob:!:1::::::' >>etc/shadow`)
	s.Converges("user", args{"name": "bob", "group": "blue", "password": "$6$s$new", "password_lock": true, "update_password": "on_create"})
	assert.Equal(t, []string{"useradd -g blue -m bob", "chpasswd -e"}, s.Calls())
	assert.Contains(t, s.Read("etc/shadow"), "bob:!$6$s$new:")
}

func TestBadAccountsAreRefusedBeforeAnythingRuns(t *testing.T) {
	s := withAnn(t, "useradd")
	s.Fails("user", args{"name": "cat", "groups": "green"}, "Group green does not exist")
	s.Fails("user", args{"name": "ann", "password": "x\nroot:y"}, "'password' may not hold")
	s.Fails("user", args{"name": "ann", "local": true}, "needs libuser's programs")
	s.Fails("user", args{"name": "--help"}, "not start with a dash")
	s.Fails("group", args{"name": "green", "gid": 4101, "local": true}, "GID '4101' already exists with group 'red'")
	assert.Empty(t, s.Calls())
}

func TestTheNameServiceIsAskedForWhatTheFilesLack(t *testing.T) {
	s := withAnn(t)
	s.Program("bin/getent", `echo 'ldap:*:7000:7000::/home/ann:/bin/sh'`)
	assert.Equal(t, 7000, s.OK("user", args{"name": "ldap"}).At("uid"))
	s.OK("user", args{"name": "ldap", "local": true, "state": "absent"})
	assert.Equal(t, []string{"getent passwd ldap"}, s.Calls())
}

func TestBusyBoxAccountsAreEditedInTheFiles(t *testing.T) {
	s := withAnn(t, "adduser")
	s.Converges("user", args{"name": "ann", "shell": "/bin/ash", "expires": -1, "password": "*"})
	assert.Equal(t, "ann:*:1:0:99999:7:::\n", s.Read("etc/shadow"))
	assert.Contains(t, s.Read("etc/passwd"), ":/bin/ash\n")
	s.Converges("group", args{"name": "blue", "gid": 4200})
	s.Fails("user", args{"name": "ann", "uid": 999999}, "cannot honour the parameter 'uid'")
}

func TestAMissingHomeIsCopiedFromTheSkeleton(t *testing.T) {
	s := withAnn(t)
	require.NoError(t, os.Remove(s.Root+"/home/ann"))
	s.Write("etc/skel/.config/a", "hi")
	s.Write("etc/login.defs", "UMASK\t027\n")
	s.Converges("user", args{"name": "ann"})
	home := moduletest.Snapshot(t, s.Root+"/home")
	assert.Equal(t, "750/", home["ann"])
	assert.Equal(t, "644 hi", home["ann/.config/a"])
}

func TestAKeyHasItsPassphrase(t *testing.T) {
	keygen, err := exec.LookPath("ssh-keygen")
	if err != nil {
		t.Skip("ssh-keygen is not installed")
	}
	s := withAnn(t)
	s.Program("bin/ssh-keygen", `if [ "$1" = -l ]; then set -- -l -f ".$3"; fi; exec `+keygen+` "$@"`)
	result := s.Converges("user", args{"name": "ann", "generate_ssh_key": true, "ssh_key_type": "ed25519", "ssh_key_passphrase": "open sesame"})
	assert.NotContains(t, strings.Join(s.Calls(), "\n"), "sesame")
	public, err := exec.CommandContext(t.Context(), keygen, "-y", "-P", "open sesame", "-f", s.Root+"/home/ann/.ssh/id_ed25519").Output()
	require.NoError(t, err)
	assert.Equal(t, result.At("ssh_public_key"), strings.TrimSpace(string(public)))
	require.Error(t, exec.CommandContext(t.Context(), keygen, "-y", "-P", "", "-f", s.Root+"/home/ann/.ssh/id_ed25519").Run())
}

func TestGetent(t *testing.T) {
	s := withAnn(t)
	facts := func(a args) string { return value.Repr(s.OK("getent", a).At("ansible_facts")) }
	assert.Equal(t, `{'getent_group': {'red': ['x', '4101', 'ann,bob']}}`, facts(args{"database": "group", "key": 4101}))
	assert.Equal(t, `{'getent_group': {'green': None}}`, facts(args{"database": "group", "key": "green", "fail_key": false}))
	s.Fails("getent", args{"database": "group", "key": "green"}, "could not be found")
	s.Program("bin/getent", `printf 'ssh 22/tcp\nssh  22/udp\n'`)
	assert.Equal(t, `{'getent_services': {'ssh': [['22/tcp'], ['22/udp']]}}`, facts(args{"database": "services"}))
}

func TestAuthorizedKeys(t *testing.T) {
	const file = "home/ann/.ssh/authorized_keys"
	s := withAnn(t)
	s.Converges("authorized_key", args{"user": "ann", "key": keyOne + " one\n# remark\n" + keyTwo + " two"})
	assert.Equal(t, "700/", moduletest.Snapshot(t, s.Root)["home/ann/.ssh"])
	s.Converges("authorized_key", args{"user": "ann", "key": keyOne + " one", "key_options": `no-pty,command="echo a,  ssh-rsa b"`})
	assert.Equal(t, keyTwo+" two\n"+`no-pty,command="echo a,  ssh-rsa b" `+keyOne+" one\n", s.Read(file))
	s.OK("authorized_key", args{"user": "ann", "key": `command="echo a,  ssh-rsa b",no-pty ` + keyOne + " one"})
	s.Write("keys", keyTwo+" two\n")
	s.Converges("authorized_key", args{"user": "ann", "key": "file:///keys", "exclusive": true})
	assert.Equal(t, "600 "+keyTwo+" two\n", moduletest.Snapshot(t, s.Root)[file])
	s.Converges("authorized_key", args{"user": "ann", "key": keyTwo + " other", "state": "absent"})
	s.Fails("authorized_key", args{"user": "ann", "key": "ssh-rsa"}, "invalid key")
	s.Fails("authorized_key", args{"user": "ann", "key": keyOne, "key_options": `from="a`}, "quote must be closed")
	s.Fails("authorized_key", args{"user": "ann", "key": keyOne, "key_options": "no-pty, restrict"}, "blanks must be in quotes")
	s.Converges("authorized_key", args{"user": "ann", "key": "restrict,pty " + keyOne})
	s.Converges("authorized_key", args{"user": "ann", "key": "pty,restrict " + keyOne + " a\npty,restrict " + keyOne + " b"})
	assert.Equal(t, "pty,restrict "+keyOne+" b\n", s.Read(file))
}

func TestALinkedKeyFolderKeepsItsMode(t *testing.T) {
	s := withAnn(t)
	require.NoError(t, os.Symlink(s.Root+"/etc", s.Root+"/home/ann/.ssh"))
	s.Changes("authorized_key", args{"user": "ann", "key": keyOne})
	assert.Equal(t, "755/", moduletest.Snapshot(t, s.Root)["etc"])
}

func TestWritingAKeyLineKeepsItsMeaning(t *testing.T) {
	words := rapid.SampledFrom([]string{"ssh-rsa", "AAAA", "#", "no-pty", `from="a, b"`, `x="\""`, ",", " ", "\t"})
	rapid.Check(t, func(t *rapid.T) {
		line := parseKeyLine(strings.Join(rapid.SliceOf(words).Draw(t, "words"), " "))
		assert.Equal(t, line.blob, parseKeyLine(line.String()).blob)
	})
}
