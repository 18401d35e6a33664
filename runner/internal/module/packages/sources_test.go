package packages

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hoist/runner/internal/module/machine/machinetest"
	"hoist/runner/internal/module/moduletest"
)

const (
	armoredKey  = "-----BEGIN PGP PUBLIC KEY BLOCK-----\n\nAAAA\n-----END PGP PUBLIC KEY BLOCK-----\n"
	fingerprint = "0123456789ABCDEF01234567AAAABBBBCCCCDDDD"
	keyListing  = `printf 'pub:-:255:22:AAAABBBBCCCCDDDD:1:::\nfpr:::::::::` + fingerprint + `:\n'`
)

func TestAptRepository(t *testing.T) {
	s := machinetest.New(t, machinetest.Files{
		"etc/apt/sources.list": "#  kept as it is\n# deb-src file:/a ./ # why\n", "etc/os-release": "VERSION_CODENAME=noble\n", "bin/apt-get": "",
		"etc/apt/sources.list.d/p.list": "deb https://ppa.launchpadcontent.net/team/ppa/ubuntu noble main\n",
	})
	s.Converges("apt_repository", args{"repo": "deb-src  file:/a  ./"})
	assert.Equal(t, []string{"apt-get -q update"}, s.Calls())
	s.Converges("apt_repository", args{"repo": "deb [arch=amd64] https://u:p@repo.test/apt stable main", "mode": "0600"})
	s.Converges("apt_repository", args{"repo": "ppa:team", "state": "absent"})
	s.Program("bin/apt-get", `echo 'W: Failed to fetch' >&2`)
	s.Fails("apt_repository", args{"repo": "deb file:/b ./", "update_cache_retries": 1}, "Failed to update apt cache")
	s.Fails("apt_repository", args{"repo": "deb [a=b]"}, "Invalid repository string")
	assert.Equal(t, map[string]string{
		"sources.list": "644 #  kept as it is\ndeb-src file:/a ./ # why\n", "sources.list.d": "755/",
		"sources.list.d/repo_test_apt.list": "600 deb [arch=amd64] https://u:p@repo.test/apt stable main\n",
	}, moduletest.Snapshot(t, s.Root+"/etc/apt"))
}

func TestDeb822(t *testing.T) {
	s := machinetest.New(t, machinetest.Files{"key": armoredKey})
	s.Converges("deb822_repository", args{"name": "My_ Repo!", "uris": "file:/a", "suites": "a,b", "enabled": false, "signed_by": "file:///key"})
	assert.Equal(t, "Enabled: no\nX-Repolib-Name: My_ Repo!\nSigned-By: /etc/apt/keyrings/my-repo.asc\nSuites: a b\nTypes: deb\nURIs: file:/a\n",
		s.Read("etc/apt/sources.list.d/my-repo.sources"))
	assert.Contains(t, s.Converges("deb822_repository", args{"name": "my-repo", "signed_by": armoredKey}).At("repo"),
		"Signed-By:\n    -----BEGIN PGP PUBLIC KEY BLOCK-----\n    .\n    AAAA\n")
	s.Converges("deb822_repository", args{"name": "my-repo", "state": "absent"})
	assert.Len(t, moduletest.Snapshot(t, s.Root+"/etc/apt"), 2)
}

func TestYumRepository(t *testing.T) {
	const other = "# by hand\n[other]\nname=Other\nbaseurl=file:/o\ngpgcheck=0\n"
	s := machinetest.New(t, machinetest.Files{"etc/yum.repos.d/all.repo": other})
	s.OK("yum_repository", args{"name": "other", "file": "all", "description": "Other", "baseurl": "file:/o", "gpgcheck": false})
	s.Converges("yum_repository", args{"name": "a", "file": "all", "description": "A", "baseurl": "file:/1,file:/2", "excludepkgs": "x,y", "validate_certs": true})
	assert.Equal(t, other+"[a]\nbaseurl = file:/1\n\tfile:/2\nexclude = x y\nname = A\nsslverify = 1\n\n", s.Read("etc/yum.repos.d/all.repo"))
	s.Converges("yum_repository", args{"name": "other", "file": "all", "state": "absent"})
	s.Converges("yum_repository", args{"name": "a", "file": "all", "state": "absent"})
	assert.Empty(t, moduletest.Snapshot(t, s.Root+"/etc/yum.repos.d"))
}

func TestAptKey(t *testing.T) {
	s := machinetest.New(t, machinetest.Files{
		"bin/gpg": keyListing, "bin/apt-key": `case $1 in adv) test ! -e ring || ` + keyListing + ` ;; add) cat >ring ;; del) rm ring ;; esac`,
	})
	assert.Equal(t, "CCCCDDDD", s.Converges("apt_key", args{"data": armoredKey}).At("short_id"))
	s.OK("apt_key", args{"id": "0x" + fingerprint, "url": "file:///not-read"})
	s.Fails("apt_key", args{"id": "12345678", "data": armoredKey}, "still not present")
	s.Converges("apt_key", args{"id": "ccccdddd", "state": "absent"})
	s.Fails("apt_key", args{"id": "xyz"}, "Invalid key_id")
}

func TestRPMKey(t *testing.T) {
	s := machinetest.New(t, machinetest.Files{
		"key": armoredKey, "bin/gpg": keyListing,
		"bin/rpm": `case $1 in -q) cat ring ;; --import) echo ccccdddd >ring ;; --erase) test $3 = gpg-pubkey-ccccdddd && rm ring ;; esac`,
	})
	s.Fails("rpm_key", args{"key": "/key", "fingerprint": "FFFF FFFF FFFF FFFF"}, "does not match")
	s.Converges("rpm_key", args{"key": "/key", "fingerprint": fingerprint})
	s.Converges("rpm_key", args{"key": "0xCCCCDDDD", "state": "absent"})
}
