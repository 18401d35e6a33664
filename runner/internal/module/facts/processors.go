package facts

import (
	"cmp"
	"math"
	"runtime"
	"slices"
	"strings"
)

type processorFacts struct {
	Labels  []string `out:"processor"`
	Flags   []string `out:"flags,omitempty"`
	Sockets int      `out:"processor_count"`
	Cores   int      `out:"processor_cores"`
	Threads int      `out:"processor_threads_per_core"`
	Logical int      `out:"processor_vcpus"`
	Usable  int      `out:"processor_nproc"`
}

func (p *probe) processors() any {
	lines := p.lines("/proc/cpuinfo")
	if lines == nil {
		return nil
	}
	f := processorFacts{Usable: runtime.NumCPU()}
	sockets := map[string]bool{}
	var flags string
	var listed, siblings int
	for _, line := range lines {
		key, text, _ := strings.Cut(line, ":")
		key, text = strings.TrimSpace(key), strings.TrimSpace(text)
		switch key {
		case "processor":
			listed++
			fallthrough
		case "vendor_id", "model name", "Processor", "Vendor", "cpu":
			f.Labels = append(f.Labels, text)
		case "flags":
			flags = text
		case "physical id":
			sockets[text] = true
		case "cpu cores":
			f.Cores = cmp.Or(f.Cores, atoi(text))
		case "siblings":
			siblings = cmp.Or(siblings, atoi(text))
		}
	}
	if flags != "" {
		f.Flags = strings.Fields(flags)
	}
	if p.paravirtual(f.Flags) {
		f.Sockets, f.Cores, f.Threads, f.Logical = listed, listed, 1, listed
		return f
	}
	// ARM lists no sockets: each processor then counts as one.
	f.Sockets, f.Cores = cmp.Or(len(sockets), listed), max(f.Cores, 1)
	f.Threads = max(int(math.RoundToEven(float64(siblings)/float64(f.Cores))), 1)
	f.Logical = f.Sockets * f.Cores * f.Threads
	return f
}

// paravirtual reports a Xen guest whose topology means nothing.
func (t tree) paravirtual(flags []string) bool {
	return flags != nil && !slices.Contains(flags, "vme") && (t.exists("/proc/xen") || t.read("/sys/hypervisor/type") == "xen")
}
