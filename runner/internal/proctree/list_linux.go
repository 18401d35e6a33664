package proctree

import (
	"bytes"
	"os"
	"strconv"
	"strings"
)

func listProcesses() (all []process) {
	const stateField, parentField, startField = 0, 1, 19 // counted from the end of the name, which may hold anything
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) <= startField || fields[stateField] == "Z" {
			continue
		}
		parent, _ := strconv.Atoi(fields[parentField])
		environment, _ := os.ReadFile("/proc/" + entry.Name() + "/environ")
		all = append(all, process{identity{pid, fields[startField]}, parent, marksIn(environment)})
	}
	return all
}
