package accounttools_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/shadow/accounttools"
	"hoist/runner/internal/module/machine/machinetest"
	"hoist/runner/internal/protocol/wire"
)

var programs = map[string]host.AccountAction{
	"useradd": host.AddAccount, "usermod": host.ModifyAccount, "userdel": host.RemoveAccount, "chpasswd": host.ModifyAccount,
	"groupadd": host.AddAccount, "groupmod": host.ModifyAccount, "groupdel": host.RemoveAccount,
}

// bench is a make-believe Debian, on which the test is root.
type bench struct {
	*machinetest.System
	host.Forecast
	t       *testing.T
	assumed string
}

type asRoot struct{ host.Process }

func (asRoot) Geteuid() int { return 0 }

// unowned lets an ordinary user run the tests.
type unowned struct{ host.Files }

func (unowned) Lchown(string, int, int) error { return nil }

func (b *bench) Assume(reason string) { b.assumed = reason }
func (b *bench) Varies(...string)     {}

func newBench(t *testing.T, files machinetest.Files) *bench {
	b := &bench{t: t, System: machinetest.New(t, machinetest.Files{
		"etc/debian_version":  "12\n",
		"etc/passwd":          "root:x:0:0::/root:/bin/sh\nann:x:1004:1004::/home/ann:/bin/sh\nweb:x:990:990::/:/bin/sh\n",
		"etc/shadow":          "root:*:1::::::\nann:$1$s$old:1:0:99999:7:::\nweb:!:1::::::\n",
		"etc/group":           "root:x:0:\nann:x:1004:\ncrew:x:1005:ann\nweb:x:990:\n",
		"etc/gshadow":         "root:*::\nann:!::\ncrew:!:ann:ann\nweb:!::\n",
		"etc/subuid":          "ann:165536:65536\n",
		"etc/login.defs":      "USERGROUPS_ENAB yes\nPASS_MAX_DAYS\t90\nUMASK 027\n",
		"etc/default/useradd": "SHELL=/bin/sh\n",
		"etc/skel/.profile":   "# profile\n",
	})}
	for name := range programs {
		b.Program("bin/"+name, "")
		b.Write("bin/"+name, "\x7fELF")
	}
	for name, content := range files {
		b.Write(name, content)
	}
	b.Process, b.FS.Files, b.Host.Forecast = asRoot{b.Process}, unowned{b.FS.Files}, b
	return b
}

func (b *bench) run(program string, change host.AccountChange) ([]wire.Change, error) {
	change.Database = host.Passwd
	if strings.HasPrefix(program, "group") {
		change.Database = host.Group
	}
	change.Action = programs[program]
	job := accounttools.Job{AccountChange: change, Commands: []host.Command{{Argv: []string{program}}}, Real: b.FS, Quietly: func(work func() error) error { return work() }}
	return job.Run(host.NewCall(b.t.Context(), b.Host))
}

func (b *bench) must(program string, change host.AccountChange) (listed []string) {
	b.t.Helper()
	changes, err := b.run(program, change)
	require.NoError(b.t, err)
	for _, change := range changes {
		listed = append(listed, change.String()+": "+change.Detail)
	}
	return listed
}

func TestANewUserGetsWhatTheSettingsSay(t *testing.T) {
	b := newBench(t, nil)
	listed := b.must("useradd", host.AccountChange{Name: "bob", OwnGroup: true, WithHome: true})
	assert.Equal(t, []string{"add user bob: uid 1005, gid 1006, home /home/bob, shell /bin/sh", "add group bob: gid 1006"}, listed)
	assert.Regexp(t, `\nbob:!:\d+::90::::\n$`, b.Read("etc/shadow"))
	assert.Equal(t, "ann:165536:65536\nbob:100000:65536\n", b.Read("etc/subuid"))
	assert.NotContains(t, b.Read("etc/passwd-"), "bob")
	assert.Equal(t, "# profile\n", b.Read("home/bob/.profile"))
	home, err := b.FS.Stat("/home/bob")
	require.NoError(t, err)
	assert.EqualValues(t, 0o750, home.Mode().Perm())
	assert.Empty(t, b.assumed)
}

