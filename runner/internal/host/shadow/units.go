package shadow

import "hoist/runner/internal/host"

func newUnits(v *view) host.Units { return v.real.Units }
