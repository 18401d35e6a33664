package loginwatch

import (
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/once"
	"hoist/runner/internal/protocol/wire"
)

var (
	// fullRule lets its subject run anything as anyone, and ownRule is about one user alone.
	fullRule = once.Regexp(`^(\S+)\s+ALL\s*=\s*\(ALL(\s*:\s*ALL)?\)\s*(NOPASSWD:\s*)?ALL$`)
	ownRule  = once.Regexp(`^([a-z_][\w.-]*)\s+\w+\s*=[^\\]*$`)
	// shapingDefault finds a setting that may refuse a user, or give the session other rights, another home or another umask.
	shapingDefault = once.Regexp(`^Defaults>|\\$|umask|requiretty|runas_check_shell|root_sudo|HOME|runch|runcwd|preserve_groups|stay_setuid|targetpw|noexec|intercept|pam_`)
)

// neutralModules neither refuse the user who is become, nor change what that user's files are like.
var neutralModules = []string{
	"pam_cap.so", "pam_deny.so", "pam_env.so", "pam_faildelay.so", "pam_faillock.so", "pam_keyinit.so", "pam_limits.so", "pam_localuser.so",
	"pam_permit.so", "pam_pwquality.so", "pam_rootok.so", "pam_systemd.so", "pam_unix.so",
}

// SudoForNewUser reports whether sudo would let the login user become any user at all, with a plain session. files are those
// that say so. usedSudo is whether the agent came through sudo, which shows that some rule is for the login user.
func (w *Watch) SudoForNewUser(usedSudo bool) (files []string, isPlain bool) {
	sudo := start(w.root, wire.Session{Sudo: true}, "", w.login, w.own)
	files, _ = sudo.Paths()
	if sudo.unwatched != wire.Nowhere || sudo.hasOtherModules {
		return files, false
	}
	// Where only the system's ssh knows the login user, the agent's own stands for it.
	isLoginKnown := !usedSudo || w.login.Name != w.own.Name
	isAllowed := usedSudo
	for _, line := range sudo.rules {
		full, own := fullRule().FindStringSubmatch(line), ownRule().FindStringSubmatch(line)
		switch {
		case strings.HasPrefix(line, "Defaults") && !shapingDefault().MatchString(line):
		case full != nil:
			isAllowed = isAllowed || full[1] == w.login.Name
		case own == nil || !isLoginKnown || own[1] == w.login.Name:
			return files, false
		}
	}
	return files, isAllowed
}

func (w *Watch) noteModule(word string) {
	if strings.HasSuffix(word, ".so") && !slices.Contains(neutralModules, filepath.Base(word)) {
		w.hasOtherModules = true
	}
}
