package loginwatch

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hoist/runner/internal/base/nss"
	"hoist/runner/internal/protocol/wire"
)

var (
	deploy = nss.User{Name: "deploy", UID: "1000", GID: "1000", Home: "/home/deploy", Shell: "/bin/bash"}
	admin  = nss.User{Name: "root", UID: "0", GID: "0", Home: "/root", Shell: "/bin/sh"}

	plain   = wire.Session{SSH: true}
	sudo    = wire.Session{SSH: true, Sudo: true}
	profile = wire.Session{SSH: true, Su: true, Profile: true}
)

const (
	passwd = "root:x:0:0::/root:/bin/sh\ndeploy:x:1000:1000::/home/deploy:/bin/bash\n"
	group  = "root:x:0:\ndeploy:x:1000:\n"
)

type host struct {
	t    *testing.T
	root string
}

func newHost(t *testing.T) host {
	h := host{t, t.TempDir()}
	for path, text := range map[string]string{
		"/etc/passwd": passwd, "/etc/group": group,
		"/etc/pam.d/sudo":      "session required pam_limits.so\n@include common\n",
		"/etc/pam.d/common":    "auth substack sudo\nsession required pam_env.so envfile=/etc/default/locale\n",
		"/usr/lib/pam.d/su":    "session required /lib/security/pam_group.so\n",
		"/etc/sudoers":         "# Defaults command_timeout=1\n#includedir /etc/rules\n@include \"local rules\"\n",
		"/etc/rules/one":       "Defaults env_file = \"/srv/env\", umask=077\n",
		"/home/deploy/.bashrc": "export A=1\n",
	} {
		h.write(path, text)
	}
	return h
}

func (h host) write(path, text string) {
	require.NoError(h.t, os.MkdirAll(filepath.Dir(h.root+path), 0o700))
	require.NoError(h.t, os.WriteFile(h.root+path, []byte(text), 0o600))
}

func (h host) watch(session wire.Session) *Watch {
	return start(h.root, session, deploy.Home, deploy, admin)
}

func TestOnlyWhatShapesASessionOutdatesIt(t *testing.T) {
	for _, c := range []struct {
		session    wire.Session
		path, text string
		outdates   bool
	}{
		{sudo, "/etc/security/limits.d/app.conf", "", true},
		{sudo, "/etc/environment", "", true},
		{sudo, "/etc/default/locale", "", true},
		{sudo, "/etc/pam.d/common", "", true},
		{sudo, "/etc/rules/one", "", true},
		{sudo, "/etc/local rules", "", true},
		{sudo, "/srv/env", "", true},
		{sudo, "/etc/pam.d/cron", "", false},
		{sudo, "/etc/profile", "", false},
		{sudo, "/etc/motd", "", false},
		{plain, "/etc/sudoers", "", false},
		{plain, "/home/deploy/.bashrc", "", true},
		{plain, "/home/deploy/.ssh/environment", "", true},
		{plain, "/home/deploy/notes", "", false},
		{profile, "/etc/security/group.conf", "", true},
		{sudo, "/etc/passwd", passwd + "ann:x:1001:1001::/home/ann:/bin/sh\n", false},
		{sudo, "/etc/passwd", "root:x:0:0::/root:/bin/bash\n", true},
		{sudo, "/etc/group", group + "docker:x:9:ann,deployer\n", false},
		{sudo, "/etc/group", group + "docker:x:9:ann,deploy\n", true},
	} {
		h := newHost(t)
		w := h.watch(c.session)
		require.False(t, w.Changed())
		h.write(c.path, c.text)
		assert.Equal(t, c.outdates, w.Changed(), "%s: %q", c.path, c.text)
	}
}

