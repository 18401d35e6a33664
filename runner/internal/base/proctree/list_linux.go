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
		stat, found := StatOf(pid)
		if !found || stat.Ended {
			continue
		}
		p := process{identity: identity{pid, stat.Start}, parent: stat.Parent}
		environment, _ := os.ReadFile("/proc/" + entry.Name() + "/environ")
		p.marks = marksIn(environment)
		p.pipes = sync.OnceValue(func() []uint64 { return writablePipes(pid) })
		all = append(all, p)
	}
	return all
}

// Stat is what the kernel says of a process.
type Stat struct {
	Parent int
	// Start tells the process from another that has had its pid.
	Start int64
	// Ended is set until its parent has waited for it.
	Ended bool
}

// StatOf returns false if there is no such process.
func StatOf(pid int) (Stat, bool) {
	const stateField, parentField, startField = 0, 1, 19 // counted from the end of the name, which may hold anything
	line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(line[bytes.LastIndexByte(line, ')')+1:]))
	if len(fields) <= startField {
		return Stat{}, false
	}
	parent, _ := strconv.Atoi(fields[parentField])
	start, _ := strconv.ParseInt(fields[startField], 10, 64)
	return Stat{Parent: parent, Start: start, Ended: fields[stateField] == "Z"}, true
}

func startOf(pid int) int64 {
	stat, _ := StatOf(pid)
	return stat.Start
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
