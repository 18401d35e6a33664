//go:build linux

// Command bench times hoist beside its peers on throwaway fleets. docs/performance.md has the method.
package main

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"hoist/e2e/fleet"
)

// The program runs itself again: to make a fleet, and on its bridge.
const fleetMode, measureMode = "--as-fleet", "--measure"

type options struct {
	hoist, ansible, mitogen, folder string
	runs, slowRuns                  int
}

func main() {
	var err error
	switch {
	case len(os.Args) == 3 && os.Args[1] == measureMode:
		err = measure(os.Args[2])
	case len(os.Args) > 1 && os.Args[1] == fleetMode:
		os.Exit(fleet.Main(os.Args[2:]))
	case fleet.IsStage():
		os.Exit(fleet.Main(nil))
	default:
		err = compare()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func compare() error {
	o := options{hoist: absolute("bin/hoist"), folder: absolute("bench/workloads")}
	flag.StringVar(&o.ansible, "ansible", installedAnsible(), "the `folder` of Ansible's commands; empty leaves it out")
	flag.StringVar(&o.mitogen, "mitogen", "", "the `folder` that holds ansible_mitogen")
	flag.IntVar(&o.runs, "runs", 3, "how many runs to time after the first")
	flag.IntVar(&o.slowRuns, "slow-runs", 1, "the same for what takes about a minute, as Ansible does")
	flag.Parse()
	o.slowRuns = max(o.slowRuns, 1)
	o.ansible, o.mitogen, o.runs = absolute(o.ansible), absolute(o.mitogen), max(o.runs, 1)
	for _, name := range flag.Args() {
		if !slices.ContainsFunc(workloads, func(w workload) bool { return w.name == name }) {
			return fmt.Errorf("there is no workload named %q", name)
		}
	}
	if err := fleet.Available(); err != nil {
		return err
	}
	fmt.Printf("%-12s%-14s%9s%10s%9s%9s%9s\n", "workload", "tool", "first s", "median s", "ratio", "CPU s", "peak MB")
	for _, w := range workloads {
		if flag.NArg() == 0 || slices.Contains(flag.Args(), w.name) {
			if err := o.race(w); err != nil {
				return fmt.Errorf("%s: %w", w.name, err)
			}
		}
	}
	return nil
}

// installedAnsible passes over a link to hoist, which has no ansible-doc.
func installedAnsible() string {
	if path, err := exec.LookPath("ansible-doc"); err == nil {
		return filepath.Dir(path)
	}
	return ""
}

func absolute(path string) string {
	if path != "" {
		path, _ = filepath.Abs(path)
	}
	return path
}

// race prints a line for each contender that is installed.
func (o options) race(w workload) error {
	yardstick, recaps := 0.0, map[string]string{}
	for _, c := range w.contenders {
		if (c.name == ansible || c.name == mitogen) && o.ansible == "" || c.name == mitogen && o.mitogen == "" {
			continue
		}
		samples, err := o.sample(w, c)
		if err != nil {
			return err
		}
		first, rest := samples[0], samples[1:]
		slices.SortFunc(rest, func(a, b sample) int { return cmp.Compare(a.Seconds, b.Seconds) })
		median, peak := rest[len(rest)/2], slices.MaxFunc(samples, func(a, b sample) int { return cmp.Compare(a.PeakMB, b.PeakMB) })
		yardstick = cmp.Or(yardstick, median.Seconds)
		if c.name == hoist && w.target > 0 {
			median.Note = verdict(median.Seconds/yardstick, w.target)
		}
		fmt.Printf("%-12s%-14s%9.3f%10.3f%9.2f%9.2f%9d  %s\n",
			w.name, c.name, first.Seconds, median.Seconds, median.Seconds/yardstick, median.CPUSeconds, peak.PeakMB, median.Note)
		recap := first.Recap + "\n" + median.Recap
		recaps[c.playbook] = cmp.Or(recaps[c.playbook], recap)
		if recaps[c.playbook] != recap {
			return fmt.Errorf("the recap of %s differs from that of hoist", c.name)
		}
	}
	return nil
}

func verdict(ratio, target float64) string {
	if ratio > target {
		return fmt.Sprint("MISSES the target of ", target)
	}
	return fmt.Sprint("meets the target of ", target)
}

func (o options) sample(w workload, c contender) (samples []sample, err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	args := append([]string{fleetMode}, strings.Fields(w.fleet)...)
	for _, path := range []string{self, o.hoist, o.ansible, o.mitogen} {
		if path != "" {
			args = append(args, "-view", path)
		}
	}
	runs := o.runs
	if w.slow || slices.Contains([]string{ansible, mitogen, notAhead}, c.name) {
		runs = o.slowRuns
	}
	request, _ := json.Marshal(order{Prepare: w.prepare, Reset: w.reset, Command: c.command, Verify: w.verify, Runs: runs})
	cmd := exec.Command(self, append(args, "--", self, measureMode, string(request))...)
	cmd.Dir, cmd.Stderr = o.folder, os.Stderr
	cmd.Env = append(os.Environ(), "HOIST="+o.hoist, "ANSIBLE="+o.ansible, "MITOGEN="+o.mitogen)
	if o.ansible != "" { // hoist then runs Python modules on the same ansible-core
		cmd.Env = append(cmd.Env, "PATH="+o.ansible+":"+os.Getenv("PATH"))
	}
	output, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(output, &samples)
	}
	return samples, err
}
