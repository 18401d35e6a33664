package shadow

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/nss"
	"hoist/runner/internal/host"
	"hoist/runner/internal/protocol/wire"
)

// Origin knows what made the agent's process what it is. A *loginwatch.Watch is one.
type Origin interface {
	Users() (login, own nss.User)
	Paths() (files, folders []string)
	SudoForNewUser(usedSudo bool) (files []string, isPlain bool)
}

// session is how the agent was started. A real run starts another when a task changes what shaped it.
type session struct {
	wire.Session
	login, own nss.User
	// These are put off until a preview needs them.
	paths          func() sessionPaths
	sudoForNewUser func() (files []string, isPlain bool)
}

type sessionPaths struct {
	// files count by their content, and folders by whether they can be entered.
	files, folders []string
}

// StartedBy tells the shadow how its agent was started. Call it before Run.
func (s *Shadow) StartedBy(how wire.Session, origin Origin) {
	s.session = session{Session: how}
	s.session.login, s.session.own = origin.Users()
	s.session.paths = sync.OnceValue(func() sessionPaths {
		files, folders := origin.Paths()
		return sessionPaths{files: append(files, s.session.unwatchedFiles(s.real.FS)...), folders: folders}
	})
	s.session.sudoForNewUser = sync.OnceValues(func() ([]string, bool) { return origin.SudoForNewUser(how.Sudo) })
}

func (s *session) becomes() bool { return s.Sudo || s.Su }

func (s *session) keysFile() string { return s.login.Home + "/.ssh/authorized_keys" }

// programs are those that start the agent.
func (s *session) programs() []string {
	programs := []string{"/bin/sh", cmp.Or(s.login.Shell, "/bin/sh")}
	if s.Sudo {
		programs = append(programs, sudoProgram)
	}
	return programs
}

// unwatchedFiles shape a session too, but a real run has other ways to follow them.
func (s *session) unwatchedFiles(real host.FS) (files []string) {
	files = s.programs()
	if s.Sudo {
		files = append(files, "/etc/sudoers.d") // an ordinary user cannot read that it is included
	}
	if s.Profile {
		files = append(files, "/etc/profile", "/etc/profile.d", s.own.Home+"/.profile", s.own.Home+"/.bash_profile", s.own.Home+"/.bash_login")
	}
	if s.SSH && sshdUsesPAM(real) {
		files = append(files, "/etc/environment", "/etc/default/locale", "/etc/pam.d/sshd", "/etc/pam.d/common-account",
			"/etc/pam.d/common-session", "/etc/security/pam_env.conf")
	}
	return files
}

// sshdUsesPAM errs towards yes.
func sshdUsesPAM(files host.FS) bool {
	text, _ := files.ReadFile("/etc/ssh/sshd_config")
	for line := range strings.Lines(strings.ToLower(string(text))) {
		if slices.Equal(strings.Fields(line), []string{"usepam", "no"}) {
			return false
		}
	}
	return true
}

// renewal compares the agent's session with one that the shadow's files would give.
type renewal struct {
	session
	sessionPaths
	// probe is a view whose verdict is dropped, so that looking at a session's files is not taken for the task's own doing.
	probe        *view
	real, shadow host.FS
	touched      map[string]bool
}

func (v *view) newRenewal() *renewal {
	probe := &view{Shadow: v.Shadow, preview: v.preview, process: v.real.Process, looked: map[string]bool{}, wrote: map[string]bool{}}
	probe.files = newFiles(probe)
	return &renewal{session: v.session, sessionPaths: v.session.paths(), probe: probe, touched: map[string]bool{}, real: v.real.FS, shadow: host.FS{Files: probe.files}}
}

// renewedProcess returns the agent's own process, as a new session would have it.
func (v *view) renewedProcess() host.Process {
	if !v.session.SSH && !v.session.becomes() || v.hasNoFiles() {
		return v.real.Process
	}
	r := v.newRenewal()
	process := r.process(v.real.Process)
	if path := r.alteredBy(); path != "" {
		changed := cmp.Or(r.probe.files.ChangedUnder(path), path)
		defer v.files.lock()()
		v.doubt(event.Assumed, v.files.earlier(r.probe.files.changedBy(changed)), "changes "+changed+", on which later sessions depend")
	}
	return process
}

func (v *view) hasNoFiles() bool {
	defer v.files.lock()()
	return len(v.tree.nodes) == 0
}

// changedBy returns the step that last changed what is at a path, or else the nearest folder on the way to it. It needs the shadow's lock.
func (f *files) changedBy(path string) int {
	if at := f.peek(path, keepName); at.exists() && at.ChangedBy != 0 {
		return at.ChangedBy
	}
	if filepath.Dir(path) == path {
		return 0
	}
	return f.changedBy(filepath.Dir(path))
}

func (r *renewal) isTouched(path string) bool {
	if _, known := r.touched[path]; !known {
		r.touched[path] = r.probe.files.ChangedUnder(path) != ""
	}
	return r.touched[path]
}

// alteredBy returns a path whose change may alter or refuse the session, or "".
func (r *renewal) alteredBy() string {
	for _, path := range r.files {
		if r.differs(path) {
			return path
		}
	}
	for _, path := range r.folders {
		if (r.real.Access(path, unix.R_OK|unix.X_OK) == nil) != (r.shadow.Access(path, unix.R_OK|unix.X_OK) == nil) {
			return path
		}
	}
	if r.SSH && r.losesKey() {
		return r.keysFile()
	}
	return r.alteredAccount()
}

// differs compares the real thing with the shadow's, since a change on the way to it seldom matters.
func (r *renewal) differs(path string) bool {
	if !r.isTouched(path) {
		return false
	}
	before, errBefore := r.real.Stat(path)
	after, errAfter := r.shadow.Stat(path)
	switch {
	case r.probe.verdict.Certainty != event.Certain:
		return true
	case errBefore != nil || errAfter != nil:
		return !errors.Is(errBefore, fs.ErrNotExist) || !errors.Is(errAfter, fs.ErrNotExist)
	case !sameAccess(before, after):
		return true
	case after.IsDir():
		return r.folderDiffers(path)
	}
	old, errBefore := r.real.ReadFile(path)
	current, errAfter := r.shadow.ReadFile(path)
	return errBefore != nil || errAfter != nil || !bytes.Equal(old, current)
}

func (r *renewal) folderDiffers(path string) bool {
	before, errBefore := r.real.ReadDir(path)
	after, errAfter := r.shadow.ReadDir(path)
	return errBefore != nil || errAfter != nil || slices.ContainsFunc(slices.Concat(before, after), func(entry fs.DirEntry) bool {
		return r.differs(filepath.Join(path, entry.Name()))
	})
}

func sameAccess(a, b fs.FileInfo) bool {
	first, second := a.Sys().(*syscall.Stat_t), b.Sys().(*syscall.Stat_t)
	return first.Mode == second.Mode && first.Uid == second.Uid && first.Gid == second.Gid
}

// losesKey reports whether a line is gone from the login user's keys. It may be the one that the next login needs.
func (r *renewal) losesKey() bool {
	if !r.isTouched(r.keysFile()) {
		return false
	}
	before, _ := r.real.ReadFile(r.keysFile())
	after, _ := r.shadow.ReadFile(r.keysFile())
	for line := range bytes.Lines(before) {
		if line[0] != '#' && !bytes.Contains(after, bytes.TrimSpace(line)) {
			return true
		}
	}
	return false
}
