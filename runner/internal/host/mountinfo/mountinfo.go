// Package mountinfo reads the kernel's table of a process's mounts.
package mountinfo

import (
	"strconv"
	"strings"
)

// File holds the table.
const File = "/proc/self/mountinfo"

// Mount is one line of it.
type Mount struct {
	ID, Parent string
	// Device is major:minor, and Root the folder of the file system that shows at Path.
	Device, Root, Path string
	Kind, Source       string
	// Options are the mount's own. Those in Shared belong to the file system, wherever it is mounted.
	Options, Shared string
}

// Parse passes over a line that is cut short.
func Parse(text string) (mounts []Mount) {
	for line := range strings.Lines(text) {
		own, ofFileSystem, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " - ")
		left, right := strings.Split(own, " "), strings.Split(ofFileSystem, " ")
		if len(left) < 6 || len(right) < 3 {
			continue
		}
		mounts = append(mounts, Mount{
			ID: left[0], Parent: left[1], Device: left[2], Root: Unescape(left[3]), Path: Unescape(left[4]), Options: left[5],
			Kind: right[0], Source: Unescape(right[1]), Shared: Unescape(right[2]),
		})
	}
	return mounts
}

// Unescape undoes the escapes, such as \040, of fstab and the kernel's tables of mounts.
func Unescape(text string) string {
	parts := strings.Split(text, `\`)
	for i := 1; i < len(parts); i++ {
		code, err := strconv.ParseUint(parts[i][:min(3, len(parts[i]))], 8, 8)
		if err == nil && len(parts[i]) >= 3 {
			parts[i] = string([]byte{byte(code)}) + parts[i][3:]
		} else {
			parts[i] = `\` + parts[i]
		}
	}
	return strings.Join(parts, "")
}
