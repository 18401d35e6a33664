package host

import "io/fs"

// Variance is the set of a file's facts that will differ in the real run, because the clock or the file system chooses them.
type Variance uint16

// The facts that may vary.
const (
	VariesAccessed Variance = 1 << iota
	VariesModified
	VariesChanged
	// VariesInode stands for the inode's number and version, and for the device.
	VariesInode
	VariesSize
	VariesBlocks
	VariesLinks
	// VariesContent is also set where the preview does not have the content.
	VariesContent
	VariesName
	// VariesFlags stands for those of chattr.
	VariesFlags

	VariesTimes = VariesAccessed | VariesModified | VariesChanged
)

// VarianceOf returns what varies of a file. That is nothing outside a preview.
func VarianceOf(info fs.FileInfo) Variance {
	if foreseen, ok := info.(interface{ Varying() Variance }); ok {
		return foreseen.Varying()
	}
	return 0
}

// VariesAt says what will differ in the real run of a file that the task has made, as a backup's name does.
func (c *Call) VariesAt(path string, what Variance) {
	if c.Previewing() {
		c.Forecast.VariesAt(path, what)
	}
}

// Incidental says that the file which the task has made at path has another name in each run.
func (c *Call) Incidental(path string) { c.VariesAt(path, VariesName) }
