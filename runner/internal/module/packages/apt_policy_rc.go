package packages

import (
	"errors"
	"fmt"

	"hoist/runner/internal/host/fsutil"
)

// underPolicy does work with the task's policy-rc.d in place of the host's.
func (a *aptRun) underPolicy(work func() error) error {
	if a.PolicyRcD == nil || a.Check {
		return work()
	}
	// A second task would take this one's policy for the host's, and put it back for good.
	release, err := fsutil.TakeTurnAt(a.Call, "policy-rc.d")
	if err != nil {
		return err
	}
	defer release()
	path := "/usr/sbin/policy-rc.d"
	saved := fsutil.TempName(path)
	restore := func() error { return a.FS.Rename(saved, path) }
	if err := a.FS.Rename(path, saved); fsutil.Missing(err) {
		restore = func() error { return a.FS.Remove(path) }
	} else if err != nil {
		return err
	}
	err = a.FS.WriteFile(path, fmt.Appendf(nil, "#!/bin/sh\nexit %d\n", *a.PolicyRcD), 0o755)
	if err == nil {
		err = work()
	}
	return errors.Join(err, restore())
}
