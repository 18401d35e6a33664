package shadow

import "hoist/runner/internal/host"

func newPackages(v *view) host.Packages { return v.real.Packages }