func TestWhatFilesCannotShowIsOwnedUpTo(t *testing.T) {
	const bashrc, rules, switches = "/home/deploy/.bashrc", "/etc/rules/two", "/etc/nsswitch.conf"
	for _, c := range []struct {
		path, text string
		unwatched  wire.Reach
	}{
		{bashrc, "A=1 B=\"$A/${HOME} x\"\nexport PATH=~/bin:$PATH C='$(date)' # why\numask 027\nalias ll='ls -l'", wire.Nowhere},
		{bashrc, "A=1\n# not interactive\ncase $- in\n  *i*) ;;\n  *) return;;\nesac\n. ~/.aliases", wire.Nowhere},
		{bashrc, "[ -z \"$PS1\" ] && return\neval \"$(tool)\"", wire.Nowhere},
		{bashrc, "if [[ $- != *i* ]] ; then\n  return\nfi\n. ~/.aliases", wire.Nowhere},
		{bashrc, "PS1=x\n[ -z \"$PS1\" ] && return\n. ~/.app", wire.OnTheHost},
		{bashrc, ". ~/.app\n[ -z \"$PS1\" ] && return", wire.OnTheHost},
		{bashrc, "[ -d /opt/tool ] && export PATH=/opt/tool:$PATH", wire.OnTheHost},
		{bashrc, "export V=$(cat ~/.version)", wire.OnTheHost},
		{bashrc, "V=\"`cat ~/.version`\"", wire.OnTheHost},
		{bashrc, "V=1 tool", wire.OnTheHost},
		{bashrc, "V=1; . ~/.app", wire.OnTheHost},
		{rules, "Defaults env_keep += \"A B\"\nDefaults:ann !lecture\nCmnd_Alias LS = /bin/ls\n%sudo, ann ALL = (ALL:ALL) ALL", wire.Nowhere},
		{rules, "Defaults@web1 umask=077", wire.OnTheHost},
		{rules, "deploy 10.0.0.0/8=(ALL) ALL", wire.OnTheHost},
		{rules, "+admins ALL=(ALL) ALL", wire.Anywhere},
		{switches, "passwd: compat systemd\ngroup: files [SUCCESS=merge] systemd\nhosts: dns", wire.Nowhere},
		{switches, "group: files sss", wire.Anywhere},
		{"/etc/pam.d/common", "account required pam_exec.so /srv/check", wire.OnTheHost},
		{"/etc/sudo.conf/unreadable", "", wire.OnTheHost},
	} {
		h := newHost(t)
		h.write(c.path, c.text)
		assert.Equal(t, c.unwatched, h.watch(sudo).Outset().Unwatched, "%s: %q", c.path, c.text)
	}
	assert.Equal(t, wire.OnTheHost, newHost(t).watch(profile).Outset().Unwatched)
}

func TestAFolderThatIsReplacedOutdatesASession(t *testing.T) {
	h := newHost(t)
	w := start(h.root, wire.Session{}, deploy.Home, admin, admin)
	require.NoError(t, os.Rename(h.root+deploy.Home, h.root+"/home/old"))
	h.write(deploy.Home+"/new", "")
	assert.True(t, w.Changed())
}

func TestATimeoutIsFoundWhereverSudoWouldReadIt(t *testing.T) {
	for rules, limits := range map[string]bool{
		"Defaults timestamp_timeout=5": false, "Defaults command_timeout = 5": true, "deploy ALL=(ALL) TIMEOUT=1m ALL": true,
	} {
		h := newHost(t)
		h.write("/etc/rules/two", rules)
		assert.Equal(t, limits, h.watch(sudo).sudoMayLimit, rules)
	}
}

func TestNoTextMakesAnUntouchedSessionOutdated(t *testing.T) {
	h := newHost(t)
	word := rapid.SampledFrom([]string{
		"@include", "#includedir", "include", ".", "for", "source", "env_file=", "conf=", "/etc", "/etc/sudoers", "sudo", "~/.bashrc",
		"/", "*", "[", "$", "${", "\"", " ", " ", "\n",
	})
	rapid.Check(t, func(t *rapid.T) {
		text := ""
		for _, part := range rapid.SliceOf(word).Draw(t, "words") {
			text += part
		}
		for _, path := range []string{"/etc/sudoers", "/etc/pam.d/sudo", "/home/deploy/.bashrc"} {
			h.write(path, text)
		}
		assert.False(t, h.watch(sudo).Changed())
	})
}
