//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// order is what the bridge of a fleet is asked to measure.
type order struct {
	Prepare, Reset, Command, Verify string
	Runs                            int
}

// sample is one run.
type sample struct {
	Seconds float64
	// CPUSeconds is the whole machine's, and so the hosts' too.
	CPUSeconds float64
	// PeakMB is the resident memory of the largest process on the bridge.
	PeakMB      int64
	Recap, Note string
}

var (
	recapLine = regexp.MustCompile(`(?m)^\S+ +: ok=.*`)
	noteText  = regexp.MustCompile(`"note: ([^"]*)"`)
)

// measure runs on the bridge, and prints the samples as JSON.
func measure(request string) error {
	var o order
	if err := json.Unmarshal([]byte(request), &o); err != nil {
		return err
	}
	if _, err := timed(o.Prepare, 0); err != nil {
		return err
	}
	samples := make([]sample, 1+o.Runs)
	for run := range samples {
		_, err := timed(o.Reset, run)
		if err == nil {
			samples[run], err = timed(o.Command, run)
		}
		if err == nil {
			_, err = timed(o.Verify, run)
		}
		if err != nil {
			return err
		}
	}
	return json.NewEncoder(os.Stdout).Encode(samples)
}

func timed(command string, run int) (sample, error) {
	cmd := exec.Command("sh", "-ec", command)
	cmd.Env = append(os.Environ(), "ANSIBLE_INVENTORY="+os.Getenv("FLEET_INVENTORY"), "LANG=C.UTF-8",
		"ANSIBLE_PIPELINING=1", "ANSIBLE_PYTHON_INTERPRETER=/usr/bin/python3",
		// A folder for each run makes Ansible's connections start cold, as hoist's do.
		fmt.Sprint("ANSIBLE_SSH_CONTROL_PATH_DIR=/scratch/control-", run))
	start, idleBefore := time.Now(), idleSeconds()
	output, err := cmd.CombinedOutput()
	s := sample{Seconds: time.Since(start).Seconds()}
	s.CPUSeconds = s.Seconds*float64(runtime.NumCPU()) - (idleSeconds() - idleBefore)
	if err != nil {
		return s, fmt.Errorf("%s: %w\n%s", command, err, output[max(0, len(output)-2000):])
	}
	s.PeakMB = cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10
	lines := recapLine.FindAllString(string(output), -1)
	slices.Sort(lines)
	s.Recap = strings.Join(strings.Fields(strings.Join(lines, " ")), " ")
	if note := noteText.FindSubmatch(output); note != nil {
		s.Note = string(note[1])
	}
	return s, nil
}

// idleSeconds adds up the time for which the processors have been idle. Unlike their busy time, the kernel does not sample it.
func idleSeconds() (idle float64) {
	text, _ := os.ReadFile("/proc/uptime")
	var up float64
	_, _ = fmt.Sscan(string(text), &up, &idle) // without it, the processors count as busy
	return idle
}
