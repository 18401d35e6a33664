package shadow

import "hoist/runner/internal/host"

// kernel has the name that a task would give the system.
type kernel struct {
	host.Kernel
	view *view
}

func (k kernel) Uname() host.Uname {
	uname := k.Kernel.Uname()
	name, renamed := k.view.Kept(host.HostnameKey)
	if renamed {
		uname.Node = name
	}
	return uname
}
