package proctree

import (
	"fmt"

	"golang.org/x/sys/unix"
)

func listProcesses() (all []process) {
	const zombie = 5
	infos, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for _, info := range infos {
		if info.Proc.P_stat == zombie {
			continue
		}
		pid, start := int(info.Proc.P_pid), info.Proc.P_starttime
		environment, _ := unix.SysctlRaw("kern.procargs2", pid)
		all = append(all, process{identity{pid, fmt.Sprint(start.Sec, start.Usec)}, int(info.Eproc.Ppid), marksIn(environment)})
	}
	return all
}
