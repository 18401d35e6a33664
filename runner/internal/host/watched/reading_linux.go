package watched

import "syscall"

const noAccessTime = syscall.O_NOATIME
