package conn

import (
	"fmt"
	"os"
	"syscall"

	"hoist/runner/internal/base/shell"
)

// workFolder is where work on the controller starts. The zero value is this process's own folder.
//
// The process is shared by many tasks, and by the program that embeds it, so it never changes its folder: work that
// starts elsewhere goes to an agent there. The inode is part of the value, so a folder that was replaced gets a new agent.
type workFolder struct {
	path  string
	inode uint64
}

func findWorkFolder(path string) (workFolder, error) {
	if path == "" {
		return workFolder{}, nil
	}
	wanted, err := os.Stat(path)
	if err != nil {
		return workFolder{}, fmt.Errorf("a task on the controller starts in the playbook's folder: %w", err)
	}
	own, err := os.Stat(".")
	if err == nil && os.SameFile(wanted, own) {
		return workFolder{}, nil
	}
	return workFolder{path, wanted.Sys().(*syscall.Stat_t).Ino}, nil
}

// prefix goes before a shell line, to run it in the folder.
func (f workFolder) prefix() string {
	if f.path == "" {
		return ""
	}
	return "cd -P " + shell.Quote(f.path) + " || exit; "
}
