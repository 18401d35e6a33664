package shadow

import (
	"slices"

	"golang.org/x/sys/unix"

	"hoist/runner/internal/host"
)

const (
	sudoProgram = "/usr/bin/sudo"
	// sudoUmask is what sudo adds to the umask of the user who calls it.
	sudoUmask = 0o022
)

// isSureToBecome reports whether sudo is sure to start an agent for a user of the shadow's, with the process that become gives.
func (v *view) isSureToBecome() bool {
	if !v.preview.PlainSudo || v.session.sudoForNewUser == nil || host.Umask()&sudoUmask != sudoUmask {
		return false
	}
	files, isPlain := v.session.sudoForNewUser()
	if !isPlain || !v.real.FS.IsProgram(sudoProgram) {
		return false
	}
	r := v.newRenewal()
	return !slices.ContainsFunc(files, r.differs) && !r.differs(sudoProgram) && slices.ContainsFunc([]string{"/var/tmp", "/tmp"}, r.mayHoldAgent)
}

// mayHoldAgent reports whether any user can keep a program in a folder, and run it.
func (r *renewal) mayHoldAgent(folder string) bool {
	const openToAll = 0o007
	info, err := r.shadow.Stat(folder)
	if err != nil || info.Mode().Perm()&openToAll != openToAll || r.shadow.Access(folder, unix.W_OK) != nil {
		return false
	}
	defer r.probe.files.lock()()
	return !r.probe.files.mountOf(folder).noExec
}
