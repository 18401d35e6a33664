package packages

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"hoist/runner/internal/module/machine/machinetest"
	"hoist/runner/internal/value"
)

type args = machinetest.Args

const dpkgDatabase = `Package: dpkg
Status: install ok installed
Architecture: amd64
Version: 1.21

Package: web
Status: hold ok installed
Section: net
Architecture: amd64
Version: 1.9
Description: a server
 Version: not a field

Package: web
Status: install ok installed
Architecture: i386
Version: 1.0

Package: gone
Status: deinstall ok config-files
Architecture: all
Version: 3
`

const aptCache = `case "$*" in
policy) printf ' 500 file:/repo ./ Packages\n     release o=Vendor,a=stable\n' ;;
*policy*) cat <<E
web:
  Installed: 1.9
  Candidate: 1.10
  Version table:
     2.0 100
        100 file:/backports ./ Packages
     1.10 500
        500 file:/repo ./ Packages
 *** 1.9 500
        500 file:/repo ./ Packages
        100 /var/lib/dpkg/status
new:
  Installed: (none)
  Candidate: 5
  Version table:
     5 500
        500 file:/repo ./ Packages
httpd:
  Installed: (none)
  Candidate: (none)
  Version table:
E
;;
showpkg*) printf 'Reverse Provides: \nweb 1.9 (= )\nweb 1.10 (= )\n' ;;
pkgnames) printf 'web\nnew\n' ;;
esac`

const aptDidOne = `printf 'Reading state information...\nThe plan\n1 upgraded, 0 newly installed, 0 to remove\nDone\n'`

func debian(t *testing.T) *machinetest.System {
	t.Helper()
	return machinetest.New(t, machinetest.Files{
		"var/lib/dpkg/status": dpkgDatabase, "bin/apt-cache": aptCache, "bin/apt-get": aptDidOne, "bin/apt-mark": "", "var/lib/apt/lists/": "",
	})
}

// lastAptGet returns the words of the last command that follow those which all have.
func lastAptGet(s *machinetest.System) string {
	calls := s.Calls()
	_, words, _ := strings.Cut(calls[len(calls)-1], "--force-confold ")
	return words
}

func TestAptDoesNotStartWhenNothingIsToDo(t *testing.T) {
	s := debian(t)
	s.OK("apt", args{"name": "web, web:amd64,web:i386=1.0,web>=1.2", "cache_valid_time": 3600})
	s.OK("apt", args{"name": "gone,never,web=2,n*", "state": "absent"})
	s.OK("apt", args{"name": "new", "only_upgrade": true})
	s.OK("package", args{"name": "web", "use": "ansible.builtin.apt"})
	s.OK("dpkg_selections", args{"name": "web", "selection": "hold"})
	assert.Empty(t, s.Calls())
}

func TestAptChoosesVersions(t *testing.T) {
	for _, c := range []struct {
		args args
		want string
	}{
		{args{"name": "web,new"}, "install new=5"},
		{args{"name": "web", "state": "latest", "install_recommends": false}, "-o APT::Install-Recommends=false install web=1.10"},
		{args{"name": "web=1.*"}, "install web=1.10"},
		{args{"name": "web=2.0"}, "install web=2.0"},
		{args{"name": "ne?"}, "install new=5"},
		{args{"name": "httpd", "state": "latest"}, "install web=1.10"},
		{args{"name": "gone,w*", "state": "absent", "purge": true}, "--purge remove gone web"},
		{args{"name": "*", "state": "latest"}, "upgrade --with-new-pkgs"},
		{args{"upgrade": "full", "autoremove": true}, "dist-upgrade --auto-remove"},
		{args{"update_cache": true, "autoremove": true}, "autoremove"},
	} {
		s := debian(t)
		assert.Equal(t, `{'prepared': 'The plan\n1 upgraded, 0 newly installed, 0 to remove'}`, value.Repr(s.Changes("apt", c.args).At("diff")))
		assert.Equal(t, c.want, lastAptGet(s))
	}
}

func TestAptRefusals(t *testing.T) {
	s := debian(t)
	s.Fails("apt", args{"name": "new,never"}, "No package matching 'never' is available")
	s.Fails("apt", args{"name": "web>=2"}, "no available installation candidate for web>=2")
	s.Fails("apt", args{"name": "web==2"}, "invalid package spec")
	s.Fails("package", args{"name": "web", "use": "zypper"}, "Could not find a matching action")
	assert.NotContains(t, strings.Join(s.Calls(), "\n"), "apt-get")
}

