package accounttools

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/host"
)

// checkIdle refuses a user who has a process. Other agents do not count, since a real run ends them first.
func (t *tool) checkIdle(user host.Account) error {
	if t.usesBusyBox() {
		return nil
	}
	login := ""
	for _, process := range t.processesOf(user[host.FieldID]) {
		if strings.HasPrefix(process.name, "sshd") && t.Name != t.LoginUser {
			login = process.pid
			continue
		}
		if process.pid == strconv.Itoa(t.c.Process.Getpid()) || !t.isAgent(process.pid) && !t.isAgent(process.parent) {
			return t.busy(process.pid)
		}
	}
	if login == "" {
		return nil
	}
	t.assume("for a user whose login may have ended by then")
	return t.busy(login)
}

func (t *tool) busy(pid string) error {
	return t.fail(statusInUse, "user %s is currently used by process %s", t.Name, pid)
}

type process struct{ pid, parent, name string }

// processesOf leaves out the processes that have another root folder, as the tools do.
func (t *tool) processesOf(uid string) (found []process) {
	root, _ := t.Real.Stat("/")
	entries, _ := t.Real.ReadDir("/proc")
	for _, entry := range entries {
		pid := entry.Name()
		if !host.IsAccountID(pid) {
			continue
		}
		status, _ := t.Real.ReadFile("/proc/" + pid + "/status") // it may have ended
		if !slices.Contains(strings.Fields(statusLine(status, "Uid")), uid) {
			continue
		}
		if its, _ := t.Real.Stat("/proc/" + pid + "/root"); host.SameFile(root, its) {
			found = append(found, process{pid: pid, parent: statusLine(status, "PPid"), name: statusLine(status, "Name")})
		}
	}
	return found
}

func statusLine(status []byte, name string) string {
	for line := range strings.Lines(string(status)) {
		if text, found := strings.CutPrefix(line, name+":"); found {
			return strings.TrimSpace(text)
		}
	}
	return ""
}

// isAgent goes by the program's name, as each user has a copy of its own.
func (t *tool) isAgent(pid string) bool {
	program, _ := t.Real.Readlink("/proc/" + pid + "/exe")
	return strings.HasPrefix(filepath.Base(program), "hoist-agent-")
}
