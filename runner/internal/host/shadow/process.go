package shadow

import "hoist/runner/internal/host"

func newProcess(v *view) host.Process { return v.real.Process }