func TestAptTakesChangedFromTheSummary(t *testing.T) {
	s := debian(t)
	s.Program("bin/apt-get", `echo '0 upgraded, 0 newly installed, 0 to remove and 3 not upgraded.'`)
	s.OK("apt", args{"upgrade": "dist"})
}

func TestAptMarksADependencyThatIsAskedFor(t *testing.T) {
	s := debian(t)
	s.Write("var/lib/apt/extended_states", "Package: web\nArchitecture: amd64\nAuto-Installed: 1\n")
	s.OK("apt", args{"name": "web,dpkg"})
	assert.Equal(t, []string{"apt-mark manual web"}, s.Calls())
}

func TestAptWaitsForTheLockUnderItsPolicy(t *testing.T) {
	s := debian(t)
	s.Write("usr/sbin/policy-rc.d", "the host's")
	s.Program("bin/apt-get", `test -e tried || { touch tried; echo 'E: Could not get lock' >&2; exit 100; }; cp usr/sbin/policy-rc.d seen; `+aptDidOne)
	s.Changes("apt", args{"name": "new", "policy_rc_d": 101})
	assert.Contains(t, s.Read("seen"), "exit 101")
	assert.Equal(t, "the host's", s.Read("usr/sbin/policy-rc.d"))
	s.Program("bin/apt-get", `echo 'E: Could not get lock' >&2; exit 100`)
	s.Fails("apt", args{"name": "new", "lock_timeout": 0}, "Failed to lock apt")
}

func TestAptInstallsAFileOnce(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write([]byte("Package: web\nArchitecture: amd64\nVersion: " + r.URL.Path[1:] + "\n"))
	}))
	defer server.Close()
	s := debian(t)
	s.Program("bin/dpkg-deb", `cat "$2"`)
	s.OK("apt", args{"deb": server.URL + "/1.9"})
	s.Fails("apt", args{"deb": server.URL + "/1.9~rc1"}, "A later version is already installed")
	s.Changes("apt", args{"deb": server.URL + "/1.10"})
	assert.Contains(t, lastAptGet(s), "--no-remove install /")
}

func TestDebianVersionOrder(t *testing.T) {
	ascending := []string{"1.0~~", "1.0~rc1", "1.0", "1.0-1", "1.0-1+b1", "1.0a", "1.0+dfsg", "1.9", "1.10", "99999999999999999999", "1:0"}
	for i := range len(ascending) - 1 {
		assert.Negative(t, compareDebian(ascending[i], ascending[i+1]), ascending[i])
	}
	assert.Zero(t, compareDebian("0:1.01-0", "1.1"))
	version := rapid.StringMatching(`[0-9a~+.:-]{0,8}`)
	rapid.Check(t, func(t *rapid.T) {
		a, b := version.Draw(t, "a"), version.Draw(t, "b")
		assert.Equal(t, compareDebian(a, b), -compareDebian(b, a))
	})
}

func TestAptFacts(t *testing.T) {
	facts := value.Repr(debian(t).OK("package_facts", nil).At("ansible_facts"))
	assert.Contains(t, facts, `'web': [{'name': 'web', 'version': '1.9', 'arch': 'amd64', 'category': 'net', 'origin': 'Vendor', 'source': 'apt'}]`)
	assert.Contains(t, facts, `'web:i386'`)
	assert.NotContains(t, facts, `gone`)
}

func TestDebconf(t *testing.T) {
	s := machinetest.New(t, machinetest.Files{
		"answers": "* web/parts: db, cache\n  web/key: (password omitted)\n", "bin/debconf-show": "cat answers", "bin/debconf-communicate": "echo 0 sesame",
		"bin/debconf-set-selections": `read -r _ question _ answer; echo "* $question: $answer" >>answers`,
	})
	s.OK("debconf", args{"name": "web", "question": "web/parts", "vtype": "multiselect", "value": []string{"cache", "db"}})
	s.OK("debconf", args{"name": "web", "question": "web/key", "vtype": "password", "value": "sesame"})
	s.Converges("debconf", args{"name": "web", "question": "web/port", "vtype": "string", "value": 80})
	result := s.Changes("debconf", args{"name": "web", "question": "web/key", "vtype": "password", "value": "barley"})
	assert.Equal(t, "{'web/key': 'barley'}", value.Repr(result.At("current")))
	assert.NotContains(t, strings.Join(s.Calls(), ""), "barley")
}
