package shadow

import "hoist/runner/internal/host"

func newAccounts(v *view) host.Accounts { return v.real.Accounts }
