package shadow

import (
	"strings"

	"hoist/runner/internal/base/once"
	"hoist/runner/internal/host"
)

var (
	// kernelSetting matches the kernel's files that hold a setting or describe the machine, and kernelCounter those among them that move.
	kernelSetting = once.Regexp(`^/proc/(sys/|1/(comm|cgroup)$|(cmdline|version|filesystems|\d+/mounts)$)` +
		`|^/sys/(module/.*/parameters/|fs/selinux/enforce$|kernel/mm/transparent_hugepage/\w+$|devices/.*/(dmi/id/\w+|queue/\w+|address|mtu|size)$)`)
	kernelCounter = once.Regexp(`^/proc/sys/(fs/(quota/|.*-(nr|state)$)|kernel/(ns_last_pid|pty/nr|random/(uuid|entropy_avail))$|.*/nf_conntrack_count$)`)
	processFile   = once.Regexp(`^/proc/\d+(/|$)`)
)

// liveVariance says what moves by itself of a file in /proc or /sys. The kernel numbers and dates those as they are looked up.
func liveVariance(at *place) host.Variance {
	if !strings.HasPrefix(at.path, "/proc/") && !strings.HasPrefix(at.path, "/sys/") {
		return 0
	}
	variance := host.VariesTimes | host.VariesInode | host.VariesLinks
	if at.isFile() && (!kernelSetting().MatchString(at.path) || kernelCounter().MatchString(at.path)) {
		variance |= host.VariesContent
	}
	if processFile().MatchString(at.path) {
		variance |= host.VariesName
	}
	return variance
}
