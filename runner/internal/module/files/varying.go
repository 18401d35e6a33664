package files

import (
	"io/fs"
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
	{host.VariesFlags, []string{"attributes", "attr_flags"}},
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

// contentVaries reports whether a preview knows that a file will read otherwise in the real run.
func contentVaries(c *host.Call, path string) bool {
	if !c.Previewing() {
		return false
	}
	info, err := c.FS.Stat(path)
	return err == nil && host.VarianceOf(info)&host.VariesContent != 0
}
