package loginwatch

import (
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"hoist/runner/internal/base/filestamp"
	"hoist/runner/internal/base/nss"
	"hoist/runner/internal/protocol/wire"
)

// accounts watches what the account files say of a few users, so that adding another user replaces no agent.
type accounts struct {
	root  string
	users []nss.User

	mu      sync.Mutex
	stamps  [3]filestamp.Stamp
	entries []string
}

func (w *Watch) addAccounts(users ...nss.User) {
	a := &accounts{root: w.root, users: slices.DeleteFunc(users, func(u nss.User) bool { return u.Name == "" })}
	a.stamps = a.currentStamps()
	a.entries = a.currentEntries()
	w.accounts = a
	w.missUnread(unix.Access(w.root+"/etc/shadow", unix.R_OK))
	w.addSources()
}

// addSources looks for a directory service, which a task on any host may change.
func (w *Watch) addSources() {
	lines, _ := w.read("/etc/nsswitch.conf")
	for _, line := range lines {
		line, _, _ = strings.Cut(line, "#")
		database, sources, _ := strings.Cut(line, ":")
		if !slices.Contains([]string{"passwd", "shadow", "group", "initgroups"}, strings.TrimSpace(database)) {
			continue
		}
		for _, source := range strings.Fields(sources) {
			switch {
			case source == "files" || strings.ContainsAny(source, "[=]"):
			case source == "compat" && !w.accounts.includeNIS():
			case source == "systemd":
				w.addUserRecords()
			default:
				w.miss(wire.Anywhere)
			}
		}
	}
}

// addUserRecords watches for the accounts that systemd adds to those of the files. Most hosts have none.
func (w *Watch) addUserRecords() {
	if records, _ := w.list("/etc/userdb", "*"); len(records) > 0 {
		w.miss(wire.OnTheHost)
	}
}

func (a *accounts) includeNIS() bool {
	return slices.ContainsFunc(slices.Concat(a.lines("/etc/passwd"), a.lines("/etc/group")), func(line string) bool {
		return strings.HasPrefix(line, "+")
	})
}

func (a *accounts) changed() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	stamps := a.currentStamps()
	if stamps == a.stamps {
		return false
	}
	if !slices.Equal(a.currentEntries(), a.entries) {
		return true
	}
	a.stamps = stamps
	return false
}

func (a *accounts) currentStamps() [3]filestamp.Stamp {
	return [3]filestamp.Stamp{filestamp.Of(a.root + "/etc/passwd"), filestamp.Of(a.root + "/etc/shadow"), filestamp.Of(a.root + "/etc/group")}
}

func (a *accounts) currentEntries() (entries []string) {
	passwd, shadow, groups := a.lines("/etc/passwd"), a.lines("/etc/shadow"), a.lines("/etc/group")
	for _, user := range a.users {
		prefix := user.Name + ":"
		for _, line := range slices.Concat(passwd, shadow) {
			if strings.HasPrefix(line, prefix) {
				entries = append(entries, line)
			}
		}
		for _, line := range groups {
			fields := strings.Split(line, ":")
			if len(fields) == 4 && (fields[2] == user.GID || slices.Contains(strings.Split(fields[3], ","), user.Name)) {
				entries = append(entries, prefix+fields[0]+":"+fields[2])
			}
		}
	}
	return entries
}

func (a *accounts) lines(path string) []string {
	text, _ := os.ReadFile(a.root + path) // only root can read shadow
	return strings.Split(string(text), "\n")
}