func TestSystemNumbersGoDownAndAFullRangeFillsItsGaps(t *testing.T) {
	b := newBench(t, nil)
	assert.Equal(t, []string{"add group a: gid 989"}, b.must("groupadd", host.AccountChange{Name: "a", System: true}))
	assert.Equal(t, []string{"add group b: gid 1000"}, b.must("groupadd", host.AccountChange{Name: "b", HighestID: new(1005)}))
}

func TestARemovedUserLeavesEveryList(t *testing.T) {
	b := newBench(t, nil)
	assert.Equal(t, []string{"remove user ann: ", "remove group ann: "}, b.must("userdel", host.AccountChange{Name: "ann"}))
	for _, database := range []string{"passwd", "shadow", "group", "gshadow", "subuid"} {
		assert.NotContains(t, b.Read("etc/"+database), "ann")
	}
}

func TestAPasswordIsListedWithoutItsHash(t *testing.T) {
	b := newBench(t, nil)
	listed := b.must("chpasswd", host.AccountChange{Name: "ann", AccountFields: host.AccountFields{Hash: new("$1$s$new")}})
	assert.Equal(t, []string{"change user ann: new password"}, listed)
	assert.Contains(t, b.Read("etc/shadow"), "ann:$1$s$new:")
}

func TestTheToolsFailuresAreForeseen(t *testing.T) {
	const badArgument, idInUse, inUse = 3, 4, 8
	withID := func(name string, id int) host.AccountChange {
		return host.AccountChange{Name: name, AccountFields: host.AccountFields{ID: &id}}
	}
	for _, test := range []struct {
		program string
		change  host.AccountChange
		status  int
	}{
		{"useradd", withID("bob", 1004), idInUse},
		{"useradd", withID("bob", -1), badArgument},
		{"useradd", host.AccountChange{Name: "b b"}, badArgument},
		{"usermod", withID("ann", 0), idInUse},
		{"groupmod", withID("crew", 990), idInUse},
		{"groupadd", host.AccountChange{Name: "a", LowestID: new(1004), HighestID: new(1005)}, idInUse},
		{"groupdel", host.AccountChange{Name: "web"}, inUse},
	} {
		b := newBench(t, nil)
		changes, err := b.run(test.program, test.change)
		failure, _ := errors.AsType[*host.CommandError](err)
		require.NotNil(t, failure, "%v", test)
		assert.Equal(t, test.status, failure.RC, "%v", test)
		assert.Empty(t, changes)
		assert.Empty(t, b.assumed)
	}
}

func TestWhatIsNotFollowedIsAssumed(t *testing.T) {
	for reason, files := range map[string]machinetest.Files{
		"hooks":        {"etc/shadow-maint/useradd-post.d/hook": ""},
		"from sss":     {"etc/nsswitch.conf": "passwd: files sss\n"},
		"from systemd": {"etc/nsswitch.conf": "passwd: files systemd\n", "etc/userdb/cy.user": "{}"},
		"not of":       {"bin/useradd": "#!/bin/sh\n"},
		"irregular":    {"etc/passwd": "+::::::\n"},
		"GROUPS":       {"etc/default/useradd": "SHELL=/bin/sh\nGROUPS=crew\n"},
	} {
		b := newBench(t, files)
		b.must("useradd", host.AccountChange{Name: "bob"})
		assert.Contains(t, b.assumed, reason)
	}
}

func TestGetentAsksOtherSourcesForWhatTheFileLacks(t *testing.T) {
	b := newBench(t, machinetest.Files{"etc/nsswitch.conf": "passwd: files sss\n"})
	service := accounttools.NameService{Real: b.FS, Ask: func(query host.NameQuery) (host.Output, error) {
		return host.Output{Stdout: "from " + query.Service + "\n"}, nil
	}}
	answer := func(key *string) string {
		out, known, err := service.Answer(host.NewCall(t.Context(), b.Host), host.NameQuery{Database: host.Passwd, Key: key})
		require.NoError(t, err)
		require.True(t, known)
		return out.Stdout
	}
	assert.Equal(t, "web:x:990:990::/:/bin/sh\n", answer(new("0990")))
	assert.Equal(t, "from sss\n", answer(new("cy")))
	assert.Equal(t, b.Read("etc/passwd")+"from sss\n", answer(nil))
}
