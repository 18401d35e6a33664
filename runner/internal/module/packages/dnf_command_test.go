package packages

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/module/machine/machinetest"
)

// Debian has neither dnf5 nor yum 3, so these stand-ins follow their manuals. Each installed package is a file in db/.
// The real dnf 4 is in e2e/testdata/tools.
const (
	fakeRPM = `for last; do :; done
for name in $(ls db); do case $last in --all | "$name") printf '\2%s\3' "$name" ;; esac; done`
	fakeDnf5 = `for last; do :; done
case "$*" in
*"repo list"*) echo '[{"id": "crb", "name": "CRB", "is_enabled": false}]' ;;
*repoquery*--whatprovides\ httpd | *repoquery*--whatprovides\ "web > 0:0.9-1 web" | *repoquery*--installed) echo 'web 0 1.0 1 noarch @System' ;;
*repoquery*web-0.9) echo 'web 0 0.9 1 noarch crb' ;;
*repoquery* | *upgrade*) ;;
*never*) echo 'No match for argument: never' >&2; exit 1 ;;
*" remove "*--store=*) test ! -e db/web || echo '{"rpms": [{"nevra": "web", "action": "Remove"}]}' >"${last#*=}/transaction.json" ;;
*--store=*) echo '{"rpms": [{"nevra": "web", "action": "Install"}]}' >"${last#*=}/transaction.json" ;;
*" install "*) touch "db/$last" ;;
*" remove "*) rm -f db/web ;;
esac`
	fakeYum = `for last; do :; done
case "$*" in
*never) echo 'No package never available.' >&2; exit 1 ;;
*--assumeno*) touch "$TMPDIR/yum_save_tx.1.yumtx"; exit 1 ;;
*" install "*) touch "db/$last" ;;
esac`
)

func TestDnf5(t *testing.T) {
	s := machinetest.New(t, machinetest.Files{"db/": "", "bin/rpm": fakeRPM, "bin/dnf5": fakeDnf5})
	assert.Equal(t, "['Installed: web']", value.Repr(s.Converges("dnf", args{"name": "web", "enablerepo": "powertools,cr?"}).At("results")))
	assert.Contains(t, strings.Join(s.Calls(), "\n"), "dnf5 --enablerepo=cr? ")
	s.OK("package", args{"name": "web", "use": "yum"})
	assert.NotContains(t, strings.Join(s.Calls(), "\n"), "dnf5")
	s.OK("dnf5", args{"name": "web", "state": "latest"})
	s.OK("dnf5", args{"name": "web-0.9"})
	s.OK("dnf5", args{"name": "other", "state": "latest", "update_only": true})
	assert.Contains(t, value.Repr(s.OK("dnf5", args{"list": "installed"}).At("results")), "'envra': '0:web-1.0-1.noarch'")
	assert.Equal(t, "['Removed: web']", value.Repr(s.Converges("dnf5", args{"name": "httpd", "state": "removed", "update_cache": true}).At("results")))
	s.Fails("dnf5", args{"name": "never"}, "No match")
	s.Fails("dnf5", args{"name": "a b"}, "as a list")
	s.Fails("dnf5", args{"name": "/web.rpm", "state": "absent"}, "Cannot remove paths")
}

func TestDnfThatTheDriverCannotUseIsPassedOver(t *testing.T) {
	wrapped := machinetest.New(t, machinetest.Files{"db/": "", "bin/rpm": fakeRPM, "bin/dnf": "exit 1", "bin/dnf5": fakeDnf5})
	wrapped.Converges("dnf", args{"name": "web"})

	rhel7 := machinetest.New(t, machinetest.Files{"db/": "", "bin/rpm": fakeRPM, "bin/yum": fakeYum})
	rhel7.Write("bin/dnf", "#!/usr/bin/python2\n")
	rhel7.Converges("dnf", args{"name": "web"})
}

func TestDnfIsAskedIfItsConfigurationFiltersPackages(t *testing.T) {
	s := machinetest.New(t, machinetest.Files{"db/web": "", "bin/rpm": fakeRPM, "bin/dnf5": "echo asked >&2; exit 1"})
	s.OK("dnf", args{"name": "web", "enablerepo": "crb"})
	s.Write("etc/dnf/dnf.conf", "[main]\nexcludepkgs=web-1*\n")
	s.Fails("dnf", args{"name": "web", "enablerepo": "crb"}, "asked")
}

func TestYum3(t *testing.T) {
	s := machinetest.New(t, machinetest.Files{"db/": "", "bin/rpm": fakeRPM, "bin/yum": fakeYum})
	s.Converges("dnf", args{"name": "web"})
	s.Fails("dnf", args{"name": "never"}, "No package never")
	s.Fails("dnf", args{"name": "web-0.9", "allow_downgrade": true}, "allow_downgrade")
	s.Fails("dnf", args{"name": "web", "use_backend": "dnf4"}, "Could not find dnf")
}
