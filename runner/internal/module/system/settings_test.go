package system

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/module/machine/machinetest"
	"hoist/runner/internal/module/moduletest"
)

func TestHostname(t *testing.T) {
	// The kernel's name stays localhost, which needs no name server.
	s := machinetest.New(t, machinetest.Files{"proc/sys/kernel/hostname": "localhost\n", "etc/sysconfig/network": "A=b\nHOSTNAME=old\n", "bin/hostnamectl": ""})
	result := s.Converges("hostname", args{"name": "web.test"})
	assert.Contains(t, value.Repr(result.At("ansible_facts")), "'ansible_hostname': 'web', 'ansible_nodename': 'web.test'")
	assert.Equal(t, "A=b\nHOSTNAME=web.test\n", s.Read("etc/sysconfig/network"))
	s.Converges("hostname", args{"name": "web", "use": "openrc"})
	assert.Equal(t, "hostname=\"web\"\n", s.Read("etc/conf.d/hostname"))
	s.Changes("hostname", args{"name": "web", "use": "systemd"})
	assert.Equal(t, []string{"hostnamectl --pretty --static set-hostname web", "hostnamectl --transient set-hostname web"}, s.Calls())
	s.Fails("hostname", args{"name": "web", "use": "solaris"}, "not for Linux")
}

func TestTimezone(t *testing.T) {
	s := machinetest.New(t, machinetest.Files{
		"usr/share/zoneinfo/Asia/Tokyo": "tz", "etc/localtime": "other", "etc/timezone": "Etc/UTC\n", "bin/hwclock": "echo LOCAL >etc/adjtime",
	})
	s.Converges("timezone", args{"name": "Asia/Tokyo", "rtc": "local"})
	assert.Equal(t, map[string]string{"localtime": "-> /usr/share/zoneinfo/Asia/Tokyo", "timezone": "644 Asia/Tokyo\n", "adjtime": "644 LOCAL\n"},
		moduletest.Snapshot(t, s.Root+"/etc"))
	s.Fails("timezone", args{"name": "Asia"}, "not available")
	s.Fails("timezone", args{"name": "../../../etc/timezone"}, "not available")
}

func TestDebianGetsItsMissingRecordOfTheZone(t *testing.T) {
	s := machinetest.New(t, machinetest.Files{"usr/share/zoneinfo/Asia/Tokyo": "tz", "etc/localtime": "tz", "bin/dpkg-reconfigure": ""})
	s.Converges("timezone", args{"name": "Asia/Tokyo"})
	assert.Equal(t, "Asia/Tokyo\n", s.Read("etc/timezone"))
}

func TestAlternatives(t *testing.T) {
	const debian = `ed - auto mode
  link best version is /high
  link currently points to /high
  link ed is /bin/ed
  slave ed.1 is /man/ed.1
/high - priority 90
/low - priority 10
  slave ed.1: /low.1`
	const redHat = `ed - status is manual.
 link currently points to /low
/high - family big priority 90
 follower ed.1: (null)
/low - priority 10`
	for _, c := range []struct {
		display string
		args    args
		want    []string
	}{
		{debian, args{"path": "/high"}, nil},
		{debian, args{"path": "/low", "state": "auto", "subcommands": []args{{"name": "ed.1", "link": "/man/ed.1", "path": "/low.1"}}}, nil},
		{debian, args{"path": "/low", "priority": 20}, []string{"--install /bin/ed ed /low 20 --slave /man/ed.1 ed.1 /low.1", "--set ed /low"}},
		{debian, args{"path": "/low", "state": "absent"}, []string{"--remove ed /low"}},
		{redHat, args{"family": "big"}, []string{"--set ed big"}},
		{redHat, args{"path": "/low", "link": "/bin/ed", "state": "auto"}, []string{"--auto ed"}},
	} {
		s := machinetest.New(t, machinetest.Files{"low": "", "display": c.display, "bin/update-alternatives": `test $1 != --display || cat display`})
		want, run := []string{"update-alternatives --display ed"}, s.OK
		for _, words := range c.want {
			want, run = append(want, "update-alternatives "+words), s.Changes
		}
		c.args["name"] = "ed"
		run("alternatives", c.args)
		assert.Equal(t, want, s.Calls())
	}
}
