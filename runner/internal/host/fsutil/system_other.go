//go:build !linux

package fsutil

import (
	"golang.org/x/sys/unix"

	"hoist/runner/internal/host"
)

func lockAccess(host.FS, string) (access int, lockable bool) { return unix.O_RDONLY, true }

func hasFixedContext(host.FS, string) bool { return false }
