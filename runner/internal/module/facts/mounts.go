package facts

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"hoist/runner/internal/host/mountinfo"
)

// mountEntry is a line of fstab or of the kernel's table.
type mountEntry struct {
	Point   string `out:"mount"`
	Device  string `out:"device"`
	Type    string `out:"fstype"`
	Options string `out:"options"`
	Dump    *int   `out:"dump,omitempty"`
	Pass    *int   `out:"passno,omitempty"`
}

// Usage is how full a file system is.
type Usage struct {
	SizeTotal      uint64 `out:"size_total"`
	SizeAvailable  uint64 `out:"size_available"`
	BlockSize      uint64 `out:"block_size"`
	BlockTotal     uint64 `out:"block_total"`
	BlockAvailable uint64 `out:"block_available"`
	BlockUsed      uint64 `out:"block_used"`
	InodeTotal     uint64 `out:"inode_total"`
	InodeAvailable uint64 `out:"inode_available"`
	InodeUsed      uint64 `out:"inode_used"`
}

type mountFact struct {
	mountEntry
	*Usage
	UUID string `out:"uuid,omitempty"`
	Note string `out:"note,omitempty"`
}

func parseMount(line string) (mountEntry, bool) {
	words := strings.Fields(line)
	if len(words) < 4 || strings.HasPrefix(words[0], "#") {
		return mountEntry{}, false
	}
	entry := mountEntry{Device: mountinfo.Unescape(words[0]), Point: mountinfo.Unescape(words[1]), Type: words[2], Options: mountinfo.Unescape(words[3])}
	for i, field := range []**int{&entry.Dump, &entry.Pass} {
		if len(words) > 4+i {
			*field = new(atoi(words[4+i]))
		}
	}
	return entry, true
}

// attachment says which folder of a file system is mounted where.
type attachment struct{ folder, point string }

func (t tree) mountInfo() []attachment {
	var all []attachment
	for _, line := range t.lines("/proc/self/mountinfo") {
		if words := strings.Fields(line); len(words) > 4 {
			all = append(all, attachment{mountinfo.Unescape(words[3]), mountinfo.Unescape(words[4])})
		}
	}
	return all
}

// usageOf is nil for a file system that will not say. It hangs on a dead network mount.
func (t tree) usageOf(path string) *Usage {
	s, err := t.fsys.Statfs(path)
	if err != nil {
		return nil
	}
	return &Usage{
		SizeTotal: s.BlockUnit * s.Blocks, SizeAvailable: s.BlockUnit * s.AvailableBlocks,
		BlockSize: s.BlockSize, BlockTotal: s.Blocks, BlockAvailable: s.AvailableBlocks, BlockUsed: s.Blocks - s.AvailableBlocks,
		InodeTotal: s.Inodes, InodeAvailable: s.FreeInodes, InodeUsed: s.Inodes - s.FreeInodes,
	}
}

func (p *probe) mounts() any { return one("mounts", p.mounted(p.usageOf)) }

func (p *probe) mounted(measure func(path string) *Usage) []mountFact {
	ctx, cancel := context.WithTimeout(p.call.Ctx, p.timeout)
	defer cancel()
	mounts := p.backedMounts()
	waits := make([]func(context.Context) (*Usage, bool), len(mounts))
	for i, m := range mounts {
		waits[i] = start(func() *Usage { return measure(p.path(m.Point)) })
	}
	uuidOf := p.uuidFinder()
	for i := range mounts {
		m := &mounts[i]
		m.UUID = cmp.Or(uuidOf(m.Device), "N/A")
		var finished bool
		m.Usage, finished = waits[i](ctx)
		if !finished {
			m.Note = "Could not get extra information due to timeout"
			p.warnf("Timeout exceeded when getting mount info for %s", m.Point)
		}
	}
	return mounts
}

// backedMounts lists the mounts that have a device or a server behind them. Of two at one place, the later hides the earlier.
func (t tree) backedMounts() []mountFact {
	bound := map[string]bool{}
	for _, a := range t.mountInfo() {
		bound[a.point] = bound[a.point] || a.folder != "/"
	}
	var mounts []mountFact
	for _, line := range t.lines("/proc/mounts") {
		entry, ok := parseMount(line)
		if !ok || entry.Type == "none" || !strings.ContainsAny(entry.Device[:1], `/\`) && !strings.Contains(entry.Device, ":/") {
			continue
		}
		if bound[entry.Point] {
			entry.Options += ",bind"
		}
		mounts = append(slices.DeleteFunc(mounts, func(m mountFact) bool { return m.Point == entry.Point }), mountFact{mountEntry: entry})
	}
	return mounts
}

// uuidFinder returns a function that gives a device's UUID, or "". It asks lsblk only on a host with no udev.
func (p *probe) uuidFinder() func(device string) string {
	links := p.linksIn("/dev/disk/by-uuid")
	probed := sync.OnceValue(func() map[string]string {
		return pairs(strings.Split(p.output("lsblk", "--raw", "--noheadings", "--paths", "--output", "NAME,UUID"), "\n"), " ")
	})
	return func(device string) string {
		if !strings.HasPrefix(device, "/dev/") || !p.exists(device) {
			return ""
		}
		if len(links) == 0 {
			return probed()[device]
		}
		return cmp.Or(links[cmp.Or(p.target(device), filepath.Base(device))]...)
	}
}
