package host

import "io/fs"

// Variance is the set of a file's facts that will differ in the real run, because the clock or the file system chooses them.
type Variance uint8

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

	VariesTimes = VariesAccessed | VariesModified | VariesChanged
)

// VarianceOf returns what varies of a file. That is nothing outside a preview.
func VarianceOf(info fs.FileInfo) Variance {
	if foreseen, ok := info.(interface{ Varying() Variance }); ok {
		return foreseen.Varying()
	}
	return 0
}

// Incidental says that the file which the task has made at path has another name in each run, as a backup does.
func (c *Call) Incidental(path string) {
	if c.Previewing() {
		c.Forecast.Incidental(path)
	}
}
