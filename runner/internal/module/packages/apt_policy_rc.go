package packages

import (
	"errors"
	"fmt"
	"os"

	"hoist/runner/internal/host/fsutil"
)

// underPolicy does work with the task's policy-rc.d in place of the host's.
func (a *aptRun) underPolicy(work func() error) error {
	if a.PolicyRcD == nil || a.Check {
		return work()
	}
	// A second task would take this one's policy for the host's, and put it back for good.
	release, err := a.TakeTurnAt("policy-rc.d")
	if err != nil {
		return err
	}
	defer release()
	path := a.Path("/usr/sbin/policy-rc.d")
	saved := fsutil.TempName(path)
	restore := func() error { return os.Rename(saved, path) }
	if err := os.Rename(path, saved); fsutil.Missing(err) {
		restore = func() error { return os.Remove(path) }
	} else if err != nil {
		return err
	}
	err = os.WriteFile(path, fmt.Appendf(nil, "#!/bin/sh\nexit %d\n", *a.PolicyRcD), 0o755)
	if err == nil {
		err = work()
	}
	return errors.Join(err, restore())
}
