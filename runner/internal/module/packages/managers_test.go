package packages

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"hoist/runner/internal/module/machine/machinetest"
	"hoist/runner/internal/value"
)

// Each stand-in keeps a file in db/ for each installed package, and acts on its last argument.
const (
	fakeRPM = `for last; do :; done; case "$*" in -qa) ls db ;; *whatprovides*httpd) ls db | grep web ;; *) test -e "db/$last" ;; esac`
	fakeDnf = `for last; do :; done
case "$*" in
*never) echo 'Error: Unable to find a match: never' >&2; exit 1 ;;
*repoquery*) echo 'web 0 1.0 1.el9 noarch @System' ;;
*upgrade*) echo 'Nothing to do.' ;;
*--assumeno*web-0.9) printf 'Downgrading:\nOperation aborted.\n'; exit 1 ;;
*--assumeno*) echo 'Operation aborted.' >&2; exit 1 ;;
*" install "*) touch "db/$last" ;;
*" remove "*) rm "db/$last" ;;
esac`
	fakeApk = `for last; do :; done
case "$*" in
info*) test -e "db/$last" ;;
*--upgrade*) echo 'OK: 5 MiB' ;;
*--simulate) echo '(1/1) Changing web (1-r0)' ;;
add*) echo "(1/1) Installing $last (1-r0)"; touch "db/$last"; echo "$last" >>etc/apk/world ;;
"del --purge web") echo '(1/1) Purging web (1-r0)'; rm db/web ;;
esac`
	fakePacman = `for last; do :; done
case "$*" in
"--quiet --query") ls db ;;
*--query*--deps) cat deps ;;
*--database*) echo "$last" >deps ;;
*"%n group") printf 'musl\nweb\n' ;;
*"%n never") exit 1 ;;
*"%n web") echo web ;;
*--sysupgrade*) ;;
*target:%n) echo target:web ;;
*--sync*) touch "db/$last" ;;
*--remove*) rm "db/$last" ;;
esac`
	fakePip = `for last; do :; done
case $1 in
list) cat venv/frozen ;;
install) test -s venv/frozen || { echo Web_App==1.5 >venv/frozen; echo "Successfully installed $last"; } ;;
esac`
)

func TestDnf(t *testing.T) {
	s := machinetest.New(t, machinetest.Files{"db/": "", "bin/rpm": fakeRPM, "bin/dnf": fakeDnf})
	assert.Equal(t, "['Installed: web']", value.Repr(s.Converges("dnf", args{"name": "web", "enablerepo": "a,b"}).At("results")))
	assert.Contains(t, s.Calls(), "dnf --enablerepo=a,b --setopt=localpkg_gpgcheck=True --setopt=exit_on_lock=True -y install web")
	s.OK("package", args{"name": "web,httpd", "use": "yum"})
	assert.False(t, slices.ContainsFunc(s.Calls(), func(call string) bool { return strings.HasPrefix(call, "dnf") }))
	s.OK("dnf", args{"name": "web", "state": "latest"})
	s.OK("dnf", args{"name": "web-0.9"})
	s.OK("dnf", args{"name": "other", "state": "latest", "update_only": true})
	s.OK("dnf", args{"name": "httpd", "state": "absent"})
	assert.Contains(t, value.Repr(s.OK("dnf", args{"list": "installed"}).At("results")), "'envra': '0:web-1.0-1.el9.noarch'")
	s.Converges("dnf", args{"name": "web", "state": "removed"})
	s.Fails("dnf", args{"name": "never"}, "Unable to find a match")
	s.Fails("dnf", args{"name": "a b"}, "as a list")
}

func TestApk(t *testing.T) {
	s := machinetest.New(t, machinetest.Files{"db/musl": "", "etc/apk/world": "web-doc\nmusl=1\n", "bin/apk": fakeApk})
	assert.Equal(t, "['web']", value.Repr(s.Converges("apk", args{"name": "musl,web"}).At("packages")))
	s.OK("apk", args{"name": "web", "state": "latest"})
	s.Converges("apk", args{"name": "web", "state": "absent"})
	s.Fails("apk", args{"name": "musl", "state": "absent"}, "other packages need musl")
}

func TestPacman(t *testing.T) {
	s := machinetest.New(t, machinetest.Files{"db/musl": "", "bin/pacman": fakePacman})
	s.Converges("pacman", args{"name": "group", "reason": "dependency"})
	assert.Equal(t, "web\n", s.Read("deps"))
	s.OK("pacman", args{"upgrade": true})
	s.Converges("pacman", args{"name": "never,web", "state": "absent"})
	s.Fails("pacman", args{"name": "never"}, "status 1")
}

func TestFactsOfOtherManagers(t *testing.T) {
	s := machinetest.New(t, machinetest.Files{
		"bin/apk": "echo web-doc-1.0-r2", "bin/rpm": "echo web 1.0 1.el9 '(none)' noarch",
		"bin/pacman": `printf 'Name    : web\nVersion : 1:1.0-1\nProvides : httpd=1  www\n\n'`,
	})
	assert.Equal(t, `{'packages': {'web-doc': [{'name': 'web-doc', 'version': '1.0', 'release': 'r2', 'source': 'apk'}]}}`,
		value.Repr(s.OK("package_facts", nil).At("ansible_facts")))
	all := value.Repr(s.OK("package_facts", args{"manager": "dnf,pacman", "strategy": "all"}).At("ansible_facts"))
	assert.Contains(t, all, `'release': '1.el9'`)
	assert.Contains(t, all, `'version': '1:1.0-1', 'arch': '', 'provides': ['httpd', 'www']`)
	s.Fails("package_facts", args{"manager": "brew"}, "Unsupported")
}

func TestPip(t *testing.T) {
	s := machinetest.New(t, machinetest.Files{"bin/pip": fakePip, "bin/virtualenv": `mkdir -p $1/bin; touch $1/bin/activate $1/frozen; cp bin/pip $1/bin`})
	s.Converges("pip", args{"name": "web-app[a,b]>1,<2", "virtualenv": "/venv"})
	assert.Contains(t, s.Calls(), "pip install web-app[a,b]>1,<2")
	s.Fails("pip", args{"name": "a,b", "version": "1"}, "ambiguous")
	s.Fails("pip", args{"name": "a"}, "pip needs to be installed")
}

func TestPythonVersionClauses(t *testing.T) {
	ascending := []string{"1.0.dev1", "1.0a1.dev1", "1.0a1", "1.0b2", "1.0rc1", "1.0", "1.0.post1.dev1", "1.0.post1", "1.9", "1.10", "1!0.1"}
	for i := range len(ascending) - 1 {
		assert.True(t, meetsClause(ascending[i], "<"+ascending[i+1]), ascending[i])
	}
	for clause, want := range map[string]bool{"==1.4.0": true, "==1.*": true, "!=1.4.*": false, "~=1.2": true, "~=1.2.0": false, ">=2": false} {
		assert.Equal(t, want, meetsClause("1.4", clause), clause)
	}
}
