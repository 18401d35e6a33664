package proctree

import (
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
		all = append(all, process{identity{pid, start.Nano()}, int(info.Eproc.Ppid), marksIn(environment), noPipes})
	}
	return all
}

// noPipes is all that can be told here without cgo, so a command's start is not needed either.
func noPipes() []uint64 { return nil }

func startOf(int) int64 { return 0 }
