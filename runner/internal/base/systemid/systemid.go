// Package systemid tells running systems apart, whatever names and addresses lead to them.
package systemid

import (
	"fmt"
	"os"
	"strings"
	"syscall"
)

// Own is one word that all processes share which have this kernel and this root folder.
// Where the kernel does not name its boot, two systems may pass for one.
func Own() string {
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	var root syscall.Stat_t
	_ = syscall.Stat("/", &root)
	return fmt.Sprintf("%s:%d:%d", strings.TrimSpace(string(boot)), root.Dev, root.Ino)
}
