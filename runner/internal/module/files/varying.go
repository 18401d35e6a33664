package files

import (
	"io/fs"
	"slices"
	"strings"
	"time"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
)

// untilRealRun is how long after a preview the real run is taken to come, where a file's age decides.
const untilRealRun = 30 * time.Minute

// varyingFields are the fields of stat and find that each fact of a file shows in.
var varyingFields = []struct {
	fact   host.Variance
	fields []string
}{
	{host.VariesAccessed, []string{"atime"}},
	{host.VariesModified, []string{"mtime"}},
	{host.VariesChanged, []string{"ctime"}},
	{host.VariesInode, []string{"inode", "dev", "version"}},
	{host.VariesSize, []string{"size"}},
	{host.VariesBlocks, []string{"blocks"}},
	{host.VariesLinks, []string{"nlink"}},
	{host.VariesContent, []string{"checksum"}},
	{host.VariesName, []string{"path"}},
}

// noteVarying tells a preview which of a file's fields, under a key of the result, will differ in the real run.
func noteVarying(c *host.Call, key string, info fs.FileInfo) {
	if !c.Previewing() {
		return
	}
	variance := host.VarianceOf(info) | host.VariesAccessed // any task may read the file first
	for _, varying := range varyingFields {
		if variance&varying.fact == 0 {
			continue
		}
		for _, field := range varying.fields {
			c.Varies(key + "." + field)
		}
	}
}

// matchesVary tells a preview that find may match other files in the real run.
func matchesVary(c *host.Call) { c.Varies("files", "matched") }

// checksumOf is empty where a preview does not know the content, so that the file's other fields stay known.
func checksumOf(c *host.Call, path string, info fs.FileInfo, algorithm string) (string, error) {
	if host.VarianceOf(info)&host.VariesContent != 0 {
		return "", nil
	}
	return fsutil.Checksum(c.FS, path, algorithm)
}

// steadyProcFiles start the paths in /proc whose content is a setting, and not a measurement.
var steadyProcFiles = []string{"/proc/sys/", "/proc/1/comm", "/proc/1/cgroup", "/proc/cmdline", "/proc/version", "/proc/filesystems", "/proc/mounts"}

// changesByItself reports whether a file's content differs from one reading to the next.
func changesByItself(path string) bool {
	isSteady := slices.ContainsFunc(steadyProcFiles, func(start string) bool { return strings.HasPrefix(path, start) })
	return strings.HasPrefix(path, "/proc/") && !isSteady || path == "/proc/sys/kernel/random/uuid"
}
