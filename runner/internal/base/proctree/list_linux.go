package proctree

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
)

func listProcesses() (all []process) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		p, alive := inspect(pid)
		if !alive {
			continue
		}
		environment, _ := os.ReadFile("/proc/" + entry.Name() + "/environ")
		p.marks = marksIn(environment)
		p.pipes = sync.OnceValue(func() []uint64 { return writablePipes(pid) })
		all = append(all, p)
	}
	return all
}

// inspect also knows a process that has ended, until its parent has waited for it.
func inspect(pid int) (p process, alive bool) {
	const stateField, parentField, startField = 0, 1, 19 // counted from the end of the name, which may hold anything
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= startField {
		return p, false
	}
	p.pid = pid
	p.parent, _ = strconv.Atoi(fields[parentField])
	p.start, _ = strconv.ParseInt(fields[startField], 10, 64)
	return p, fields[stateField] != "Z"
}

func startOf(pid int) int64 {
	p, _ := inspect(pid)
	return p.start
}

// writablePipes leaves out the reading ends, which any child of ours has between its fork and its exec.
func writablePipes(pid int) (inodes []uint64) {
	folder := fmt.Sprintf("/proc/%d/fd/", pid)
	descriptors, _ := os.ReadDir(folder)
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(folder + descriptor.Name())
		var inode uint64
		if _, err := fmt.Sscanf(target, "pipe:[%d]", &inode); err != nil {
			continue
		}
		info, err := descriptor.Info()
		if err == nil && info.Mode()&0o200 != 0 {
			inodes = append(inodes, inode)
		}
	}
	return inodes
}
