package fsutil

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"
	"time"

	"hoist/runner/internal/host"
)

// Backup copies a file, with its attributes, to PATH.NUMBER.DATE@TIME~ and returns that name.
// It returns "" in check mode, and where there is no file.
func Backup(c *host.Call, path string) (string, error) {
	info, err := c.FS.Stat(path)
	if c.Check || Missing(err) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	stamp := time.Now().In(c.Zone()).Format("2006-01-02@15:04:05")
	// One process runs many tasks in a second, so its id alone does not make the name unique.
	for number := c.Process.Getpid(); ; number++ {
		name := fmt.Sprintf("%s.%d.%s~", path, number, stamp)
		made, err := copyFile(c.FS, path, name, syscall.O_EXCL, 0o600)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err == nil {
			accessed, _ := host.TimesOf(info)
			err = errors.Join(c.FS.Chtimes(name, accessed, info.ModTime()), copyAttributes(c.FS, c.FS.Follow(path), info, name))
		}
		if err != nil {
			if made { // or else the name may be another task's backup
				_ = c.FS.Remove(name)
			}
			return "", fmt.Errorf("cannot back up %s: %w", path, err)
		}
		c.Incidental(name)
		c.Varies("backup_file", "backup")
		return name, nil
	}
}
