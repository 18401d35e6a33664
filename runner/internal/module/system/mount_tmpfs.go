package system

import (
	"cmp"
	"strconv"

	"hoist/runner/internal/host/fsutil"
)

// setRootAttributes gives the top folder of a tmpfs the mode and owner in the options, which a remount passes over.
// A value that it was mounted with is left alone, unless fstab had another: a later task may have changed the folder.
func (m *mountPoint) setRootAttributes(live *liveMount) error {
	wanted := splitOptions(m.Options)
	if live.kind != "tmpfs" || wanted.isBind() {
		return nil
	}
	newValue := func(name, usual string) string {
		asked, _ := wanted.value(name)
		shown, _ := live.shared.value(name)
		listed := asked
		if m.listed != nil {
			listed, _ = splitOptions(m.listed.options).value(name)
		}
		_, notNumber := strconv.Atoi(asked) // the kernel shows the number that a name stood for
		if listed == asked && (notNumber != nil || sameNumber(asked, cmp.Or(shown, usual))) {
			return ""
		}
		return asked
	}
	attrs := fsutil.Attrs{Owner: newValue("uid", "0"), Group: newValue("gid", "0")}
	if mode := newValue("mode", "1777"); mode != "" {
		attrs.Mode = mode
	}
	changes, err := attrs.Apply(m.host.Call, live.path)
	m.result.Changed = m.result.Changed || changes.Any()
	return err
}
