package services

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/module/machine/machinetest"
)

type args = machinetest.Args

const systemctl = `case "$1 $2" in
"show web") printf 'LoadState=loaded\nActiveState=%s\nExecStart={ argv[]=a\nb=c ; }\n' "$(cat active)" ;;
"show --property"*) printf 'ActiveState=inactive\n' ;;
show*) printf 'LoadState=not-found\nActiveState=inactive\n' ;;
is-enabled*) cat enabled; grep -q ^enabled enabled ;;
"start web") echo active >active ;;
"stop web") echo inactive >active ;;
"enable web") echo enabled >enabled ;;
"mask web") echo masked >enabled ;;
"reload web") echo 'no such job' >&2; exit 1 ;;
list-units*) printf 'web.service loaded active running A failed name\ngone.service not-found inactive dead gone\n' ;;
list-unit-files*) printf 'web.service enabled enabled\ncold.service disabled -\nt@.service static -\n' ;;
esac`

const initScript = `case $1 in status) test -e up ;; start) touch up ;; stop) rm up ;; esac`

func withSystemd(t *testing.T) *machinetest.System {
	t.Helper()
	return machinetest.New(t, machinetest.Files{"bin/systemctl": systemctl, "active": "inactive\n", "enabled": "disabled\n", "run/systemd/system/": ""})
}

func TestSystemd(t *testing.T) {
	s := withSystemd(t)
	status, _ := s.Converges("systemd_service", args{"unit": "web", "state": "started", "enabled": true}).At("status").(*value.Map)
	assert.Equal(t, "inactive", status.At("ActiveState"))
	assert.Equal(t, "{ argv[]=a\nb=c ; }", status.At("ExecStart"))
	s.Fails("systemd_service", args{"name": "web", "state": "reloaded"}, "Unable to reload service web: no such job")
	s.Converges("systemd_service", args{"name": "web", "state": "stopped", "masked": true})
	s.Fails("systemd_service", args{"name": "other", "state": "stopped"}, "Could not find the requested service other")
	s.Fails("systemd_service", args{"name": "w*", "state": "stopped"}, "glob")
}

func TestAnAliasIsEnabledByItsUnitsLinks(t *testing.T) {
	s := withSystemd(t)
	s.Program("bin/systemctl", `case $* in
show*) echo LoadState=loaded ;;
is-enabled*) echo alias; [ $2 != --full ] || cat links ;;
enable*) echo '  /etc/systemd/system/multi-user.target.wants/ssh.service' >links ;;
esac`)
	s.Write("links", "")
	s.Converges("systemd_service", args{"name": "sshd", "enabled": true})
}

func TestServiceHandsSystemdItsOwnParameters(t *testing.T) {
	s := withSystemd(t)
	result := s.Changes("service", args{"name": "web", "state": "restarted", "daemon_reload": true, "sleep": 1, "use": "service"})
	assert.Equal(t, []string{"systemctl daemon-reload", "systemctl show web", "systemctl start web"}, s.Calls())
	assert.Contains(t, value.Repr(result.At("warnings")), "'sleep'")
	s.Fails("service", args{"name": "web", "colour": "red", "use": "systemd"}, "colour")
}

func TestInitScripts(t *testing.T) {
	s := machinetest.New(t, machinetest.Files{
		"etc/init.d/web": initScript, "etc/rc2.d/": "",
		"bin/update-rc.d": `case $2 in defaults|enable) rm -f etc/rc2.d/*; touch etc/rc2.d/S01$1 ;; disable) mv etc/rc2.d/S01$1 etc/rc2.d/K01$1 ;; esac`,
	})
	s.Converges("sysvinit", args{"name": "web", "state": "started", "enabled": true})
	s.Calls()
	s.Changes("service", args{"name": "web", "state": "restarted", "args": "-v", "use": "service"})
	assert.Equal(t, []string{"web status -v", "web stop -v", "web start -v"}, s.Calls())
	s.Converges("service", args{"name": "web", "state": "stopped", "enabled": false, "use": "service"})
	s.Converges("sysvinit", args{"name": "web", "enabled": true, "runlevels": 2})
	s.Write("proc/7/cmdline", "webd\x00--serve\x00")
	s.OK("sysvinit", args{"name": "web", "state": "started", "pattern": "webd --serve"})
	s.Fails("service", args{"name": "web", "state": "started", "colour": "red", "use": "service"}, "colour")
	s.Fails("sysvinit", args{"name": "other", "state": "started"}, "Could not find")
}

func TestOpenRCForgetsACrashBeforeItStarts(t *testing.T) {
	s := machinetest.New(t, machinetest.Files{
		"etc/init.d/web": "", "etc/runlevels/boot/": "", "bin/rc-update": `touch etc/runlevels/$3/$2`,
		"bin/rc-service": `case $2 in status) test -e up || { echo 'status: crashed' >&2; exit 32; } ;; start) touch up ;; esac`,
	})
	s.Converges("service", args{"name": "web", "state": "started", "enabled": true, "runlevel": "boot", "use": "service"})
	changes := slices.DeleteFunc(s.Calls(), func(call string) bool { return strings.HasSuffix(call, "status") })
	assert.Equal(t, []string{"rc-update add web boot", "rc-service web zap", "rc-service web start"}, changes)
}

func TestServiceFacts(t *testing.T) {
	s := withSystemd(t)
	s.Program("bin/service", `echo ' [ + ]  cron'`)
	facts, _ := s.OK("service_facts", nil).At("ansible_facts").(*value.Map)
	services, _ := facts.At("services").(*value.Map)
	for name, want := range map[string]string{
		"web.service":  "'state': 'running', 'status': 'enabled'",
		"gone.service": "'state': 'stopped', 'status': 'not-found'",
		"cold.service": "'state': 'inactive', 'status': 'disabled'",
		"t@.service":   "'state': 'unknown', 'status': 'static'",
		"cron":         "'state': 'running', 'source': 'sysv'",
	} {
		assert.Contains(t, value.Repr(services.At(name)), want)
	}
}
