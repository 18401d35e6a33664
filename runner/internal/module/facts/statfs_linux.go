package facts

import "golang.org/x/sys/unix"

func blockUnit(s *unix.Statfs_t) uint64 { return uint64(s.Frsize) }
