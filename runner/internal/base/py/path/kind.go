package pypath

import "os"

// Exists reports whether there is something at name. A link counts if what it leads to does.
func Exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// IsFile reports whether name is a regular file, or a link to one.
func IsFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// IsDir reports whether name is a folder, or a link to one.
func IsDir(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}
