package sshlink

import "syscall"

// acknowledge sends a delayed ACK now. Without a terminal sshd leaves Nagle's algorithm on,
// so the second of two packets would wait 40 ms for it. Linux forgets the option, so each read sets it.
func acknowledge(fd uintptr) {
	_ = syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_QUICKACK, 1)
}
