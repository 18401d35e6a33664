package system

import (
	"path/filepath"
	"strings"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/protocol/wire"
)

func (m *mountPoint) key() string { return "mount:" + filepath.Clean(m.Path) }

// foreseen returns what earlier tasks of a preview have mounted on the path, as describe gives it. Empty, they have unmounted it.
func (m *mountPoint) foreseen() (entry string, isForeseen bool) { return m.host.Kept(m.key()) }

// describe gives digests of what is mounted and of how, with a space between them.
func (m *mountPoint) describe() string { return digest(m.Source+"\n"+m.Type) + " " + digest(m.Options) }

func (m *mountPoint) foreseenStack(entry string) []*liveMount {
	if entry == "" {
		return nil
	}
	return []*liveMount{{path: filepath.Clean(m.Path), kind: m.Type, source: m.Source}}
}

// foresee tells the shadow of a step. It leaves the options out of the listing, as they may hold a password.
func (m *mountPoint) foresee(doing string) {
	change := wire.Change{Change: event.Change{Action: event.Modify, Kind: "mount", Name: m.Path, Detail: "remount"}, After: m.describe()}
	switch doing {
	case "mounting":
		change.Action, change.Detail = event.Add, m.Type
		m.host.Obscure(m.Path)
	case "unmounting":
		change.Action, change.Detail, change.After = event.Remove, "", ""
		m.host.Obscure(m.Path)
	}
	m.host.Foresee(change)
	// That state names no source, and leaves the same one mounted.
	if m.State != "remounted" {
		m.host.Forecast.Keep(m.key(), change.After)
	}
}

// mountAgain is ensureMounted for a path that the kernel's table cannot tell about.
func (m *mountPoint) mountAgain(entry string) error {
	mounted, _, _ := strings.Cut(entry, " ")
	switch {
	case entry == "":
		return m.runMount("mounting")
	case !strings.HasPrefix(m.describe(), mounted) && m.State == "ephemeral":
		return m.host.Unforeseeable("mounts over another source on " + m.Path)
	case !strings.HasPrefix(m.describe(), mounted):
		if err := m.run("unmounting", machine.Argv{"umount"}); err != nil {
			return err
		}
		return m.runMount("mounting")
	case entry != m.describe() || m.edited || m.State == "ephemeral":
		return m.runMount("remounting")
	}
	return nil
}
