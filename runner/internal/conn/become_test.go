package conn

import (
	"strconv"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/conn/sshtest"
)

// These stand-ins ask as the real programs do, and set BECAME in place of changing user.
const (
	password = `p$ss w"rd`

	sudoFlags = `while case $1 in -p) prompt=$2; shift;; -u) export BECAME=$2; shift;; -*) ;; *) false;; esac; do shift; done
`
	sudoPassword = `[ -n "$prompt" ] || { echo 'sudo: a password is required' >&2; exit 1; }
until printf %s "$prompt" >&2; IFS= read -r given || exit 1; [ "$given" = '` + password + `' ]; do echo 'Sorry, try again.' >&2; done
`
	sudoTerminal = `(: </dev/tty) 2>/dev/null || { echo 'sudo: sorry, you must have a tty to run sudo' >&2; exit 1; }
`
	sudoList = `[ "$2" != -l ] || exec echo '(root) NOPASSWD: /bin/sh -c echo BECOME-SUCCESS-* ; /usr/bin/python*'
`
	sudoRun = `exec "$@"`

	suTerminal = `[ -t 0 ] || { echo 'su: must be run from a terminal' >&2; exit 1; }
`
	suPassword = `printf 'Mot de passe : ' >&2; IFS= read -r given
[ "$given" = '` + password + `' ] || { echo 'su: Authentication failure' >&2; exit 1; }
`
	suRun = `BECAME=$1 exec sh -c "$3"`
)

func TestBecome(t *testing.T) {
	r := newRig(t, sshtest.Options{})
	for _, c := range []struct{ about, method, program, password, refusal string }{
		{"sudo", "sudo", sudoFlags + sudoRun, "", ""},
		{"a password that is not needed", "sudo", sudoFlags + sudoRun, password, ""},
		{"a password", "sudo", sudoFlags + sudoPassword + sudoRun, password, ""},
		{"no password", "sudo", sudoFlags + sudoPassword + sudoRun, "", "Missing sudo password"},
		{"a rule for Python", "sudo", sudoList + sudoFlags + sudoPassword + sudoRun, "", "no sudoers rule allows the command"},
		{"a wrong password", "sudo", sudoFlags + sudoPassword + sudoRun, "wrong", "Incorrect sudo password"},
		{"requiretty", "sudo", sudoFlags + sudoTerminal + sudoPassword + sudoRun, password, ""},
		{"a refusal", "sudo", "echo 'not in the sudoers file' >&2; exit 1", "", "not in the sudoers file"},
		{"su in French", "su", suPassword + suRun, password, ""},
		{"su with no password", "su", suPassword + suRun, "", "Missing su password"},
		{"su with a wrong password", "su", suPassword + suRun, "wrong", "Incorrect su password"},
		{"su at a terminal", "su", suTerminal + suPassword + suRun, password, ""},
		{"su at a terminal, unasked", "su", suTerminal + suRun, "", ""},
	} {
		v := vars{"become": true, "become_method": c.method, "become_exe": script(t, c.program), "become_password": c.password}
		stdout, err := r.try(v, "echo $BECAME; cat")
		if c.refusal == "" {
			require.NoError(t, err, c.about)
			assert.Equal(t, "root", stdout, c.about)
		} else {
			require.ErrorContains(t, err, c.refusal, c.about)
			assert.NotErrorAs(t, err, new(*UnreachableError), c.about)
		}
	}
	assert.EqualValues(t, 1, r.Logins.Load())
}

func TestLoginUserNeedsNoBecome(t *testing.T) {
	r := newRig(t, sshtest.Options{})
	out, err := r.session(vars{"become": true, "become_user": "login", "become_exe": "false"}).Raw(t.Context(), "true", nil)
	require.NoError(t, err)
	assert.Zero(t, out.RC)
}

func TestGuestHasNoProcessDuringAnotherUsersTask(t *testing.T) {
	r, sudo := newRig(t, sshtest.Options{}), script(t, sudoFlags+sudoRun)
	agentOf := func(user string) int {
		pid, err := strconv.Atoi(r.sh(vars{"connection": "local", "become": true, "become_exe": sudo, "become_user": user}, "echo $PPID"))
		require.NoError(t, err)
		return pid
	}
	admin, guest := agentOf("toor"), agentOf("guest")
	assert.Equal(t, admin, agentOf("toor"))
	assert.ErrorIs(t, syscall.Kill(guest, 0), syscall.ESRCH)
}
