// Package loginwatch tells an agent when it no longer is what a new session, and a new sudo or su, would make.
//
// A process cannot take up new limits, groups or rules by itself. So the agent notes the files that made it what it is,
// and looks at their stamps before each task. When one has changed, the controller starts another agent.
// Where files cannot tell, the agent says so as it starts, and the controller goes by what its tasks may have changed.
package loginwatch

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hoist/runner/internal/base/filestamp"
	"hoist/runner/internal/base/nss"
	"hoist/runner/internal/protocol/wire"
)

const (
	// Files that include each other are followed this deep.
	maxDepth = 8
	// A longer file is watched, but not read for what it includes.
	maxRead = 4 << 20
)

// Watch holds the state of things when the agent started. It is safe for concurrent use.
type Watch struct {
	// root is "" but in tests.
	root string
	// login is the user who logged in, and own the one that the agent runs as.
	login, own nss.User
	files      map[string]filestamp.Stamp
	folders    map[string]filestamp.Identity
	// accounts is nil and hostName empty without become, since sshd looks at neither for each session.
	accounts *accounts
	hostName string
	// unwatched is where a change to a new session might not show in any of these.
	unwatched wire.Reach
	// sudoMayLimit says that sudo's rules have a timeout, or that some of them cannot be read.
	sudoMayLimit bool
	// rules are the lines of sudoers, and hasOtherModules says that PAM has some besides neutralModules.
	rules           []string
	hasOtherModules bool
}

// Start notes all that a session of the given kind has read. It began in folder.
func Start(session wire.Session, folder string) *Watch {
	own, _ := nss.CurrentUser()
	login := own
	if session.LoginUser != "" && session.LoginUser != own.Name {
		login, _ = nss.UserByName(session.LoginUser)
	}
	return start("", session, folder, login, own)
}

func start(root string, session wire.Session, folder string, login, own nss.User) *Watch {
	w := &Watch{root: root, login: login, own: own, files: map[string]filestamp.Stamp{}, folders: map[string]filestamp.Identity{}}
	for _, path := range []string{folder, login.Home, own.Home} {
		if path != "" {
			w.folders[root+path] = filestamp.Of(root + path).Identity
		}
	}
	if session.SSH {
		w.add("/etc/nologin", "/etc/ssh/sshrc", login.Home+"/.ssh/rc", login.Home+"/.ssh/environment")
		w.addScripts(login)
	}
	if session.Profile { // every system's profile tests for things
		w.miss(wire.OnTheHost)
	}
	if session.Sudo || session.Su {
		w.addBecome(session, login, own)
	}
	return w
}

func (w *Watch) addBecome(session wire.Session, login, own nss.User) {
	w.hostName = hostName()
	w.add("/etc/login.defs")
	w.addAccounts(login, own)
	if session.Sudo {
		w.addSudoers()
		w.addService("sudo", own)
	}
	if session.Su {
		w.addService("su", own)
		w.addScripts(own)
	}
}

// miss notes that something within a reach shaped the session, and cannot be watched.
func (w *Watch) miss(reach wire.Reach) { w.unwatched = max(w.unwatched, reach) }

// missUnread notes a file that is there and cannot be read.
func (w *Watch) missUnread(err error) {
	if isUnread(err) {
		w.miss(wire.OnTheHost)
	}
}

func isUnread(err error) bool { return err != nil && !errors.Is(err, fs.ErrNotExist) }

func hostName() string {
	name, _ := os.Hostname()
	return name
}

// Changed reports whether a new session might differ from this one.
func (w *Watch) Changed() bool {
	for path, stamp := range w.files {
		if filestamp.Of(path) != stamp {
			return true
		}
	}
	for path, identity := range w.folders {
		if filestamp.Of(path).Identity != identity {
			return true
		}
	}
	return w.accounts != nil && (w.accounts.changed() || hostName() != w.hostName)
}

// Users returns the user who logged in, and the one that the agent runs as.
func (w *Watch) Users() (login, own nss.User) { return w.login, w.own }

// Paths returns the files that shaped the session, with the folders that list them, and the folders that it works in.
func (w *Watch) Paths() (files, folders []string) {
	return slices.Sorted(maps.Keys(w.files)), slices.Sorted(maps.Keys(w.folders))
}

// Outset returns what the controller must know of the session. Call it before Changed.
func (w *Watch) Outset() wire.Outset {
	now := time.Now().UnixNano()
	var latest int64
	note := func(stamp filestamp.Stamp) {
		if stamp.Changed <= now { // a later one is from before the clock was set
			latest = max(latest, stamp.Changed)
		}
	}
	for _, stamp := range w.files {
		note(stamp)
	}
	if w.accounts != nil {
		for _, stamp := range w.accounts.stamps {
			note(stamp)
		}
	}
	return wire.Outset{Unchanged: time.Duration(now - latest), SudoMayLimit: w.sudoMayLimit, Unwatched: w.unwatched}
}

// add watches files, which need not exist.
func (w *Watch) add(paths ...string) {
	for _, path := range paths {
		if _, known := w.files[w.root+path]; !known {
			w.files[w.root+path] = filestamp.Of(w.root + path)
		}
	}
}

// read watches a file, and returns its lines that are not comments. It gives none for a file that is watched already.
func (w *Watch) read(path string) (lines []string, err error) {
	if _, known := w.files[w.root+path]; known {
		return nil, nil
	}
	w.add(path)
	if stamp := w.files[w.root+path]; stamp.Exists() && (!stamp.IsRegular() || stamp.Size > maxRead) {
		w.miss(wire.OnTheHost)
		return nil, os.ErrInvalid
	}
	text, err := os.ReadFile(w.root + path)
	w.missUnread(err)
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSpace(line)
		if line != "" && (line[0] != '#' || strings.HasPrefix(line, "#include")) {
			lines = append(lines, line)
		}
	}
	return lines, err
}

// list watches a folder for files that come and go, and returns the paths of those that match.
func (w *Watch) list(folder, pattern string) (paths []string, err error) {
	w.add(folder)
	entries, err := os.ReadDir(w.root + folder)
	w.missUnread(err)
	entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool {
		matches, _ := filepath.Match(pattern, entry.Name())
		return !matches
	})
	for _, entry := range entries {
		paths = append(paths, filepath.Join(folder, entry.Name()))
	}
	return paths, err
}
